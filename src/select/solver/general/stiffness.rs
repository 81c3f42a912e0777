//! ADMM's penalty parameter ρ, one for each strand.
//!
//! It converts between values and multipliers, so it starts near the ratio of their sizes: for a
//! row of norm η, the curvature λ1/η of its group penalty. It then follows the ratio of their moves.

use faer::Mat;

use super::Explicit;
use super::strands::Strands;
use crate::linalg::simd::{dot, squared_distance};
use crate::linalg::slice;

/// The first factors for rows and for edges.
const START: [f64; 2] = [0.6, 1.0];
/// Values and multipliers are in balance when the first move this much more, in squares.
const BALANCE: f64 = 0.4;
/// A round changes a factor by this power of the imbalance, and at most by this ratio.
const GAIN: f64 = 0.35;
const MAX_CHANGE: f64 = 3.0;
const MAX_FACTOR: f64 = 1e3;
/// An edge that carries less than this share of λ1 is treated as if it carried that.
const MIN_FLOW: f64 = 0.01;
/// Further than this from the atoms' own curvature, least squares would lose all its digits.
const MAX_SPREAD: f64 = 1e12;

/// What the last rounds have taught, as a factor for the rows and one for the edges.
pub(super) struct Stiffness {
    factors: [f64; 2],
}

impl Stiffness {
    pub fn new() -> Self {
        Self { factors: START }
    }

    pub fn of(&self, explicit: &Explicit, strands: &Strands) -> Vec<f64> {
        let lambda = explicit.penalties.sparsity;
        let norms: Vec<f64> =
            strands.rows().col_iter().map(|row| explicit.norm(slice(row))).collect();
        let atoms = strands.samples.iter().map(|&sample| explicit.vectors.col_as_slice(sample));
        let longest = atoms.map(|atom| dot(atom, atom)).fold(f64::MIN_POSITIVE, f64::max);
        // Adding a typical norm lets a zero row move.
        let typical = match norms.iter().filter(|&&norm| norm > 0.0).count() {
            0 => lambda / longest,
            active => norms.iter().sum::<f64>() / active as f64,
        };
        let force = |strand: usize| explicit.norm(strands.multipliers.col_as_slice(strand));
        let rows = (0..norms.len())
            .map(|row| self.factors[0] * force(row).max(lambda) / (norms[row] + typical));
        let edges = (norms.len()..).zip(strands.graph.edges()).map(|(strand, edge)| {
            let norm = norms[edge.from as usize].max(norms[edge.to as usize]);
            self.factors[1] * force(strand).max(MIN_FLOW * lambda) / (norm + typical)
        });
        rows.chain(edges)
            .map(|value| value.clamp(longest / MAX_SPREAD, longest * MAX_SPREAD))
            .collect()
    }

    /// Learns from steps that went from `start` to `end` with these stiffnesses.
    pub fn adapt(&mut self, stiffness: &[f64], start: &Strands, end: &Strands) {
        let rows = end.samples.len();
        for (factor, strands) in self.factors.iter_mut().zip([0..rows, rows..stiffness.len()]) {
            let (mut primal, mut dual) = (0.0, 0.0);
            for at in strands {
                let moved = |from: &Mat<f64>, to: &Mat<f64>| {
                    squared_distance(from.col_as_slice(at), to.col_as_slice(at))
                };
                primal += moved(&start.values, &end.values) * stiffness[at];
                dual += moved(&start.multipliers, &end.multipliers) / stiffness[at];
            }
            if primal + dual > 0.0 {
                let change =
                    (BALANCE * dual / primal).powf(GAIN).clamp(1.0 / MAX_CHANGE, MAX_CHANGE);
                *factor = (*factor * change).clamp(1.0 / MAX_FACTOR, MAX_FACTOR);
            }
        }
    }
}
