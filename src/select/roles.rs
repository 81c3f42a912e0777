//! The part that each sample plays: left out, already chosen, a candidate, or only a target.

use super::checks::{included_and_allowed, require_room, require_weights};
use super::{OutlierRule, SelectOptions, outliers};
use crate::run::{Error, Result, Run};
use crate::space::Samples;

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
        let (include, allowed) = included_and_allowed(&options.include, &options.exclude, count)?;
        if !allowed.contains(&true) {
            return Err(Error::option("option 'exclude' leaves no sample to pick"));
        }
        require_weights(options.weights.as_deref(), count)?;
        let mut given = options.weights.clone().unwrap_or_else(|| vec![1.0; count]);
        if options.reject_outliers {
            reject_outliers(options.outlier_rule, samples, &mut given, run)?;
        }
        let mut chosen = vec![false; count];
        include.iter().for_each(|&sample| chosen[sample] = true);
        let members: Vec<usize> = (0..count).filter(|&i| given[i] > 0.0 || chosen[i]).collect();
        let mean_weight = members.iter().map(|&i| given[i] / members.len() as f64).sum::<f64>();
        let weights = members.iter().map(|&i| (given[i] / mean_weight).max(MIN_WEIGHT)).collect();
        let included = include.iter().filter_map(|i| members.binary_search(i).ok()).collect();
        Ok(Self { count, members, weights, mean_weight, included, allowed })
    }

    /// The member that a sample is, if it takes part.
    pub fn member(&self, sample: usize) -> Option<usize> {
        self.members.binary_search(&sample).ok()
    }

    /// The members alone, out of all the samples.
    pub fn view<'a>(&'a self, samples: &Samples<'a>, run: &Run) -> Result<Samples<'a>> {
        match self.members.len() == self.count {
            true => Ok(samples.clone()),
            false => samples.subset(&self.members, run),
        }
    }

    /// The weights by sample, with 0 for one that takes no part.
    pub fn weights_by_sample(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.count];
        self.members.iter().zip(&self.weights).for_each(|(&sample, &w)| weights[sample] = w);
        weights
    }

    /// By member: whether it may be picked and is not already.
    pub fn candidates(&self) -> Vec<bool> {
        let mut open: Vec<bool> = self.members.iter().map(|&sample| self.allowed[sample]).collect();
        self.included.iter().for_each(|&member| open[member] = false);
        open
    }

    /// Fails unless exactly `k` samples can be picked.
    pub fn require_room_for(&self, k: usize) -> Result<()> {
        let allowed = self.allowed.iter().filter(|&&allowed| allowed).count();
        require_room(k, self.included.len(), allowed, self.count)
    }
}

/// Takes the weight from the outliers among the samples that have any.
fn reject_outliers(
    rule: OutlierRule,
    samples: &Samples,
    weights: &mut [f64],
    run: &Run,
) -> Result<()> {
    let present: Vec<usize> = (0..weights.len()).filter(|&i| weights[i] > 0.0).collect();
    let scores = outliers::scores_by(rule, &samples.subset(&present, run)?, run)?;
    for (&sample, _) in present.iter().zip(outliers::rejected(&scores)).filter(|(_, out)| *out) {
        weights[sample] = 0.0;
    }
    Ok(())
}
