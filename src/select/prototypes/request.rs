//! What is asked of the picks, for all the samples or for some of them.

use super::problem::Problem;
use super::{PrototypeOptions, search};
use crate::run::{Result, Run};
use crate::select::copies::fill_with_copies;
use crate::space::Samples;

/// The checked arguments. Lists are by sample.
pub(super) struct Request {
    /// From the number included to the number allowed.
    pub k: usize,
    pub labels: Option<Vec<usize>>,
    pub weights: Option<Vec<f64>>,
    pub included: Vec<usize>,
    pub allowed: Vec<bool>,
}

#[derive(Default)]
pub(super) struct Picks {
    pub distinct: Vec<usize>,
    /// Copies of those, which make up the number once every distinct sample is picked.
    pub copies: Vec<usize>,
    pub approximate: bool,
}

impl Request {
    pub fn pick(&self, samples: &Samples, options: &PrototypeOptions, run: &Run) -> Result<Picks> {
        let (mut distinct, mut approximate) = (self.included.clone(), false);
        if distinct.len() < self.k {
            let problem = Problem::new(samples, self, options.neighbor_graph, run)?;
            (distinct, approximate) = search::choose(&problem, self.k, options.search, run)?;
        }
        let count = distinct.len();
        fill_with_copies(&self.allowed, &mut distinct, self.k);
        Ok(Picks { copies: distinct.split_off(count), distinct, approximate })
    }

    /// Picks `k` of `members`, which must be rising, as if there were no other samples.
    pub fn pick_among(
        &self,
        (members, k): (&[usize], usize),
        samples: &Samples,
        options: &PrototypeOptions,
        run: &Run,
    ) -> Result<Picks> {
        fn of<T: Copy>(members: &[usize], values: &[T]) -> Vec<T> {
            members.iter().map(|&member| values[member]).collect()
        }
        let weights = self.weights.as_deref().map(|weights| of(members, weights));
        let request = Self {
            k,
            labels: self.labels.as_deref().map(|labels| of(members, labels)),
            weights: weights.filter(|weights| weights.iter().any(|&weight| weight > 0.0)),
            included: self.included.iter().filter_map(|i| members.binary_search(i).ok()).collect(),
            allowed: of(members, &self.allowed),
        };
        let picks = request.pick(&samples.subset(members, run)?.centered(), options, run)?;
        let (distinct, copies) = (of(&picks.distinct, members), of(&picks.copies, members));
        Ok(Picks { distinct, copies, ..picks })
    }
}
