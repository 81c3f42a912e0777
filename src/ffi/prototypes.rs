//! Prototypes: the k typical samples.

use std::mem::MaybeUninit;

use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::options::{repsel_options, settings};
use super::pointers::{create, free, lend, optional_array, required, store};
use super::status::repsel_status;
use crate::select::prototypes::{Prototypes, UNLABELED, prototypes};

/// The typical samples, and which of them stands for each sample.
pub struct repsel_prototypes {
    found: Prototypes,
}

/// The label of a row that has none. It is PTRDIFF_MAX, so that -1 can be a class.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_unlabeled() -> usize {
    UNLABELED
}

/// Picks exactly `k` typical rows of `x`. `labels` is NULL with a `label_count` of 0, or holds any
/// one number for each row's class; every class then gets a pick, if `k` allows. With `per_class`,
/// `k` may be 0. The other options are `metric`, `standardize`, `weights`, `include`, `exclude`,
/// `like`, `neighbor_graph` and `search`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_prototypes_new(
    x: Option<&repsel_matrix>,
    k: usize,
    labels: *const usize,
    label_count: usize,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_prototypes>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        // SAFETY: the header's rule on arrays.
        let labels = unsafe { optional_array(labels, label_count, "labels") }?;
        Ok(repsel_prototypes { found: prototypes(view(x, "X")?, k, labels, &options, &run)? })
    })
}

/// Lends the picks: those included, then the rest by falling weight.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_indices(
    prototypes: Option<&repsel_prototypes>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(prototypes, "prototypes")?.found.indices, values, count))
}

/// Lends each sample's nearest pick, as a position among the indices.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_assignments(
    prototypes: Option<&repsel_prototypes>,
    values: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(prototypes, "prototypes")?.found.assignments, values, count))
}

/// Lends the total weight, or the number, of the samples assigned to each pick.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_weights(
    prototypes: Option<&repsel_prototypes>,
    values: Option<&mut MaybeUninit<*const f64>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(prototypes, "prototypes")?.found.weights, values, count))
}

/// Lends what `standardize` subtracted from each feature; nothing if it was off. With the
/// deviations, it is the option by which `repsel_assign` treats new rows alike.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_means(
    prototypes: Option<&repsel_prototypes>,
    values: Option<&mut MaybeUninit<*const f64>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(prototypes, "prototypes")?.found.moments.means, values, count))
}

/// Lends what `standardize` divided each feature by; nothing if it was off.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_deviations(
    prototypes: Option<&repsel_prototypes>,
    values: Option<&mut MaybeUninit<*const f64>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| lend(&required(prototypes, "prototypes")?.found.moments.deviations, values, count))
}

/// The weighted sum of the distances from the samples to their nearest picks.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_cost(
    prototypes: Option<&repsel_prototypes>,
    cost: Option<&mut MaybeUninit<f64>>,
) -> repsel_status {
    guard(|| {
        store(cost, required(prototypes, "prototypes")?.found.cost);
        Ok(())
    })
}

/// Whether only some samples were tried as picks. Set `search` to "exact" to try them all.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_approximate(
    prototypes: Option<&repsel_prototypes>,
    approximate: Option<&mut MaybeUninit<bool>>,
) -> repsel_status {
    guard(|| {
        store(approximate, required(prototypes, "prototypes")?.found.approximate);
        Ok(())
    })
}

/// Frees prototypes.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_prototypes_free(prototypes: Option<Box<repsel_prototypes>>) {
    free(prototypes);
}
