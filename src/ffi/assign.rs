//! The nearest of some given rows.

use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::options::{repsel_options, settings};
use super::pointers::output;
use super::status::repsel_status;
use crate::select::assign;

/// Finds the nearest row of `picks` to each row of `x`, and the distance to it. Ties go to the
/// earlier one. `count` is the number of rows of `x`. The options are `metric`, `standardize`,
/// `means` and `deviations`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_assign(
    x: Option<&repsel_matrix>,
    picks: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    assignments: *mut usize,
    distances: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let (x, picks, (options, run)) = (view(x, "X")?, view(picks, "picks")?, settings(options)?);
        // SAFETY: the header's rule on arrays.
        let (assignments, distances) = unsafe {
            (
                output(assignments, count, x.rows(), "assignments")?,
                output(distances, count, x.rows(), "distances")?,
            )
        };
        let found = assign(x, picks, &options, &run)?;
        assignments.copy_from_slice(&found.assignments);
        distances.copy_from_slice(&found.distances);
        Ok(())
    })
}
