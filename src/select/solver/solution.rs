//! The non-zero rows of V, held in whichever form the solver left them.

use faer::{Accum, Mat, MatMut};

use super::components::Components;
use super::features::Features;
use super::tasks::block_size;
use crate::linalg::{self, slice_mut};
use crate::run::{Report, Result, Run};

#[derive(Clone, Debug)]
pub(in crate::select) struct Solution {
    /// The samples with a non-zero row.
    pub support: Vec<usize>,
    /// The norm of each of those rows.
    pub norms: Vec<f64>,
    pub report: Report,
    pub(super) rows: Rows,
}

#[derive(Clone, Debug)]
pub(super) enum Rows {
    /// Each row, as a column.
    Dense(Mat<f64>),
    /// Row i is factorᵢᵀ X, averaged over each component of fused columns, plus its few
    /// deviations, each with its column.
    Factored { factors: Mat<f64>, fused: Components, deviations: Vec<Vec<(usize, f64)>> },
}

impl Solution {
    /// V = 0.
    pub(super) fn empty(count: usize, report: Report) -> Self {
        Self {
            support: Vec::new(),
            norms: Vec::new(),
            report,
            rows: Rows::Dense(Mat::zeros(count, 0)),
        }
    }

    /// Puts the rows in another order.
    pub fn reorder(&mut self, order: &[usize]) {
        self.support = order.iter().map(|&row| self.support[row]).collect();
        self.norms = order.iter().map(|&row| self.norms[row]).collect();
        let (Rows::Dense(columns) | Rows::Factored { factors: columns, .. }) = &mut self.rows;
        *columns = linalg::columns(columns.as_ref(), order);
        if let Rows::Factored { deviations, .. } = &mut self.rows {
            *deviations = order.iter().map(|&row| std::mem::take(&mut deviations[row])).collect();
        }
    }

    /// Each row, as a column of a new matrix.
    pub fn to_columns(&self, features: &Features, weights: &[f64], run: &Run) -> Result<Mat<f64>> {
        let mut out = linalg::zeros(features.count(), self.support.len(), "the coefficients")?;
        self.write(features, weights, out.as_mut(), run)?;
        Ok(out)
    }

    /// Writes each row into a column of `out`.
    pub fn write(
        &self,
        features: &Features,
        weights: &[f64],
        mut out: MatMut<f64>,
        run: &Run,
    ) -> Result<()> {
        let (factors, fused, deviations) = match &self.rows {
            Rows::Dense(columns) => {
                out.copy_from(columns);
                return Ok(());
            }
            Rows::Factored { factors, fused, deviations } => (factors, fused, deviations),
        };
        let height = block_size(features.count(), features.dim(), factors.ncols());
        run.for_each(linalg::strips(out.as_mut(), height), |(part, range)| {
            let block = features.load(&range.collect::<Vec<_>>(), run)?;
            linalg::multiply(part, Accum::Replace, block.transpose(), factors.as_ref(), 1.0, run)
        })?;
        let components: Vec<&[usize]> = fused.nontrivial().map(|own| fused.members(own)).collect();
        run.for_each(out.col_iter_mut().zip(deviations), |(row, deviations)| {
            let row = slice_mut(row);
            for members in &components {
                let mass: f64 = members.iter().map(|&j| weights[j]).sum();
                let mean = members.iter().map(|&j| weights[j] * row[j]).sum::<f64>() / mass;
                members.iter().for_each(|&j| row[j] = mean);
            }
            deviations.iter().for_each(|&(column, deviation)| row[column] += deviation);
            Ok(())
        })
    }
}
