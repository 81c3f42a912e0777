//! Summaries of a part of the data, for picking from more rows than one machine holds.

use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::options::{repsel_options, settings};
use super::pointers::{optional_array, output};
use super::status::repsel_status;
use crate::select::summary::{for_prototypes, for_select};

/// Gives each row of `x`, which is this `share` of a larger collection, a new weight that is zero
/// for most. From the weighted rows of all the parts, `repsel_select` picks `k` nearly as well as
/// from the whole. The options are those of `repsel_select`, and `count` is the number of rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_select_summary(
    x: Option<&repsel_matrix>,
    k: usize,
    share: f64,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let (x, (options, run)) = (view(x, "X")?, settings(options)?);
        // SAFETY: the header's rule on arrays.
        let out = unsafe { output(out, count, x.rows(), "out") }?;
        out.copy_from_slice(&for_select(x, k, share, &options, &run)?);
        Ok(())
    })
}

/// Like `repsel_select_summary`, with the labels and the options of `repsel_prototypes_new`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_prototypes_summary(
    x: Option<&repsel_matrix>,
    k: usize,
    labels: *const usize,
    label_count: usize,
    share: f64,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let (x, (options, run)) = (view(x, "X")?, settings(options)?);
        // SAFETY: the header's rule on arrays.
        let labels = unsafe { optional_array(labels, label_count, "labels") }?;
        // SAFETY: the same.
        let out = unsafe { output(out, count, x.rows(), "out") }?;
        out.copy_from_slice(&for_prototypes(x, k, labels, share, &options, &run)?);
        Ok(())
    })
}
