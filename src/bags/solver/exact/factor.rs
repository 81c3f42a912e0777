//! Cholesky factors of the Newton systems, and solves with them.

use faer::Mat;

use crate::linalg::blocked_cholesky;
use crate::linalg::simd::{add_scaled, dot};
use crate::run::{Error, Result, Run};

/// The share of its diagonal that is first added to a matrix, which copies can make singular.
const DAMPING: f64 = 1e-12;
/// A larger system is worth sharing among the threads.
const SMALL_SIDE: usize = 384;

/// The factor of a positive semi-definite matrix, with as little damping as it takes.
///
/// `build` makes its lower triangle. It is seldom called twice, so no copy is kept.
pub(crate) fn damped_cholesky(build: impl Fn() -> Result<Mat<f64>>, run: &Run) -> Result<Mat<f64>> {
    for attempt in 0..8 {
        let (damping, mut factor) = (DAMPING * 100f64.powi(attempt), build()?);
        let largest = factor.diagonal().column_vector().norm_max();
        // Rounding can leave a zero on the diagonal just below 0.
        let least = if attempt == 0 { 0.0 } else { 1e-6 * largest };
        (0..factor.nrows())
            .for_each(|i| factor[(i, i)] += damping * factor[(i, i)].max(least) + 1e-200);
        if blocked_cholesky(factor.as_mut(), SMALL_SIDE, run)? {
            return Ok(factor);
        }
    }
    Err(Error::input("the kernel is not positive semi-definite"))
}

/// Replaces `values` by L⁻¹ · values.
pub(crate) fn forward(factor: &Mat<f64>, values: &mut [f64]) {
    for i in 0..values.len() {
        let column = factor.col_as_slice(i);
        values[i] /= column[i];
        let (done, rest) = values.split_at_mut(i + 1);
        add_scaled(rest, -done[i], &column[i + 1..]);
    }
}

/// Replaces `values` by (LLᵀ)⁻¹ · values.
pub(crate) fn solve(factor: &Mat<f64>, values: &mut [f64]) {
    forward(factor, values);
    for i in (0..values.len()).rev() {
        let column = factor.col_as_slice(i);
        values[i] = (values[i] - dot(&column[i + 1..], &values[i + 1..])) / column[i];
    }
}
