//! Products and factorisations on faer.
//!
//! faer always runs on one thread here, on tiles that depend on the shapes alone. That gives the
//! same bits on any number of threads, and a chance to cancel between tiles.

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Sub};

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, ColMut, ColRef, Mat, MatMut, MatRef, Par};

use super::simd::{dot, vectorized};
use crate::run::{Error, ErrorKind, Result, Run, blocks, memory};

/// A product with fewer multiply-adds than this is not worth waking a thread for.
const MIN_SPLIT_WORK: f64 = 4e6;
/// A tile of this many multiply-adds takes milliseconds and runs at full speed.
const TILE_WORK: f64 = 1.5e8;

/// Narrower tiles spend their time packing.
const TILE_SIDE: usize = 96;
/// Columns factored at a time. The rest of the work is shared among the threads.
const PANEL: usize = 192;
/// A matrix of this side is factored or inverted too soon for anyone to wait on cancelling it.
const BRIEF_SIDE: usize = 1024;

/// f32 or f64.
pub trait Real:
    faer::traits::RealField
    + Copy
    + Default
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + MulAssign
    + 'static
{
    /// The gap between 1 and the next value.
    const EPSILON: f64;
    /// The nearest value of this type.
    fn narrow(value: f64) -> Self;
}

impl Real for f64 {
    const EPSILON: f64 = f64::EPSILON;
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
}

impl Real for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

/// A matrix of zeros, if it fits in memory.
pub fn zeros<T: Real>(rows: usize, cols: usize, purpose: &str) -> Result<Mat<T>> {
    // faer pads each column to a whole cache line.
    let lines = rows.div_ceil(64 / size_of::<T>());
    memory::ensure::<[u8; 64]>(&[lines, cols], purpose)?;
    Ok(blank(rows, cols))
}

fn blank<T: Real>(rows: usize, cols: usize) -> Mat<T> {
    let mut matrix = Mat::with_capacity(rows, cols);
    memory::prefer_large_pages(matrix.as_ptr(), rows * cols);
    matrix.resize_with(rows, cols, |_, _| T::default());
    matrix
}

/// A copy of a matrix with contiguous columns, in another precision.
pub fn convert<T: Real, U: Real>(matrix: MatRef<U>) -> Mat<T> {
    let mut out = blank(matrix.nrows(), matrix.ncols());
    for (out, column) in out.col_iter_mut().zip(matrix.col_iter()) {
        let pairs = slice_mut(out).iter_mut().zip(slice(column));
        vectorized(
            #[inline(always)]
            || pairs.for_each(|(out, &value)| *out = T::narrow(value.into())),
        );
    }
    out
}

/// A copy of these columns.
pub fn columns<T: Real>(matrix: MatRef<T>, chosen: &[usize]) -> Mat<T> {
    let mut out = blank(matrix.nrows(), chosen.len());
    for (out, &column) in out.col_iter_mut().zip(chosen) {
        slice_mut(out).copy_from_slice(slice(matrix.col(column)));
    }
    out
}

/// Multiplies each entry of `out` by the same entry of `factors`.
pub fn multiply_entries<T: Real>(out: MatMut<T>, factors: MatRef<T>) {
    for (out, factors) in out.col_iter_mut().zip(factors.col_iter()) {
        let pairs = slice_mut(out).iter_mut().zip(slice(factors));
        vectorized(
            #[inline(always)]
            || pairs.for_each(|(entry, &factor)| *entry *= factor),
        );
    }
}

/// The inner product of each column of `a` with the same column of `b`.
pub fn column_dots<T: Real>(a: MatRef<T>, b: MatRef<T>) -> Vec<f64> {
    a.col_iter().zip(b.col_iter()).map(|(a, b)| dot(slice(a), slice(b)).into()).collect()
}

/// The entries of a contiguous column.
#[inline(always)]
pub fn slice<'a, T>(column: ColRef<'a, T>) -> &'a [T] {
    column.try_as_col_major().expect("a contiguous column").as_slice()
}

