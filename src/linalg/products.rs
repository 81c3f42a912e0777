//! Matrix products, cut into tiles for the threads.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::{Real, blank, mirror_lower, zeros};
use crate::run::{Result, Run, TASK_WORK};

/// A tile of this many multiply-adds takes milliseconds and runs at full speed.
const TILE_WORK: usize = 36 * TASK_WORK;
/// Narrower tiles spend their time packing.
const TILE_SIDE: usize = 96;

/// Sets or adds `factor · a · b` into `out`, on this thread.
pub fn multiply_tile<T: Real>(
    out: MatMut<T>,
    mode: Accum,
    a: MatRef<T>,
    b: MatRef<T>,
    factor: f64,
) {
    matmul(out, mode, a, b, T::narrow(factor), Par::Seq);
}

/// Sets or adds `factor · a · b` into `out`, in parallel.
pub fn multiply<T: Real>(
    out: MatMut<T>,
    mode: Accum,
    a: MatRef<T>,
    b: MatRef<T>,
    factor: f64,
    run: &Run,
) -> Result<()> {
    let mut tiles = Vec::new();
    Tile { out, a, b, on_diagonal: false }.split(TASK_WORK, 16, &mut tiles);
    run.for_each(tiles, |tile| tile.compute(mode, factor))
}

/// a · b.
pub fn product<T: Real>(a: MatRef<T>, b: MatRef<T>, run: &Run) -> Result<Mat<T>> {
    let mut out = zeros(a.nrows(), b.ncols(), "a matrix product")?;
    multiply(out.as_mut(), Accum::Replace, a, b, 1.0, run)?;
    Ok(out)
}

/// Like [`multiply`] for a symmetric result, at half the cost: only the lower triangle is written.
pub fn multiply_lower<T: Real>(
    out: MatMut<T>,
    mode: Accum,
    a: MatRef<T>,
    b: MatRef<T>,
    factor: f64,
    run: &Run,
) -> Result<()> {
    let mut tiles = Vec::new();
    Tile { out, a, b, on_diagonal: true }.split(2 * TASK_WORK, 16, &mut tiles);
    run.for_each(tiles, |tile| tile.compute(mode, factor))
}

/// a · b, where the result is known to be symmetric.
pub fn symmetric_product<T: Real>(a: MatRef<T>, b: MatRef<T>, run: &Run) -> Result<Mat<T>> {
    let mut out = zeros(a.nrows(), b.ncols(), "a matrix product")?;
    multiply_lower(out.as_mut(), Accum::Replace, a, b, 1.0, run)?;
    mirror_lower(out.as_mut());
    Ok(out)
}

/// The lower triangle of `lower`, times `b`, on this thread.
pub fn lower_product<T: Real>(lower: MatRef<T>, b: MatRef<T>) -> Mat<T> {
    let mut out = blank(lower.nrows(), b.ncols());
    let (triangle, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let one = T::narrow(1.0);
    triangular::matmul(out.as_mut(), full, Accum::Replace, lower, triangle, b, full, one, Par::Seq);
    out
}

/// A block of a product. One on the diagonal of a symmetric product has only its lower triangle.
struct Tile<'a, T> {
    out: MatMut<'a, T>,
    a: MatRef<'a, T>,
    b: MatRef<'a, T>,
    on_diagonal: bool,
}

impl<T: Real> Tile<'_, T> {
    /// Halves the tile if it has more work than `limit`, and then until each part is short.
    fn split(self, limit: usize, min_side: usize, tiles: &mut Vec<Self>) {
        let Self { out, a, b, on_diagonal } = self;
        let (rows, cols) = out.rb().shape();
        let half = (rows.max(cols) / 2).next_multiple_of(8);
        if (rows * cols).saturating_mul(a.ncols()) <= limit || half < min_side {
            return tiles.push(Self { out, a, b, on_diagonal });
        }
        let mut part = |out, a, b, on_diagonal| {
            Self { out, a, b, on_diagonal }.split(TILE_WORK, TILE_SIDE, tiles)
        };
        if on_diagonal {
            let (upper, _, corner, lower) = out.split_at_mut(half, half);
            let ((top, bottom), (left, right)) = (a.split_at_row(half), b.split_at_col(half));
            part(corner, bottom, left, false);
            part(upper, top, left, true);
            part(lower, bottom, right, true);
        } else if rows > cols {
            let ((first, second), (top, bottom)) =
                (out.split_at_row_mut(half), a.split_at_row(half));
            part(first, top, b, false);
            part(second, bottom, b, false);
        } else {
            let ((first, second), (left, right)) =
                (out.split_at_col_mut(half), b.split_at_col(half));
            part(first, a, left, false);
            part(second, a, right, false);
        }
    }

    fn compute(mut self, mode: Accum, factor: f64) -> Result<()> {
        let (out, a, b) = (self.out.rb_mut(), self.a, self.b);
        if self.on_diagonal {
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            triangular::matmul(out, lower, mode, a, full, b, full, T::narrow(factor), Par::Seq);
        } else {
            multiply_tile(out, mode, a, b, factor);
        }
        Ok(())
    }
}
