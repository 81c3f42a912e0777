//! The objective, the row prox and the certificate, for rows of V that are held in full.
//!
//! A matrix of rows has one row of V in each of its columns. Norms and inner products along a row
//! are weighted by the samples' weights.

use faer::{Accum, Mat, MatRef};

use super::for_each_vector;
use crate::graph::Graph;
use crate::linalg::simd::{add_scaled, dot, scale, sum_pairs, vectorized};
use crate::linalg::{self, column_dots, product, slice, slice_mut};
use crate::prox::tv::{TvPlan, WarmStart, Workspace};
use crate::run::{Report, Result, Run, blocks};
use crate::select::solver::problem::{DualPoint, Penalties, Problem};
use crate::select::solver::solution::{Rows, Solution};

/// Rows whose pulls one task measures.
const BLOCK: usize = 64;

pub(in crate::select::solver) struct Explicit<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) penalties: Penalties,
    /// Every sample's vector.
    pub(super) vectors: Mat<f64>,
    plan: TvPlan,
    /// The square roots of the weights, unless they are all 1.
    roots: Option<Vec<f64>>,
}

impl<'a> Explicit<'a> {
    pub fn new(problem: &'a Problem<'a>, penalties: Penalties, run: &Run) -> Result<Self> {
        let all: Vec<usize> = (0..problem.features.count()).collect();
        let weights = Some(problem.weights).filter(|weights| weights.iter().any(|&w| w != 1.0));
        Ok(Self {
            problem,
            penalties,
            vectors: problem.features.load(&all, run)?,
            plan: TvPlan::prepare(&problem.similarity, weights, run)?,
            roots: weights.map(|weights| weights.iter().map(|weight| weight.sqrt()).collect()),
        })
    }

    pub(super) fn count(&self) -> usize {
        self.vectors.ncols()
    }

    pub(super) fn norm(&self, row: &[f64]) -> f64 {
        match &self.roots {
            None => dot(row, row).sqrt(),
            Some(roots) => vectorized(
                #[inline(always)]
                || sum_pairs(row, roots, |entry, root| (entry * root).powi(2)).sqrt(),
            ),
        }
    }

    /// The prox of `step` times a row's own penalties: total variation, then the group threshold.
    pub(super) fn shrink_row(
        &self,
        row: &mut [f64],
        step: f64,
        warm: &mut WarmStart,
        space: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        let threshold = step * self.penalties.sparsity;
        // Total variation only shortens a row, so a short one need not wait for it.
        if self.norm(row) > threshold {
            self.plan.apply_warm(row, step * self.penalties.locality, warm, space, run)?;
        }
        scale(row, (1.0 - threshold / self.norm(row)).max(0.0));
        Ok(())
    }

    /// R = X − XV.
    pub(super) fn residual(
        &self,
        atoms: MatRef<f64>,
        rows: MatRef<f64>,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let mut residual = self.vectors.clone();
        linalg::multiply(residual.as_mut(), Accum::Add, atoms, rows.transpose(), -1.0, run)?;
        Ok(residual)
    }

    /// The objective of these rows, whose diversity edges are those of `graph`.
    pub(super) fn objective(&self, residual: MatRef<f64>, rows: MatRef<f64>, graph: &Graph) -> f64 {
        let Penalties { sparsity, diversity, locality } = self.penalties;
        let own_penalty = |row: &[f64]| match self.norm(row) {
            0.0 => 0.0,
            norm => {
                let edges = self.problem.similarity.edges().iter();
                let variation: f64 = edges
                    .map(|e| e.weight * (row[e.from as usize] - row[e.to as usize]).abs())
                    .sum();
                sparsity * norm + locality * variation
            }
        };
        let distance = |a: u32, b: u32| -> f64 {
            let pairs = slice(rows.col(a as usize)).iter().zip(slice(rows.col(b as usize)));
            pairs.zip(self.problem.weights).map(|((a, b), weight)| weight * (a - b).abs()).sum()
        };
        0.5 * self.dual_point(residual).energy
            + rows.col_iter().map(slice).map(own_penalty).sum::<f64>()
            + diversity
                * graph.edges().iter().map(|e| e.weight * distance(e.from, e.to)).sum::<f64>()
    }

    /// In an affine problem, the first row of `residual` is the constraint's multiplier.
    pub(super) fn dual_point(&self, residual: MatRef<f64>) -> DualPoint {
        let fitted = residual.get(usize::from(self.problem.features.affine).., ..);
        DualPoint {
            alignment: dot(&column_dots(residual, self.vectors.as_ref()), self.problem.weights),
            energy: dot(&column_dots(fitted, fitted), self.problem.weights),
        }
    }

    /// For each atom a, its force aᵀR − outflow − locality flows, with the locality flows that make
    /// it shortest, or any that bring it within λ1. `outflows` covers the first atoms.
    pub(super) fn forces(
        &self,
        atoms: MatRef<f64>,
        residual: MatRef<f64>,
        outflows: MatRef<f64>,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let Penalties { sparsity, locality, .. } = self.penalties;
        let mut forces = product(residual.transpose(), atoms, run)?;
        let each = forces.col_iter_mut().map(slice_mut).enumerate();
        for_each_vector(each, self.count(), run, |space, (atom, force)| {
            if *atom < outflows.ncols() {
                add_scaled(force, -1.0, slice(outflows.col(*atom)));
            }
            self.plan.apply_until(force, locality, |force| self.norm(force) <= sparsity, space, run)
        })?;
        Ok(forces)
    }

    /// Each force's pull: its norm as a multiple of λ1.
    pub(super) fn pulls_of(&self, forces: MatRef<f64>) -> Vec<f64> {
        forces.col_iter().map(|force| self.norm(slice(force)) / self.penalties.sparsity).collect()
    }

    /// The pulls of any number of atoms, without holding all their forces.
    pub(super) fn pulls(
        &self,
        atoms: MatRef<f64>,
        residual: MatRef<f64>,
        outflows: MatRef<f64>,
        run: &Run,
    ) -> Result<Vec<f64>> {
        let parts = run.map(blocks(atoms.ncols(), BLOCK), |range| {
            let outflows = outflows.get(.., range.start.min(outflows.ncols())..);
            let forces = self.forces(atoms.get(.., range), residual, outflows, run)?;
            Ok(self.pulls_of(forces.as_ref()))
        })?;
        Ok(parts.concat())
    }

    /// The rows in single precision, scaled so that plain inner products are the weighted ones.
    pub(super) fn weighed(&self, rows: MatRef<f64>) -> Mat<f32> {
        match &self.roots {
            None => linalg::convert(rows),
            Some(roots) => Mat::from_fn(rows.nrows(), rows.ncols(), |j, row| {
                (rows[(j, row)] * roots[j]) as f32
            }),
        }
    }

    /// Keeps the non-zero rows, which belong to `samples`.
    pub(super) fn solution(
        &self,
        samples: &[usize],
        rows: MatRef<f64>,
        report: Report,
    ) -> Solution {
        let norms: Vec<f64> = rows.col_iter().map(|row| self.norm(slice(row))).collect();
        let kept: Vec<usize> = (0..norms.len()).filter(|&row| norms[row] > 0.0).collect();
        Solution {
            support: kept.iter().map(|&row| samples[row]).collect(),
            norms: kept.iter().map(|&row| norms[row]).collect(),
            report,
            rows: Rows::Dense(linalg::columns(rows, &kept)),
        }
    }
}
