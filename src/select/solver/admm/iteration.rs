//! The steps of over-relaxed ADMM, with a penalty ρ for each split variable:
//!
//! ```text
//! V = (AᵀA + DᵀρD)⁻¹ (AᵀX + Dᵀ(ρZ − Y))
//! P = Z + Y/ρ + relaxation · (DV − Z),   Z = prox of g/ρ at P,   Y = ρ (P − Z)
//! ```
//!
//! V is held as the primal residual DV − Z, and only its changes are solved for. So rounding errors
//! fall with the steps, and single precision often serves for all but Z and Y.

use faer::{Accum, Mat};

use super::variables::{Variables, add_edge, ends, incidence};
use crate::graph::Graph;
use crate::linalg::simd::{add_scaled, dot, vectorized};
use crate::linalg::{self, Real, slice_mut};
use crate::prox::lasso::shrink_entries;
use crate::prox::tv::{WarmStart, Workspace};
use crate::run::{Error, ErrorKind, Result, Run};
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::tasks::for_each_vector;

/// ADMM converges for any value below 2.
const RELAXATION: f64 = 1.6;

pub(super) struct Iteration<'a, T> {
    dense: &'a DenseProblem<'a>,
    pub variables: &'a mut Variables,
    rho: &'a [f64],
    /// (AᵀA + DᵀρD)⁻¹.
    inverse: Mat<T>,
    /// DV − Z.
    primal_residuals: Mat<T>,
    /// The last changes in ρZ − Y and in V.
    rhs_changes: Mat<T>,
    row_changes: Mat<T>,
    warm: Vec<WarmStart>,
    /// 0 in the first step, which only brings the multipliers into line with their values.
    relaxation: f64,
}

impl<'a, T: Real> Iteration<'a, T> {
    /// `residual` is that of the rows in Z.
    pub fn new(
        dense: &'a DenseProblem<'a>,
        variables: &'a mut Variables,
        rho: &'a [f64],
        residual: &Mat<f64>,
        run: &Run,
    ) -> Result<Self> {
        let Variables { atoms, graph, values, multipliers, .. } = &*variables;
        let (count, size) = (dense.count(), atoms.ncols());
        let mut system = linalg::symmetric_product(atoms.transpose(), atoms.as_ref(), run)?;
        (0..size).for_each(|i| system[(i, i)] += rho[i]);
        // V starts at the rows in Z. The terms of its first change cancel, so they are summed in f64.
        let (mut gaps, mut rhs) = (Mat::zeros(count, rho.len()), -multipliers);
        for (variable, edge) in (size..).zip(graph.edges()) {
            run.check()?;
            add_edge(&mut system, ends(edge), rho[variable]);
            let gap = gaps.col_as_slice_mut(variable);
            for (term, sign) in incidence(edge).into_iter().chain([(variable, -1.0)]) {
                add_scaled(gap, sign, values.col_as_slice(term));
            }
            add_scaled(rhs.col_as_slice_mut(variable), -rho[variable], gap);
        }
        sum_onto_rows(&mut rhs, graph);
        let of_rows = rhs.subcols_mut(0, size);
        linalg::multiply(of_rows, Accum::Add, residual.transpose(), atoms.as_ref(), 1.0, run)?;
        let singular = || Error::new(ErrorKind::Internal, "the ADMM system was singular");
        let inverse = linalg::invert_positive(system, run)?.ok_or_else(singular)?;
        let [inverse, primal_residuals, rhs_changes] =
            [inverse, gaps, rhs].map(|matrix| linalg::convert(matrix.as_ref()));
        let mut iteration = Self {
            dense,
            variables,
            rho,
            inverse,
            primal_residuals,
            rhs_changes,
            row_changes: Mat::zeros(count, size),
            warm: vec![WarmStart::default(); rho.len()],
            relaxation: 0.0,
        };
        iteration.update_rows(run)?;
        Ok(iteration)
    }

    /// V.
    pub fn least_squares_rows(&self) -> Mat<f64> {
        let rows = self.variables.rows();
        rows + linalg::convert::<f64, T>(self.primal_residuals.subcols(0, rows.ncols()))
    }

