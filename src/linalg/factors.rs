//! Factors and inverses of symmetric matrices.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, ColMut, Mat, MatMut, MatRef, Par};

use super::{Real, convert, mirror_lower, multiply, multiply_lower, product, strips, zeros};
use crate::run::{Result, Run, blocks};

/// Columns factored at a time. The rest of the work is shared among the threads.
const PANEL: usize = 192;
/// A matrix of this side is factored or inverted too soon for anyone to wait on cancelling it.
pub(super) const BRIEF_SIDE: usize = 1024;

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
        run.for_each(strips(panel.rb_mut(), PANEL), |(strip, _)| {
            solve_lower_triangular_in_place(corner.rb(), strip.transpose_mut(), Par::Seq);
            Ok(())
        })?;
        multiply_lower(rest.rb_mut(), Accum::Add, panel.rb(), panel.rb().transpose(), -1.0, run)?;
        matrix = rest;
    }
    Ok(cholesky(matrix))
}

/// The factor of a matrix after each diagonal entry has grown by `share` of itself, or of `floor`
/// times the largest if that is more.
fn factor_with_damping(
    mut matrix: Mat<f64>,
    share: f64,
    floor: f64,
    run: &Run,
) -> Result<Option<Mat<f64>>> {
    let least = floor * matrix.diagonal().column_vector().norm_max();
    for i in 0..matrix.nrows() {
        matrix[(i, i)] += share * matrix[(i, i)].max(least) + 1e-200;
    }
    Ok(blocked_cholesky(matrix.as_mut(), 2 * PANEL, run)?.then_some(matrix))
}

/// The factor of a Newton system, which may be singular, in the lower triangle. Its diagonal grows
/// by the share `damping`, or as much more as it takes; `None` if it is far from semi-definite.
///
/// `build` makes the lower triangle. It is seldom called twice, so no copy is kept.
pub(crate) fn damped_cholesky(
    build: impl Fn() -> Result<Mat<f64>>,
    damping: f64,
    run: &Run,
) -> Result<Option<Mat<f64>>> {
    for attempt in 0..8 {
        // Rounding can leave a zero on the diagonal just below 0.
        let floor = if attempt == 0 { 0.0 } else { 1e-6 };
        let factor = factor_with_damping(build()?, damping * 100f64.powi(attempt), floor, run)?;
        if factor.is_some() {
            return Ok(factor);
        }
    }
    Ok(None)
}

/// A lower triangular L with L Lᵀ a Gram matrix plus the least multiple of I that hides its rounding
/// errors. `None` if single precision cannot explain how far it is from semi-definite.
pub fn padded_cholesky(matrix: Mat<f64>, run: &Run) -> Result<Option<Mat<f64>>> {
    let size = matrix.nrows();
    let factor = |share: f64| {
        let mut lower = zeros(size, size, "a factorisation")?;
        lower.copy_from_triangular_lower(matrix.as_ref());
        factor_with_damping(lower, share, 1.0, run)
    };
    let mut found = factor(4.0 * f64::EPSILON * (size + 16) as f64)?;
    for share in [1e-10, 1e-7, 1e-6, 1e-5, 1e-4] {
        // Padding that only just suffices would leave L nearly singular, so more is taken.
        if found.is_none() && factor(share)?.is_some() {
            found = factor(3.0 * share)?;
        }
    }
    Ok(found.map(|mut lower| {
        (1..size).for_each(|col| lower.col_as_slice_mut(col)[..col].fill(0.0));
        lower
    }))
}

/// Replaces `values` by L⁻¹ · values.
pub(crate) fn solve_lower(factor: MatRef<f64>, values: &mut [f64]) {
    solve_lower_triangular_in_place(factor, ColMut::from_slice_mut(values).as_mat_mut(), Par::Seq);
}

/// Replaces `values` by (LLᵀ)⁻¹ · values.
pub(crate) fn solve_factored(factor: MatRef<f64>, values: &mut [f64]) {
    solve_lower(factor, values);
    let values = ColMut::from_slice_mut(values).as_mat_mut();
    solve_upper_triangular_in_place(factor.transpose(), values, Par::Seq);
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
    invert_factored(matrix, run).map(Some)
}

/// (LLᵀ)⁻¹, given L.
pub fn invert_factored<T: Real>(mut matrix: Mat<T>, run: &Run) -> Result<Mat<T>> {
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
    Ok(matrix)
}

/// As many orthonormal columns, whose span holds that of `columns`. They must not outnumber its rows.
pub(crate) fn orthonormal_basis<T: Real>(columns: MatRef<T>) -> Mat<T> {
    convert(convert::<f64, T>(columns).qr().compute_thin_Q().as_ref())
}
