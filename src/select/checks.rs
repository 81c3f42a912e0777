//! The checks of the arguments that `select` and `prototypes` share. X has `count` rows.

use crate::run::{Error, Result};

/// Fails unless there is a weight for each sample, and one that is not zero.
pub(super) fn require_weights(weights: Option<&[f64]>, count: usize) -> Result<()> {
    match weights {
        Some(weights) if weights.len() != count => Err(Error::option(format!(
            "option 'weights' has {} entries, but X has {count} rows",
            weights.len()
        ))),
        Some(weights) if !weights.iter().any(|&weight| weight >= 1e-300) => {
            Err(Error::option("option 'weights' is all zeros"))
        }
        _ => Ok(()),
    }
}

/// The included samples, once each in the caller's order, and by sample whether it may be picked.
pub(super) fn included_and_allowed(
    include: &[usize],
    exclude: &[usize],
    count: usize,
) -> Result<(Vec<usize>, Vec<bool>)> {
    let (included, _) = listed(include, count, "include")?;
    let (_, is_excluded) = listed(exclude, count, "exclude")?;
    if let Some(&both) = included.iter().find(|&&sample| is_excluded[sample]) {
        return Err(Error::option("sample # is in both 'include' and 'exclude'").at(&[both]));
    }
    Ok((included, is_excluded.iter().map(|is_excluded| !is_excluded).collect()))
}

/// The samples that an option lists: once each in the caller's order, and as a flag by sample.
pub(super) fn listed(
    indices: &[usize],
    count: usize,
    option: &str,
) -> Result<(Vec<usize>, Vec<bool>)> {
    let (mut distinct, mut flags) = (Vec::new(), vec![false; count]);
    for &index in indices {
        let text = || format!("option '{option}' has the index #, but X has {count} rows");
        let flag = flags.get_mut(index).ok_or_else(|| Error::option(text()).at(&[index]))?;
        if !std::mem::replace(flag, true) {
            distinct.push(index);
        }
    }
    Ok((distinct, flags))
}

/// Fails unless exactly `k` samples can be picked, given how many are included and allowed.
pub(super) fn require_room(k: usize, included: usize, allowed: usize, count: usize) -> Result<()> {
    let least = included.max(1);
    if (least..=allowed).contains(&k) {
        return Ok(());
    }
    let low = if least > 1 { ", the number included," } else { "" };
    let high = if allowed < count { " not excluded" } else { "" };
    Err(Error::input(format!(
        "k is {k}; it must be from {least}{low} to {allowed}, the number of samples{high}"
    )))
}