    /// Takes a step, and returns Σ ρ ‖DV − Z‖².
    pub fn step(&mut self, run: &Run) -> Result<f64> {
        self.update_split_variables(run)?;
        self.relaxation = RELAXATION;
        sum_onto_rows(&mut self.rhs_changes, &self.variables.graph);
        self.update_rows(run)
    }

    /// Updates Z and Y.
    fn update_split_variables(&mut self, run: &Run) -> Result<()> {
        let (dense, relaxation, count) = (self.dense, self.relaxation, self.dense.count());
        let Variables { samples, graph, values, multipliers, .. } = &mut *self.variables;
        let states =
            values.col_iter_mut().map(slice_mut).zip(multipliers.col_iter_mut().map(slice_mut));
        let residuals = self.primal_residuals.col_iter_mut().map(slice_mut);
        let changes = residuals.zip(self.rhs_changes.col_iter_mut().map(slice_mut));
        let each = states.zip(changes).zip(self.warm.iter_mut().enumerate());
        for_each_vector(each, count, run, |scratch: &mut (Vec<f64>, Workspace), item| {
            let (((z, y), (residual, rhs)), (variable, warm)) = item;
            let ((next, workspace), rho) = (scratch, self.rho[*variable]);
            let (z, y, residual, rhs) =
                (&mut z[..count], &mut y[..count], &mut residual[..count], &mut rhs[..count]);
            // P stands in the place of Y until the prox is done.
            let (step, entries) = (1.0 / rho, y.iter_mut().zip(&*z).zip(&*residual));
            vectorized(
                #[inline(always)]
                || entries.for_each(|((y, z), &r)| *y = z + step * *y + relaxation * r.into()),
            );
            y.clone_into(next);
            match variable.checked_sub(samples.len()).map(|edge| graph.edges()[edge]) {
                None => dense.row_prox(next, step, warm, workspace, run)?,
                Some(edge) => shrink_entries(next, step * dense.penalties.diversity * edge.weight),
            }
            let next = &next[..count];
            vectorized(
                #[inline(always)]
                move || {
                    for j in 0..count {
                        let (change, r) = (next[j] - z[j], residual[j].into());
                        (z[j], y[j]) = (next[j], rho * (y[j] - next[j]));
                        rhs[j] = T::narrow(rho * (2.0 * change - relaxation * r));
                        residual[j] = T::narrow(r - change);
                    }
                },
            );
            Ok(())
        })
    }

    /// Updates V, given the change in its right-hand side. Returns Σ ρ ‖DV − Z‖².
    fn update_rows(&mut self, run: &Run) -> Result<f64> {
        let (graph, changes) = (&self.variables.graph, &mut self.row_changes);
        let rhs = self.rhs_changes.subcols(0, graph.nodes());
        linalg::multiply(changes.as_mut(), Accum::Replace, rhs, self.inverse.as_ref(), 1.0, run)?;
        let mut squares = vec![0.0; self.rho.len()];
        let each =
            self.primal_residuals.col_iter_mut().map(slice_mut).zip(&mut squares).enumerate();
        for_each_vector(each, self.dense.count(), run, |(), (variable, (residual, square))| {
            let mut add =
                |(row, sign)| add_scaled(residual, T::narrow(sign), changes.col_as_slice(row));
            match variable.checked_sub(graph.nodes()) {
                None => add((*variable, 1.0)),
                Some(edge) => incidence(&graph.edges()[edge]).into_iter().for_each(add),
            }
            **square = dot(residual, residual).into();
            Ok(())
        })?;
        Ok(dot(&squares, self.rho))
    }
}

/// Applies Dᵀ in place, which adds each edge's column to those of its two rows.
fn sum_onto_rows<T: Real>(matrix: &mut Mat<T>, graph: &Graph) {
    for (variable, edge) in (graph.nodes()..).zip(graph.edges()) {
        for (row, sign) in incidence(edge) {
            let (row, of_edge) = matrix.two_cols_mut(row, variable);
            add_scaled(slice_mut(row), T::narrow(sign), slice_mut(of_edge));
        }
    }
}
