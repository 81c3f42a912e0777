//! Samples that are copies of another.

use std::mem::MaybeUninit;

use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::options::{repsel_options, settings};
use super::pointers::{create, free, lend, required, store};
use super::status::repsel_status;
use crate::select::{Deduplication, deduplicate};

/// The rows to keep, and what each of the others is a copy of.
pub struct repsel_deduplication {
    found: Deduplication,
}

/// Keeps each row of `x` unless an earlier kept row, or a row of `reference`, is within `radius`.
/// A radius of 0 finds exact copies, and `reference` may be NULL. The options are `metric`,
/// `standardize`, `weights` and `search`.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_deduplicate(
    x: Option<&repsel_matrix>,
    radius: f64,
    reference: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_deduplication>>,
) -> repsel_status {
    create(out, || {
        let (x, (options, run)) = (view(x, "X")?, settings(options)?);
        let reference = reference.map(|rows| view(Some(rows), "reference")).transpose()?;
        Ok(repsel_deduplication { found: deduplicate(x, radius, reference, &options, &run)? })
    })
}

/// Lends the rows to keep, rising.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_deduplication_indices(
    deduplication: Option<&repsel_deduplication>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(deduplication, "deduplication")?.found.indices, values, count))
}

/// Lends each row's keeper, as a position among the indices, or SIZE_MAX if the row has a match.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_deduplication_assignments(
    deduplication: Option<&repsel_deduplication>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(deduplication, "deduplication")?.found.assignments, values, count))
}

/// Lends each row's match: the first row of the reference within the radius, or SIZE_MAX. Without
/// a reference there are none.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_deduplication_matches(
    deduplication: Option<&repsel_deduplication>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(deduplication, "deduplication")?.found.matches, values, count))
}

/// Whether some copies may have been missed. Set `search` to "exact" to compare every pair.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_deduplication_approximate(
    deduplication: Option<&repsel_deduplication>,
    approximate: Option<&mut MaybeUninit<bool>>,
) -> repsel_status {
    guard(|| {
        store(approximate, required(deduplication, "deduplication")?.found.approximate);
        Ok(())
    })
}

/// Frees a deduplication.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_deduplication_free(deduplication: Option<Box<repsel_deduplication>>) {
    free(deduplication);
}
