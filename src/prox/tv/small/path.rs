//! The prox on short chains, without a branch.
//!
//! Let a node send a given flow to the next. Its level is that of the whole run up to it, clipped
//! in turn to the two levels that each later start of the run would give, with its edge full one
//! way or the other. The flows that fill the next edge so give the bounds between which the node
//! follows the next one. That takes L² steps for L nodes, and no division.

use super::MAX_CHAIN;
use super::lanes::Lanes;

/// One over the mass of each run of nodes, ordered by its last node and then by its first.
pub struct Path {
    shares: Vec<Lanes>,
}

#[derive(Default)]
pub struct Scratch {
    /// The load of each run that ends at the current node.
    sums: [Lanes; MAX_CHAIN],
    highs: [Lanes; MAX_CHAIN],
}

impl Path {
    pub fn new(masses: &[Lanes]) -> Self {
        let share = |run: &[Lanes]| {
            Lanes::from_fn(|lane| 1.0 / run.iter().map(|mass| mass.0[lane]).sum::<f64>())
        };
        let runs = (0..masses.len()).flat_map(|last| (0..=last).map(move |first| first..=last));
        Self { shares: runs.map(|run| share(&masses[run])).collect() }
    }

    /// Replaces loads, which are mass · z, by levels. `capacities[k]` joins nodes k and k + 1.
    #[inline(always)]
    pub fn solve(
        &self,
        values: &mut [Lanes],
        capacities: &[Lanes],
        noise: Lanes,
        Scratch { sums, highs }: &mut Scratch,
    ) {
        let count = values.len();
        for last in 0..count {
            let shares = &self.shares[last * (last + 1) / 2..][..=last];
            let onward = if last + 1 < count { capacities[last] } else { Lanes::default() };
            let load = values[last];
            sums[last] = Lanes::default();
            sums[0] = sums[0] + load;
            let (mut low, mut high) =
                ((sums[0] - onward) * shares[0], (sums[0] + onward) * shares[0]);
            for first in 1..=last {
                let (sum, share, inward) =
                    (sums[first] + load, shares[first], capacities[first - 1]);
                let (both, spare) = (onward + inward, onward - inward);
                sums[first] = sum;
                low = low.max((sum - both) * share).min((sum - spare) * share);
                high = high.max((sum + spare) * share).min((sum + both) * share);
            }
            (values[last], highs[last]) = (low, high);
        }
        for node in (0..count - 1).rev() {
            let (next, low, high) = (values[node + 1], values[node], highs[node]);
            values[node] =
                (high + noise).if_below(next, high, next.if_below(low - noise, low, next));
        }
    }
}
