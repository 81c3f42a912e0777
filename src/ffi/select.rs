//! Representatives and outlier scores.

use std::mem::MaybeUninit;

use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::options::{repsel_options, run_only, settings};
use super::pointers::{create, free, lend, output, required, store};
use super::report::repsel_report;
use super::status::repsel_status;
use crate::select::{Selection, outlier_scores, select};

/// The representatives that `repsel_select` found.
pub struct repsel_selection(Selection);

/// Picks the rows of `x` that span it, rare kinds included: exactly `*k` of them, or as many as
/// the data calls for if `k` is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_select(
    x: Option<&repsel_matrix>,
    k: Option<&usize>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_selection>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        select(view(x, "X")?, k.copied(), &options, &run).map(repsel_selection)
    })
}

/// The picked rows, best first.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_indices(
    selection: Option<&repsel_selection>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(selection, "selection")?.0.indices, values, count))
}

/// The score by which each pick was ranked.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_scores(
    selection: Option<&repsel_selection>,
    values: Option<&mut MaybeUninit<*const f64>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(selection, "selection")?.0.scores, values, count))
}

/// For each pick, the share of the variance that it and those before it rebuild.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_explained(
    selection: Option<&repsel_selection>,
    values: Option<&mut MaybeUninit<*const f64>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(selection, "selection")?.0.explained, values, count))
}

/// Each row's nearest pick, as a position in the indices.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_assignments(
    selection: Option<&repsel_selection>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(selection, "selection")?.0.assignments, values, count))
}

/// Every row that the optimum uses, best first.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_support(
    selection: Option<&repsel_selection>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(selection, "selection")?.0.support, values, count))
}

/// How the solve ended.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_report(
    selection: Option<&repsel_selection>,
    report: Option<&mut MaybeUninit<repsel_report>>,
) -> repsel_status {
    guard(|| {
        store(report, required(selection, "selection")?.0.report.into());
        Ok(())
    })
}

/// The problem that the report is about: its sparsity weight, and whether its graphs or its
/// kernel were approximated.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_problem(
    selection: Option<&repsel_selection>,
    lambda1: Option<&mut MaybeUninit<f64>>,
    approximate: Option<&mut MaybeUninit<bool>>,
) -> repsel_status {
    guard(|| {
        let selection = &required(selection, "selection")?.0;
        store(lambda1, selection.lambda1);
        store(approximate, selection.approximate);
        Ok(())
    })
}

/// Computes how much each sample of the support contributes to each row of `x`, which is the
/// matrix that was selected from. `out` receives one row for each sample of the support, and
/// `count` is their number times the rows of `x`. The only option is `threads`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_selection_coefficients(
    selection: Option<&repsel_selection>,
    x: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let selection = &required(selection, "selection")?.0;
        let (x, run) = (view(x, "X")?, run_only(options)?);
        let needed = selection.support.len().saturating_mul(selection.assignments.len());
        // SAFETY: the header's rule on arrays.
        selection.coefficients(x, unsafe { output(out, count, needed, "out") }?, &run)
    })
}

/// `repsel_outlier_scores` under the options of this selection. `x` is the matrix that was selected
/// from, and `count` is its number of rows. The only option is `threads`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_selection_outlier_scores(
    selection: Option<&repsel_selection>,
    x: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let selection = &required(selection, "selection")?.0;
        let (x, run) = (view(x, "X")?, run_only(options)?);
        // SAFETY: the header's rule on arrays.
        let out = unsafe { output(out, count, selection.assignments.len(), "out") }?;
        out.copy_from_slice(&selection.outlier_scores(x, &run)?);
        Ok(())
    })
}

/// Frees a selection.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_selection_free(selection: Option<Box<repsel_selection>>) {
    free(selection);
}

/// Scores how far each row of `x` lies outside the rest, in robust standard deviations: near 0 if
/// typical. The options are those of `repsel_select`, and `count` is the number of rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_outlier_scores(
    x: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let (x, (options, run)) = (view(x, "X")?, settings(options)?);
        // SAFETY: the header's rule on arrays.
        let out = unsafe { output(out, count, x.rows(), "out") }?;
        out.copy_from_slice(&outlier_scores(x, &options, &run)?);
        Ok(())
    })
}
