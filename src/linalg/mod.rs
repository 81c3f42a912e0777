//! Dense matrices, and their products and factorisations on faer.
//!
//! faer always runs on one thread here, on tiles that depend on the shapes alone. That gives the
//! same bits on any number of threads, and a chance to cancel between tiles.

mod factors;
mod products;
pub(crate) mod qp;
mod scatter;
pub mod simd;
pub(crate) mod spectrum;

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Range, Sub};

use faer::prelude::{Reborrow, ReborrowMut};
use faer::{ColMut, ColRef, Mat, MatMut, MatRef};

pub use self::factors::{
    blocked_cholesky, cholesky, invert_factored, invert_lower, invert_positive, padded_cholesky,
};
pub(crate) use self::factors::{damped_cholesky, orthonormal_basis, solve_factored, solve_lower};
pub use self::products::{
    lower_product, multiply, multiply_lower, multiply_tile, product, symmetric_product,
};
pub(crate) use self::scatter::scatter;
use self::simd::{dot, vectorized};
use crate::run::{Result, blocks, memory};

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
    convert_into(out.as_mut(), matrix);
    out
}

/// Like [`convert`], into a matrix of the same shape.
pub(crate) fn convert_into<T: Real, U: Real>(out: MatMut<T>, matrix: MatRef<U>) {
    for (out, column) in out.col_iter_mut().zip(matrix.col_iter()) {
        let pairs = slice_mut(out).iter_mut().zip(slice(column));
        vectorized(
            #[inline(always)]
            || pairs.for_each(|(out, &value)| *out = T::narrow(value.into())),
        );
    }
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

/// Cuts a matrix into strips of `height` rows, each with its range, for the threads to fill.
pub(crate) fn strips<T: Real>(
    matrix: MatMut<'_, T>,
    height: usize,
) -> impl Iterator<Item = (MatMut<'_, T>, Range<usize>)> {
    let (ranges, mut rest) = (blocks(matrix.nrows(), height), Some(matrix));
    ranges.map(move |rows| (take_rows(&mut rest, rows.len()), rows))
}

/// Splits the first rows off what is left of a matrix.
pub(crate) fn take_rows<'a, T>(rest: &mut Option<MatMut<'a, T>>, rows: usize) -> MatMut<'a, T> {
    let (first, others) = rest.take().expect("what is left is put back").split_at_row_mut(rows);
    *rest = Some(others);
    first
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