/// The entries of a contiguous column, to change.
#[inline(always)]
pub fn slice_mut<'a, T>(column: ColMut<'a, T>) -> &'a mut [T] {
    column.try_as_col_major_mut().expect("a contiguous column").as_slice_mut()
}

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
    Tile { out, a, b, on_diagonal: false }.split(MIN_SPLIT_WORK, 16, &mut tiles);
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
    Tile { out, a, b, on_diagonal: true }.split(2.0 * MIN_SPLIT_WORK, 16, &mut tiles);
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

/// Copies the lower triangle of a square matrix onto the upper.
pub fn mirror_lower<T: Real>(mut matrix: MatMut<T>) {
    const SIDE: usize = 8;
    for start in (0..matrix.nrows()).step_by(SIDE) {
        let width = SIDE.min(matrix.nrows() - start);
        // A few columns at a time, so that each cache line that is written is written whole.
        let (mut strip, rest) = matrix.rb_mut().get_mut(start.., start..).split_at_col_mut(width);
        (1..width).for_each(|col| (0..col).for_each(|row| strip[(row, col)] = strip[(col, row)]));
        if rest.ncols() > 0 {
            let sources: [&[T]; SIDE] =
                std::array::from_fn(|col| &slice(strip.rb().col(col))[SIDE..]);
            for (at, column) in rest.col_iter_mut().enumerate() {
                slice_mut(column)[..SIDE].copy_from_slice(&sources.map(|source| source[at]));
            }
        }
    }
}

/// Overwrites the lower triangle with its Cholesky factor; false if not positive definite.
pub fn cholesky<T: Real>(matrix: MatMut<T>) -> bool {
    let scratch = cholesky_in_place_scratch::<T>(matrix.nrows(), Par::Seq, Default::default());
    let mut buffer = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut buffer);
    cholesky_in_place(matrix, Default::default(), Par::Seq, stack, Default::default()).is_ok()
}

/// Like [`cholesky`], but in parallel and with chances to cancel until `small_side` columns remain.
pub fn blocked_cholesky<T: Real>(
    mut matrix: MatMut<T>,
    small_side: usize,
    run: &Run,
) -> Result<bool> {
    while matrix.nrows() > small_side.max(PANEL) {
        let (mut corner, _, mut panel, mut rest) = matrix.split_at_mut(PANEL, PANEL);
        if !cholesky(corner.rb_mut()) {
            return Ok(false);
        }
        let (mut strips, mut unsolved) = (Vec::new(), panel.rb_mut());
        for rows in blocks(unsolved.nrows(), PANEL) {
            let strip;
            (strip, unsolved) = unsolved.split_at_row_mut(rows.len());
            strips.push(strip);
        }
        run.for_each(strips, |strip| {
            solve_lower_triangular_in_place(corner.rb(), strip.transpose_mut(), Par::Seq);
            Ok(())
        })?;
        multiply_lower(rest.rb_mut(), Accum::Add, panel.rb(), panel.rb().transpose(), -1.0, run)?;
        matrix = rest;
    }
    Ok(cholesky(matrix))
}

/// A lower triangular L with L Lᵀ a semi-definite matrix plus the least diagonal that hides its
/// rounding errors. `None` if single precision cannot explain how far it is from semi-definite.
pub fn padded_cholesky(matrix: Mat<f64>, run: &Run) -> Result<Option<Mat<f64>>> {
    let size = matrix.nrows();
    let largest = (0..size).map(|i| matrix[(i, i)].abs()).fold(1e-290, f64::max);
    let mut root = zeros(size, size, "a factorisation")?;
    let mut factor = |share: f64| {
        root.copy_from_triangular_lower(matrix.as_ref());
        (0..size).for_each(|i| root[(i, i)] += share * largest);
        blocked_cholesky(root.as_mut(), BRIEF_SIDE, run)
    };
    // Padding that only just suffices would leave L nearly singular, so more is taken.
    let mut is_done = factor(4.0 * f64::EPSILON * (size + 16) as f64)?;
    for share in [1e-10, 1e-7, 1e-6, 1e-5, 1e-4] {
        is_done = is_done || (factor(share)? && factor(3.0 * share)?);
    }
    (1..size).for_each(|col| root.col_as_slice_mut(col)[..col].fill(0.0));
    Ok(is_done.then_some(root))
}

