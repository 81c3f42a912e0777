//! The flows and groups that one call leaves for the next.

use std::hint::black_box;

use super::merge::CutEdge;
use super::network::Network;
use super::preflow::{SharedF64, TreeArc, clip};
use crate::prox::tv::buffer_of;

/// Flows left by values this many times larger would cost digits, so they are not reused.
const MAX_SHRINKAGE: f64 = 64.0;
/// Outflows are summed afresh after this many calls, so that rounding cannot build up.
const MAX_AGE: usize = 32;

#[derive(Clone, Default)]
pub struct WarmFlows {
    /// The id of the network that it solves, or 0.
    network: u64,
    weight: f64,
    /// The largest |z| since the flows started from nothing.
    largest: f64,
    /// Calls since the outflows were summed.
    age: usize,
    pub(super) flows: Vec<SharedF64>,
    /// The net flow out of each node.
    pub(super) outflows: Vec<f64>,
    /// The groups' spanning trees, one after another.
    pub(super) forest: Vec<TreeArc>,
    pub(super) cut_edges: Vec<CutEdge>,
}

impl WarmFlows {
    pub fn forget(&mut self) {
        self.network = 0;
    }

    /// Whether it solves `network` with more than one level.
    pub fn is_split(&self, network: &Network) -> bool {
        self.belongs_to(network) && !self.cut_edges.is_empty()
    }

    fn belongs_to(&self, network: &Network) -> bool {
        self.network == network.id
    }

    /// Fits the flows to a new problem and returns true, or else empties them. Either way this is
    /// invalid until [`WarmFlows::finish`], so a cancelled call leaves nothing half done.
    pub(super) fn begin(&mut self, network: &Network, weight: f64, largest: f64) -> bool {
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
        black_box(self.flows.iter().step_by(8).map(SharedF64::get).sum::<f64>());
        self.largest = if kept { largest.max(inherited) } else { largest };
        self.weight = weight;
        kept
    }

    pub(super) fn finish(&mut self, network: &Network) {
        self.network = network.id;
        self.age += 1;
    }

    pub(super) fn sum_outflows(&mut self, network: &Network) {
        self.age = 0;
        self.outflows.clear();
        buffer_of(&mut self.outflows, network.members.len());
        for (edge, flow) in network.edges.iter().zip(&self.flows) {
            self.outflows[edge.from as usize] += flow.get();
            self.outflows[edge.to as usize] -= flow.get();
        }
    }

    fn empty(&mut self, network: &Network) {
        self.flows.clear();
        buffer_of(&mut self.flows, network.edges.len());
        self.forest.clear();
        let forest = buffer_of(&mut self.forest, network.members.len());
        (0..).zip(forest).for_each(|(node, branch)| *branch = TreeArc::root(node));
        self.cut_edges.clear();
    }

    /// Saturated edges stay exactly so, as cut edges must.
    fn rescale(&mut self, network: &Network, weight: f64) {
        let growth = weight / self.weight;
        for (edge, flow) in network.edges.iter().zip(&self.flows) {
            let (old, capacity) = (flow.get(), weight * edge.weight);
            let is_saturated = old.abs() >= self.weight * edge.weight;
            flow.set(if is_saturated {
                capacity.copysign(old)
            } else {
                clip(old * growth, capacity)
            });
        }
        self.sum_outflows(network);
    }
}
