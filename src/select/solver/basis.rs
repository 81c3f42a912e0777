//! An orthonormal basis that grows to span the vectors that it is given, by block Gram-Schmidt.
//!
//! A QR factorisation could not both keep the vectors' order and skip each by its own tolerance.

use faer::prelude::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef};

use crate::linalg::simd::{add_scaled, dot, scale};
use crate::linalg::{multiply, product, slice, slice_mut};
use crate::run::{Result, Run, blocks};

/// Vectors made orthogonal to each other one at a time; all else is matrix products.
const PANEL: usize = 24;
/// Much has cancelled if no more than this share of a vector's length is left.
const LITTLE_LEFT: f64 = 0.03;

#[derive(Clone, Debug)]
pub(in crate::select) struct Basis {
    vectors: Mat<f64>,
}

impl Basis {
    pub fn empty(dim: usize) -> Self {
        Self { vectors: Mat::zeros(dim, 0) }
    }

    pub fn vectors(&self) -> MatRef<'_, f64> {
        self.vectors.as_ref()
    }

    /// Takes the part within the span out of each column.
    pub fn remove_from(&self, mut columns: MatMut<f64>, run: &Run) -> Result<()> {
        let inside = product(self.vectors.transpose(), columns.as_ref(), run)?;
        multiply(columns.rb_mut(), Accum::Add, self.vectors(), inside.as_ref(), -1.0, run)
    }

    /// Grows until each column is within `tolerance` of the span, relative to its length. Returns
    /// the columns that each added a vector, in order.
    pub fn extend(
        &mut self,
        columns: MatRef<f64>,
        tolerance: f64,
        run: &Run,
    ) -> Result<Vec<usize>> {
        let mut independent = Vec::new();
        for range in blocks(columns.ncols(), PANEL) {
            let mut sources = Vec::from_iter(range.clone());
            let mut panel = columns.subcols(range.start, range.len()).to_owned();
            // Gram-Schmidt loses orthogonality where much cancels, and a second pass restores it.
            for tolerance in [tolerance, 0.5] {
                let lengths: Vec<f64> = panel.col_iter().map(|x| length(slice(x))).collect();
                self.remove_from(panel.as_mut(), run)?;
                let floors = lengths.iter().map(|length| tolerance * length);
                let kept = orthonormalize(&mut panel, floors);
                sources = kept.iter().map(|&(at, _)| sources[at]).collect();
                if kept.iter().all(|&(at, left)| left > LITTLE_LEFT * lengths[at]) {
                    break;
                }
            }
            let (dim, size) = self.vectors.shape();
            let grown = dim.min(size + panel.ncols());
            self.vectors.resize_with(dim, grown, |row, col| panel[(row, col - size)]);
            independent.extend(&sources[..grown - size]);
        }
        Ok(independent)
    }
}

/// Keeps the columns that add more than their floor to those before them, and lists them, each
/// with the length that it adds.
fn orthonormalize(panel: &mut Mat<f64>, floors: impl Iterator<Item = f64>) -> Vec<(usize, f64)> {
    let mut sources = Vec::new();
    for (col, floor) in floors.enumerate() {
        let kept = sources.len();
        let (mut earlier, rest) = panel.as_mut().split_at_col_mut(col);
        let column = slice_mut(rest.col_mut(0));
        for unit in earlier.as_ref().col_iter().take(kept).map(slice) {
            add_scaled(column, -dot(unit, column), unit);
        }
        let length = length(column);
        if length > floor {
            scale(column, 1.0 / length);
            if kept < col {
                slice_mut(earlier.rb_mut().col_mut(kept)).copy_from_slice(column);
            }
            sources.push((col, length));
        }
    }
    panel.truncate(panel.nrows(), sources.len());
    sources
}

fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}
