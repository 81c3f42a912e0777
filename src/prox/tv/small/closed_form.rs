//! The prox on short chains, without a branch.
//!
//! Given the flow from a node to the next, its level is a nest of minima and maxima over the runs of
//! nodes that end at it: each run's mean, with the edge before the run saturated one way or the
//! other. Saturating the next edge both ways so gives two bounds, between which the node takes the
//! next one's value. That takes L² steps for L nodes, and no division.

use super::MAX_CHAIN;
use super::lanes::Lanes;

/// One over the mass of each run of nodes, ordered by its last node and then by its first.
pub struct ShortChain {
    inverse_masses: Vec<Lanes>,
}

#[derive(Default)]
pub struct Scratch {
    /// The sum of mass · z over each run that ends at the current node.
    sums: [Lanes; MAX_CHAIN],
    highs: [Lanes; MAX_CHAIN],
}

impl ShortChain {
    pub fn new(masses: &[Lanes]) -> Self {
        let inverse_mass = |run: &[Lanes]| {
            Lanes::from_fn(|lane| 1.0 / run.iter().map(|mass| mass.0[lane]).sum::<f64>())
        };
        let runs = (0..masses.len()).flat_map(|last| (0..=last).map(move |first| first..=last));
        Self { inverse_masses: runs.map(|run| inverse_mass(&masses[run])).collect() }
    }

    /// Replaces mass · z by the levels. `capacities[k]` joins nodes k and k + 1.
    #[inline(always)]
    pub fn solve(
        &self,
        values: &mut [Lanes],
        capacities: &[Lanes],
        rounding: Lanes,
        Scratch { sums, highs }: &mut Scratch,
    ) {
        let count = values.len();
        for last in 0..count {
            let inverse_masses = &self.inverse_masses[last * (last + 1) / 2..][..=last];
            let outgoing = if last + 1 < count { capacities[last] } else { Lanes::default() };
            let own = values[last];
            sums[last] = Lanes::default();
            sums[0] = sums[0] + own;
            let (mut low, mut high) = (
                (sums[0] - outgoing) * inverse_masses[0],
                (sums[0] + outgoing) * inverse_masses[0],
            );
            for first in 1..=last {
                let (sum, inverse_mass, incoming) =
                    (sums[first] + own, inverse_masses[first], capacities[first - 1]);
                let (total, difference) = (outgoing + incoming, outgoing - incoming);
                sums[first] = sum;
                low = low.max((sum - total) * inverse_mass).min((sum - difference) * inverse_mass);
                high =
                    high.max((sum + difference) * inverse_mass).min((sum + total) * inverse_mass);
            }
            (values[last], highs[last]) = (low, high);
        }
        for node in (0..count - 1).rev() {
            let (next, low, high) = (values[node + 1], values[node], highs[node]);
            values[node] =
                (high + rounding).if_below(next, high, next.if_below(low - rounding, low, next));
        }
    }
}
