//! The flows and groups that one call leaves for the next.

use std::hint::black_box;

use super::merge::Border;
use super::network::Network;
use super::state::{Link, Real, limit};

/// Flows left by values this many times larger would cost digits, so they are not reused.
const MAX_SHRINKAGE: f64 = 64.0;
/// Outflows are summed afresh after this many calls, so that rounding cannot build up.
const MAX_AGE: usize = 32;

#[derive(Clone, Default)]
pub struct Solution {
    /// The identity of the network that it solves, or 0.
    network: u64,
    weight: f64,
    /// The largest |z| since the flows started from nothing.
    largest: f64,
    /// Calls since the outflows were summed.
    age: usize,
    pub(super) flows: Vec<Real>,
    /// The net flow out of each node.
    pub(super) outflows: Vec<f64>,
    /// The groups' spanning trees, one after another.
    pub(super) links: Vec<Link>,
    pub(super) borders: Vec<Border>,
}

impl Solution {
    pub fn forget(&mut self) {
        self.network = 0;
    }

    /// Whether it solves `network` with more than one level.
    pub fn is_split(&self, network: &Network) -> bool {
        self.belongs_to(network) && !self.borders.is_empty()
    }

    fn belongs_to(&self, network: &Network) -> bool {
        self.network == network.identity
    }

    /// Fits the flows to a new problem and returns true, or else empties them. Either way this is
    /// no solution until [`Solution::finish`], so a cancelled call leaves nothing half done.
    pub(super) fn start(&mut self, network: &Network, weight: f64, largest: f64) -> bool {
        let inherited = self.largest * (weight / self.weight);
        let kept = self.belongs_to(network) && inherited <= MAX_SHRINKAGE * largest;
        self.forget();
        if !kept {
            self.empty(network);
        } else if weight != self.weight {
            self.rescale(network, weight);
        } else if self.age >= MAX_AGE {
            self.sum_outflows(network);
        }
        // Trees read the flows out of order. Fetching them in order first is far quicker.
        black_box(self.flows.iter().step_by(8).map(Real::get).sum::<f64>());
        self.largest = if kept { largest.max(inherited) } else { largest };
        self.weight = weight;
        kept
    }

    pub(super) fn finish(&mut self, network: &Network) {
        self.network = network.identity;
        self.age += 1;
    }

    pub(super) fn sum_outflows(&mut self, network: &Network) {
        self.age = 0;
        self.outflows.clear();
        self.outflows.resize(network.members.len(), 0.0);
        for (edge, flow) in network.edges.iter().zip(&self.flows) {
            self.outflows[edge.from as usize] += flow.get();
            self.outflows[edge.to as usize] -= flow.get();
        }
    }

    fn empty(&mut self, network: &Network) {
        self.flows.clear();
        self.flows.resize_with(network.edges.len(), Real::default);
        self.links.clear();
        self.links.extend((0..network.members.len() as u32).map(Link::root));
        self.borders.clear();
    }

    /// Full edges stay exactly full, as borders must.
    fn rescale(&mut self, network: &Network, weight: f64) {
        let growth = weight / self.weight;
        for (edge, flow) in network.edges.iter().zip(&self.flows) {
            let (old, capacity) = (flow.get(), weight * edge.weight);
            let full = old.abs() >= self.weight * edge.weight;
            flow.set(if full { capacity.copysign(old) } else { limit(old * growth, capacity) });
        }
        self.sum_outflows(network);
    }
}
