//! A set number of picks from each class.

use std::collections::BTreeMap;

use super::UNLABELED;
use super::request::Request;
use crate::run::{Error, Result};

/// A class's samples, rising, and how many of them to pick.
pub(super) struct Quota {
    pub members: Vec<usize>,
    pub picks: usize,
    /// How many of those the caller included.
    pub included: usize,
}

/// Each class's quota, by rising label. A class with too few allowed samples gives them all.
pub(super) fn quotas(per_class: &[f64], request: &Request) -> Result<Vec<Quota>> {
    let Request { k, labels, included, allowed, .. } = request;
    let labels = labels.as_ref().ok_or_else(|| Error::option("option 'per_class' needs labels"))?;
    // As signed numbers, the labels −1 and 1 keep their order.
    let mut classes = BTreeMap::<isize, Vec<usize>>::new();
    for (sample, &label) in labels.iter().enumerate().filter(|entry| *entry.1 != UNLABELED) {
        classes.entry(label as isize).or_default().push(sample);
    }
    if per_class.len() != 1 && per_class.len() != classes.len() {
        let (given, classes) = (per_class.len(), classes.len());
        let text =
            format!("option 'per_class' has {given} entries, but there are {classes} classes");
        return Err(Error::option(text));
    }
    if let Some(&sample) = included.iter().find(|&&sample| labels[sample] == UNLABELED) {
        let text = "sample # is included, but has no label to count towards 'per_class'";
        return Err(Error::option(text).at(&[sample]));
    }
    let quota = |(members, &wanted): (Vec<usize>, &f64)| {
        let fixed = included.iter().filter(|sample| members.binary_search(sample).is_ok()).count();
        let most = members.iter().filter(|&&sample| allowed[sample]).count();
        Quota { picks: (wanted as usize).clamp(fixed, most), included: fixed, members }
    };
    let quotas: Vec<Quota> =
        classes.into_values().zip(per_class.iter().cycle()).map(quota).collect();
    match quotas.iter().map(|quota| quota.picks).sum() {
        0 => Err(Error::option("option 'per_class' leaves no sample to pick")),
        total if *k == 0 || *k == total => Ok(quotas),
        total => {
            Err(Error::input(format!("k is {k}, but 'per_class' comes to {total}; leave k out")))
        }
    }
}
