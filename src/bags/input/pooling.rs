//! The weight w_g by which a linear pooling multiplies the sum over a bag.

use super::instances::Instances;
use super::source::Source;
use super::tiles::TILE;
use crate::bags::Pooling;
use crate::run::{Result, Run};

/// With a bounded basis, a bag's length is estimated from this many of its instances.
const LENGTH_SAMPLES: usize = 256;

impl Pooling {
    /// `total` is the sum of the kernel over all pairs of the bag's instances.
    pub(crate) fn weight(self, size: usize, total: f64) -> f64 {
        match self {
            Self::Sum => 1.0,
            Self::Normalized if total > 0.0 => 1.0 / total.sqrt(),
            Self::Normalized => 0.0,
            Self::Mean | Self::Softmax | Self::Auto => 1.0 / size as f64,
        }
    }
}

impl Source<'_> {
    /// Each bag's weight under each γ. Unless `is_exact`, the time is linear in the bag's size.
    pub fn pooling_weights(
        &self,
        pooling: Pooling,
        is_exact: bool,
        gammas: &[f64],
        run: &Run,
    ) -> Result<Vec<Vec<f64>>> {
        let size = |bag: usize| self.bags.span(bag).len();
        let are_units = self.kind.has_gamma() && self.bags.count() == self.bags.instance_count();
        if pooling != Pooling::Normalized || are_units {
            let of_bag = |bag| vec![pooling.weight(size(bag), 1.0); gammas.len()];
            return Ok((0..self.bags.count()).map(of_bag).collect());
        }
        let of_run = |members: std::ops::Range<usize>| {
            let bags = self.bags.subset(members.clone());
            let bags = if is_exact { bags } else { bags.thinned(LENGTH_SAMPLES) };
            let instances = Instances::new(&self.with_bags(bags), run)?;
            let of_bag = |(slot, bag)| {
                let span = instances.bags.span(slot);
                let (all, seen) = (size(bag) as f64, span.len() as f64);
                let weight = |&[total, diagonal]: &[f64; 2]| {
                    let others = (total - diagonal) * (all - 1.0) / (seen - 1.0).max(1.0);
                    pooling.weight(size(bag), (diagonal + others) * all / seen)
                };
                Ok(instances.kernel_sums(span, gammas, run)?.iter().map(weight).collect())
            };
            members.enumerate().map(of_bag).collect::<Result<Vec<Vec<f64>>>>()
        };
        Ok(run.map(self.bags.runs(TILE), of_run)?.into_iter().flatten().collect())
    }
}
