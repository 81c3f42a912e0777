//! The objective, the row prox and the dual scores, for the solvers that hold rows of V in full.
//!
//! A matrix of rows has one row of V in each of its columns. Norms and inner products along a row
//! are weighted by the samples' weights. Dual scores are multiples of λ1.

use faer::{Accum, Mat, MatRef};

use super::problem::{DualPoint, Penalties, Problem};
use super::solution::{Rows, Solution};
use super::tasks::{MIN_COLUMNS, for_each_vector};
use crate::graph::{Edge, Graph};
use crate::linalg::simd::{add_scaled, dot, scale, sum_pairs, vectorized};
use crate::linalg::{self, column_dots, product, slice, slice_mut};
use crate::prox::tv::{NODE_WORK, TvPlan, WarmStart, Workspace, total_variation};
use crate::run::{Report, Result, Run, blocks, task_size};

pub(super) struct DenseProblem<'a> {
    pub problem: &'a Problem<'a>,
    pub penalties: Penalties,
    /// X.
    pub vectors: Mat<f64>,
    locality: TvPlan,
    /// The square roots of the weights, unless they are all 1.
    root_weights: Option<Vec<f64>>,
}

impl<'a> DenseProblem<'a> {
    pub fn new(problem: &'a Problem<'a>, penalties: Penalties, run: &Run) -> Result<Self> {
        let all: Vec<usize> = (0..problem.features.count()).collect();
        let weights = Some(problem.weights).filter(|weights| weights.iter().any(|&w| w != 1.0));
        Ok(Self {
            problem,
            penalties,
            vectors: problem.features.load(&all, run)?,
            locality: TvPlan::prepare(&problem.similarity, weights, run)?,
            root_weights: weights.map(|weights| weights.iter().map(|w| w.sqrt()).collect()),
        })
    }

    pub fn count(&self) -> usize {
        self.vectors.ncols()
    }

    pub fn atoms(&self, samples: &[usize]) -> Mat<f64> {
        linalg::columns(self.vectors.as_ref(), samples)
    }

    pub fn norm(&self, row: &[f64]) -> f64 {
        match &self.root_weights {
            None => dot(row, row).sqrt(),
            Some(roots) => vectorized(
                #[inline(always)]
                || sum_pairs(row, roots, |entry, root| (entry * root).powi(2)).sqrt(),
            ),
        }
    }

    pub fn norms(&self, rows: MatRef<f64>) -> Vec<f64> {
        rows.col_iter().map(|row| self.norm(slice(row))).collect()
    }

    /// The prox of `step` times one row's penalties: total variation, then the group threshold.
    pub fn row_prox(
        &self,
        row: &mut [f64],
        step: f64,
        warm: &mut WarmStart,
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        let threshold = step * self.penalties.sparsity;
        // Total variation never lengthens a row, so one below the threshold goes to zero anyway.
        if self.norm(row) > threshold {
            self.locality.apply_warm(row, step * self.penalties.locality, warm, workspace, run)?;
        }
        scale(row, (1.0 - threshold / self.norm(row)).max(0.0));
        Ok(())
    }

    /// R = X − XV.
    pub fn residual(&self, atoms: MatRef<f64>, rows: MatRef<f64>, run: &Run) -> Result<Mat<f64>> {
        run.check()?;
        let mut residual = linalg::convert(self.vectors.as_ref());
        linalg::multiply(residual.as_mut(), Accum::Add, atoms, rows.transpose(), -1.0, run)?;
        Ok(residual)
    }

    /// The objective of these rows, whose diversity edges are those of `graph`.
    pub fn objective(
        &self,
        residual: MatRef<f64>,
        rows: MatRef<f64>,
        graph: &Graph,
        run: &Run,
    ) -> Result<f64> {
        let Penalties { sparsity, diversity, locality } = self.penalties;
        let of_row = |row: &[f64]| match self.norm(row) {
            0.0 => 0.0,
            norm => {
                sparsity * norm + locality * total_variation(&self.problem.similarity, |j| row[j])
            }
        };
        let of_edge = |edge: &Edge| {
            let [from, to] = [edge.from, edge.to].map(|end| slice(rows.col(end as usize)));
            let terms = from.iter().zip(to).zip(self.problem.weights);
            edge.weight * terms.map(|((a, b), weight)| weight * (a - b).abs()).sum::<f64>()
        };
        let sum = |count: usize, term: &(dyn Fn(usize) -> f64 + Sync)| -> Result<f64> {
            let size = task_size(self.count() * NODE_WORK);
            Ok(run.map(blocks(count, size), |block| Ok(block.map(term).sum::<f64>()))?.iter().sum())
        };
        Ok(0.5 * self.dual_point(residual).squared_norm
            + sum(rows.ncols(), &|row| of_row(slice(rows.col(row))))?
            + diversity * sum(graph.edges().len(), &|edge| of_edge(&graph.edges()[edge]))?)
    }

