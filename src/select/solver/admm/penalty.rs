//! ADMM's penalty parameter ρ, one for each split variable.
//!
//! It converts between values and multipliers, so it starts near the ratio of their norms: for a
//! row of norm η, the curvature λ1/η of its group penalty. Residual balancing then scales it.

use faer::Mat;

use super::variables::{Variables, ends};
use crate::linalg::simd::squared_distance;
use crate::select::solver::dense::DenseProblem;

/// Values and multipliers are in balance when their squared changes are in this ratio.
const BALANCE: f64 = 0.4;
/// A round changes a factor by this power of the imbalance, and at most by this ratio.
const EXPONENT: f64 = 0.35;
const MAX_CHANGE: f64 = 3.0;
const MAX_FACTOR: f64 = 1e3;
/// An edge that carries less than this share of λ1 is treated as if it carried that.
const MIN_FLOW: f64 = 0.01;
/// Further than this from the atoms' own curvature, least squares would lose all its digits.
const MAX_SPREAD: f64 = 1e12;

pub(super) struct PenaltyRule {
    /// For the rows, and for the edges.
    factors: [f64; 2],
}

impl PenaltyRule {
    pub fn new() -> Self {
        Self { factors: [0.6, 1.0] }
    }

    /// `curvatures` are the atoms' squared norms.
    pub fn rho(&self, dense: &DenseProblem, variables: &Variables, curvatures: &[f64]) -> Vec<f64> {
        let (lambda, norms) = (dense.penalties.sparsity, dense.norms(variables.rows()));
        let curvature = curvatures.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        // Adding a typical norm lets a zero row move.
        let typical = match norms.iter().filter(|&&norm| norm > 0.0).count() {
            0 => lambda / curvature,
            active => norms.iter().sum::<f64>() / active as f64,
        };
        let multipliers = dense.norms(variables.multipliers.as_ref());
        let rows = (norms.iter().zip(&multipliers))
            .map(|(norm, multiplier)| self.factors[0] * multiplier.max(lambda) / (norm + typical));
        let flows = variables.graph.edges().iter().zip(&multipliers[norms.len()..]);
        let edges = flows.map(|(edge, flow)| {
            let [from, to] = ends(edge).map(|row| norms[row]);
            self.factors[1] * flow.max(MIN_FLOW * lambda) / (from.max(to) + typical)
        });
        rows.chain(edges)
            .map(|rho| rho.clamp(curvature / MAX_SPREAD, curvature * MAX_SPREAD))
            .collect()
    }

    /// Rebalances after steps that went from `start` to `end` with this `rho`.
    pub fn adapt(&mut self, rho: &[f64], start: &Variables, end: &Variables) {
        let rows = end.samples.len();
        for (factor, variables) in self.factors.iter_mut().zip([0..rows, rows..rho.len()]) {
            let (mut primal, mut dual) = (0.0, 0.0);
            for at in variables {
                let change = |from: &Mat<f64>, to: &Mat<f64>| {
                    squared_distance(from.col_as_slice(at), to.col_as_slice(at))
                };
                primal += change(&start.values, &end.values) * rho[at];
                dual += change(&start.multipliers, &end.multipliers) / rho[at];
            }
            if primal + dual > 0.0 {
                let change =
                    (BALANCE * dual / primal).powf(EXPONENT).clamp(1.0 / MAX_CHANGE, MAX_CHANGE);
                *factor = (*factor * change).clamp(1.0 / MAX_FACTOR, MAX_FACTOR);
            }
        }
    }
}
