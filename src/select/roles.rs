//! The part that each sample plays: left out, already chosen, a candidate, or only a target.

use super::{SelectOptions, outliers};
use crate::data::Samples;
use crate::run::{Error, Result, Run};

/// Keeps a sample of negligible weight from dividing by zero. The mean weight is 1.
const MIN_WEIGHT: f64 = 1e-12;

/// The samples that take part, called members, and what may be done with each.
#[derive(Clone, Debug)]
pub(super) struct Roles {
    /// The number of samples, members or not.
    pub count: usize,
    /// The sample that each member is, rising.
    pub members: Vec<usize>,
    /// By member, scaled to a mean of 1.
    pub weights: Vec<f64>,
    /// The mean of the caller's weights.
    pub mean_weight: f64,
    /// The members that the caller included, in the caller's order.
    pub included: Vec<usize>,
    /// By sample: whether the caller lets it be picked.
    pub allowed: Vec<bool>,
}

impl Roles {
    pub fn new(samples: &Samples, options: &SelectOptions, run: &Run) -> Result<Self> {
        let count = samples.count();
        let allowed: Vec<bool> =
            mask(&options.exclude, count, "exclude")?.iter().map(|x| !x).collect();
        let chosen = mask(&options.include, count, "include")?;
        if let Some(&both) = options.include.iter().find(|&&sample| !allowed[sample]) {
            return Err(Error::option("sample # is in both 'include' and 'exclude'").at(&[both]));
        }
        if !allowed.contains(&true) {
            return Err(Error::option("option 'exclude' leaves no sample to pick"));
        }
        let mut given = given_weights(options, count)?;
        if options.reject_outliers {
            reject_outliers(samples, &mut given, run)?;
        }
        let members: Vec<usize> = (0..count).filter(|&i| given[i] > 0.0 || chosen[i]).collect();
        let mean_weight = members.iter().map(|&i| given[i] / members.len() as f64).sum::<f64>();
        let weights = members.iter().map(|&i| (given[i] / mean_weight).max(MIN_WEIGHT)).collect();
        let mut roles =
            Self { count, members, weights, mean_weight, included: Vec::new(), allowed };
        let mut unseen = chosen;
        let distinct = options.include.iter().filter(|&&i| std::mem::take(&mut unseen[i]));
        roles.included = distinct.filter_map(|&sample| roles.member(sample)).collect();
        Ok(roles)
    }

    /// The member that a sample is, if it takes part.
    pub fn member(&self, sample: usize) -> Option<usize> {
        self.members.binary_search(&sample).ok()
    }

    /// The members alone, out of all the samples.
    pub fn view<'a>(&'a self, samples: &Samples<'a>, run: &Run) -> Result<Samples<'a>> {
        match self.members.len() == self.count {
            true => Ok(samples.clone()),
            false => Samples::new(samples.matrix().with_rows(&self.members), "X", run),
        }
    }

    /// By member: whether it may be picked and is not already.
    pub fn candidates(&self) -> Vec<bool> {
        let mut open: Vec<bool> = self.members.iter().map(|&sample| self.allowed[sample]).collect();
        self.included.iter().for_each(|&member| open[member] = false);
        open
    }

    /// Fails unless exactly `k` samples can be picked.
    pub fn require_room_for(&self, k: usize) -> Result<()> {
        let (least, most) =
            (self.included.len().max(1), self.allowed.iter().filter(|&&x| x).count());
        if (least..=most).contains(&k) {
            return Ok(());
        }
        let low = if least > 1 { ", the number included," } else { "" };
        let high = if most < self.count { " not excluded" } else { "" };
        Err(Error::input(format!(
            "k is {k}; it must be from {least}{low} to {most}, the number of samples{high}"
        )))
    }
}

fn mask(indices: &[usize], count: usize, option: &str) -> Result<Vec<bool>> {
    let mut mask = vec![false; count];
    for &index in indices {
        let text = || format!("option '{option}' has the index #, but X has {count} rows");
        *mask.get_mut(index).ok_or_else(|| Error::option(text()).at(&[index]))? = true;
    }
    Ok(mask)
}

fn given_weights(options: &SelectOptions, count: usize) -> Result<Vec<f64>> {
    match &options.weights {
        None => Ok(vec![1.0; count]),
        Some(weights) if weights.len() != count => Err(Error::option(format!(
            "option 'weights' has {} entries, but X has {count} rows",
            weights.len()
        ))),
        Some(weights) if !weights.iter().any(|&weight| weight >= 1e-300) => {
            Err(Error::option("option 'weights' is all zeros"))
        }
        Some(weights) => Ok(weights.clone()),
    }
}

/// Takes the weight from the outliers among the samples that have any.
fn reject_outliers(samples: &Samples, weights: &mut [f64], run: &Run) -> Result<()> {
    let present: Vec<usize> = (0..weights.len()).filter(|&i| weights[i] > 0.0).collect();
    let scores =
        outliers::scores(&Samples::new(samples.matrix().with_rows(&present), "X", run)?, run)?;
    for (&sample, _) in present.iter().zip(outliers::rejected(&scores)).filter(|(_, out)| *out) {
        weights[sample] = 0.0;
    }
    Ok(())
}