    pub fn dual_point(&self, residual: MatRef<f64>) -> DualPoint {
        let (fitted, weights) = (self.problem.features.fitted(residual), self.problem.weights);
        DualPoint {
            inner_product: dot(&column_dots(residual, self.vectors.as_ref()), weights),
            squared_norm: dot(&column_dots(fitted, fitted), weights),
        }
    }

    /// For each atom a, the [`Self::net`] of aᵀR.
    pub fn net_correlations(
        &self,
        atoms: MatRef<f64>,
        residual: MatRef<f64>,
        outflows: MatRef<f64>,
        run: &Run,
    ) -> Result<Mat<f64>> {
        self.net(product(residual.transpose(), atoms, run)?, outflows, run)
    }

    /// Takes from a correlation the locality flows that leave the least, or any that bring it
    /// within λ1.
    pub fn remove_flows(
        &self,
        values: &mut [f64],
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        let is_feasible = |values: &[f64]| self.norm(values) <= self.penalties.sparsity;
        self.locality.apply_until(values, self.penalties.locality, is_feasible, workspace, run)
    }

    /// Each correlation less its diversity outflow and its locality flows. `outflows` covers the
    /// first atoms.
    pub fn net(
        &self,
        mut correlations: Mat<f64>,
        outflows: MatRef<f64>,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let each = correlations.col_iter_mut().map(slice_mut).enumerate();
        for_each_vector(each, self.count(), run, |workspace, (atom, values)| {
            if *atom < outflows.ncols() {
                add_scaled(values, -1.0, slice(outflows.col(*atom)));
            }
            self.remove_flows(values, workspace, run)
        })?;
        Ok(correlations)
    }

    pub fn scores_of(&self, net_correlations: MatRef<f64>) -> Vec<f64> {
        self.norms(net_correlations).iter().map(|norm| norm / self.penalties.sparsity).collect()
    }

    /// The dual scores of any number of atoms, without holding all their correlations.
    pub fn scores(
        &self,
        atoms: MatRef<f64>,
        residual: MatRef<f64>,
        outflows: MatRef<f64>,
        run: &Run,
    ) -> Result<Vec<f64>> {
        // Each atom takes n values here, so the blocks are narrow.
        let parts = run.map(blocks(atoms.ncols(), MIN_COLUMNS / 4), |range| {
            let outflows = outflows.get(.., range.start.min(outflows.ncols())..);
            let net = self.net_correlations(atoms.get(.., range), residual, outflows, run)?;
            Ok(self.scores_of(net.as_ref()))
        })?;
        Ok(parts.concat())
    }

    /// The rows in single precision, scaled so that plain inner products are the weighted ones.
    pub fn weighted(&self, rows: MatRef<f64>) -> Mat<f32> {
        let Some(roots) = &self.root_weights else { return linalg::convert(rows) };
        Mat::from_fn(rows.nrows(), rows.ncols(), |j, row| (rows[(j, row)] * roots[j]) as f32)
    }

    /// Keeps the non-zero rows, which belong to `samples`.
    pub fn solution(&self, samples: &[usize], rows: MatRef<f64>, report: Report) -> Solution {
        let norms = self.norms(rows);
        let kept: Vec<usize> = (0..norms.len()).filter(|&row| norms[row] > 0.0).collect();
        Solution {
            support: kept.iter().map(|&row| samples[row]).collect(),
            norms: kept.iter().map(|&row| norms[row]).collect(),
            report,
            rows: Rows::Dense(linalg::columns(rows, &kept)),
        }
    }
}
