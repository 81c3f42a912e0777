//! The non-zero rows of V, held in whichever form the solver left them.

use faer::{Accum, Mat, MatMut};

use super::features::Features;
use super::groups::Groups;
use crate::linalg::{self, slice_mut};
use crate::run::{Report, Result, Run};

const BLOCK: usize = 256;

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
    /// Row i is factorᵢᵀ X, averaged over each group of fused columns, plus its few offsets, each
    /// with its column.
    Factored { factors: Mat<f64>, fused: Groups, offsets: Vec<Vec<(usize, f64)>> },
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
        if let Rows::Factored { offsets, .. } = &mut self.rows {
            *offsets = order.iter().map(|&row| std::mem::take(&mut offsets[row])).collect();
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
        let (factors, fused, offsets) = match &self.rows {
            Rows::Dense(columns) => {
                out.copy_from(columns);
                return Ok(());
            }
            Rows::Factored { factors, fused, offsets } => (factors, fused, offsets),
        };
        run.for_each(linalg::strips(out.as_mut(), BLOCK), |(part, range)| {
            let block = features.load(&range.collect::<Vec<_>>(), run)?;
            linalg::multiply(part, Accum::Replace, block.transpose(), factors.as_ref(), 1.0, run)
        })?;
        let linked: Vec<&[usize]> = fused.linked().map(|group| fused.members(group)).collect();
        run.for_each(out.col_iter_mut().zip(offsets), |(row, offsets)| {
            let row = slice_mut(row);
            for members in &linked {
                let mass: f64 = members.iter().map(|&j| weights[j]).sum();
                let mean = members.iter().map(|&j| weights[j] * row[j]).sum::<f64>() / mass;
                members.iter().for_each(|&j| row[j] = mean);
            }
            offsets.iter().for_each(|&(column, offset)| row[column] += offset);
            Ok(())
        })
    }
}
