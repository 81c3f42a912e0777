//! A component's spanning tree, and the test of whether it fuses whole.

mod heaps;

pub(super) use heaps::TreeSolver;

use super::flow::Network;
use super::{Masses, check_at};
use crate::run::{Result, Run};

/// One place for each node, parents first.
pub struct Tree {
    nodes: Vec<u32>,
    parents: Vec<u32>,
    /// The weight of the edge to the parent, 0 at the root.
    weights: Vec<f64>,
    /// Empty if all are 1.
    masses: Vec<f64>,
    total_mass: f64,
}

impl Tree {
    /// A breadth-first tree from a node of greatest degree, which spreads the flows most widely.
    pub fn span(network: &Network, run: &Run) -> Result<Self> {
        let count = network.members.len();
        let root = (0..count as u32).max_by_key(|&node| network.arcs(node).len()).unwrap_or(0);
        let (mut nodes, mut parents, mut weights) = (vec![root], vec![0], vec![0.0]);
        let mut seen = vec![false; count];
        seen[root as usize] = true;
        for place in 0..count {
            check_at(place, run)?;
            for arc in network.arcs(nodes[place]) {
                if !std::mem::replace(&mut seen[arc.head as usize], true) {
                    nodes.push(arc.head);
                    parents.push(place as u32);
                    weights.push(arc.weight.abs());
                }
            }
        }
        let (masses, total_mass) = Masses(&network.masses).gather(nodes.iter().copied());
        nodes.iter_mut().for_each(|node| *node = network.members[*node as usize]);
        Ok(Self { nodes, parents, weights, masses, total_mass })
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn depth(&self) -> usize {
        let parent = |&place: &usize| (place > 0).then(|| self.parents[place] as usize);
        std::iter::successors(Some(self.size() - 1), parent).count() - 1
    }

    /// Sets every value to the mean, if the tree's edges alone can carry the flows for that.
    pub fn fuse(&self, values: &mut [f64], weight: f64, flows: &mut [f64]) -> bool {
        // Measuring from one of the values leaves equal values exactly as they are.
        let (origin, masses) = (values[self.nodes[0] as usize], Masses(&self.masses));
        let mut total = 0.0;
        for (place, &node) in self.nodes.iter().enumerate() {
            flows[place] = masses.of(place) * (values[node as usize] - origin);
            total += flows[place];
        }
        let shift = total / self.total_mass;
        for place in (1..self.size()).rev() {
            let flow = flows[place] - masses.of(place) * shift;
            if flow.abs() > weight * self.weights[place] {
                return false;
            }
            flows[self.parents[place] as usize] += flow;
        }
        self.nodes.iter().for_each(|&node| values[node as usize] = origin + shift);
        true
    }
}