/// The inverse of a lower triangular matrix.
pub fn invert_lower<T: Real>(lower: MatRef<T>, run: &Run) -> Result<Mat<T>> {
    let size = lower.nrows();
    let mut inverse = zeros(size, size, "a factorisation")?;
    for rows in blocks(size, BRIEF_SIDE) {
        let known = inverse.get_mut(..rows.end, ..rows.end);
        let (above, _, left, mut corner) = known.split_at_mut(rows.start, rows.start);
        invert_lower_triangular(corner.rb_mut(), lower.get(rows.clone(), rows.clone()), Par::Seq);
        if rows.start > 0 {
            let coupling = product(lower.get(rows.clone(), ..rows.start), above.rb(), run)?;
            multiply(left, Accum::Replace, corner.rb(), coupling.as_ref(), -1.0, run)?;
        }
    }
    Ok(inverse)
}

/// The inverse of a symmetric matrix given by its lower triangle, if it is positive definite.
pub fn invert_positive<T: Real>(mut matrix: Mat<T>, run: &Run) -> Result<Option<Mat<T>>> {
    if !blocked_cholesky(matrix.as_mut(), BRIEF_SIDE, run)? {
        return Ok(None);
    }
    run.check()?;
    let root = invert_lower(matrix.as_ref(), run)?;
    run.check()?;
    if root.nrows() <= BRIEF_SIDE {
        let (lower, upper) = (BlockStructure::TriangularLower, BlockStructure::TriangularUpper);
        let (out, one) = (matrix.as_mut(), T::narrow(1.0));
        let (a, b) = (root.transpose(), root.as_ref());
        triangular::matmul(out, lower, Accum::Replace, a, upper, b, lower, one, Par::Seq);
    } else {
        for rows in blocks(root.nrows(), PANEL) {
            let below = root.get(rows.start.., ..rows.end);
            let out = matrix.get_mut(rows.clone(), ..rows.end);
            multiply(out, Accum::Replace, below.get(.., rows).transpose(), below, 1.0, run)?;
        }
    }
    mirror_lower(matrix.as_mut());
    Ok(Some(matrix))
}

/// The eigenvalues of a symmetric matrix, rising, and its eigenvectors as columns.
pub fn symmetric_eigen(matrix: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let size = matrix.nrows();
    memory::ensure::<f64>(&[6, size, size], "an eigendecomposition")?;
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let wanted = ComputeEigenvectors::Yes;
    let scratch = self_adjoint_evd_scratch::<f64>(size, wanted, Par::Seq, Default::default());
    let mut buffer = MemBuffer::new(scratch);
    let (stack, basis) = (MemStack::new(&mut buffer), Some(vectors.as_mut()));
    self_adjoint_evd(matrix, values.as_mut(), basis, Par::Seq, stack, Default::default())
        .map_err(|_| Error::new(ErrorKind::Internal, "an eigendecomposition did not converge"))?;
    Ok((values.column_vector().iter().copied().collect(), vectors))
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
    fn split(self, limit: f64, min_side: usize, tiles: &mut Vec<Self>) {
        let Self { out, a, b, on_diagonal } = self;
        let (rows, cols) = out.rb().shape();
        let half = (rows.max(cols) / 2).next_multiple_of(8);
        if rows as f64 * cols as f64 * a.ncols() as f64 <= limit || half < min_side {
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
