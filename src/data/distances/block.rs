//! Tiles of squared distances in f32, for methods that need every pair but not every digit.

use std::ops::Range;

use faer::{Accum, Mat, MatMut};

use crate::data::simd::{dot, vectorized};
use crate::data::{Samples, dense};

/// Some samples in f32, with their squared norms.
pub struct Block {
    values: Mat<f32>,
    squared_norms: Vec<f32>,
}

impl Block {
    /// Copies the given samples, which should be centred.
    pub fn new(samples: &Samples, indices: impl ExactSizeIterator<Item = usize>) -> Self {
        let values = samples.gather::<f32>(indices);
        let squared_norms = values.col_iter().map(dense::slice).map(|x| dot(x, x)).collect();
        Self { values, squared_norms }
    }

    /// Sets `out[(i, j)]` to the squared distance from sample `rows.start + i` of this block to
    /// sample `cols.start + j` of `other`, on this thread. `out` must have contiguous columns.
    ///
    /// An entry is never negative, and is off by about 1e-6 of the two squared norms.
    pub fn squared_distances(
        &self,
        rows: Range<usize>,
        other: &Self,
        cols: Range<usize>,
        mut out: MatMut<f32>,
    ) {
        let left = self.values.subcols(rows.start, rows.len());
        let right = other.values.subcols(cols.start, cols.len());
        dense::multiply_tile(out.as_mut(), Accum::Replace, left.transpose(), right, -2.0);
        let row_norms = &self.squared_norms[rows];
        for (column, col_norm) in out.col_iter_mut().zip(&other.squared_norms[cols]) {
            let column = dense::slice_mut(column);
            vectorized(
                #[inline(always)]
                || {
                    for (entry, row_norm) in column.iter_mut().zip(row_norms) {
                        *entry = (*entry + (row_norm + col_norm)).max(0.0);
                    }
                },
            );
        }
    }
}
