//! A component's spanning tree, and the test of whether it fuses whole.

mod heaps;

pub(super) use heaps::TreeSolver;

use super::Masses;
use super::flow::Network;
use crate::graph::Forest;
use crate::run::{Result, Run};

/// A [`Forest`] of one tree, with its nodes numbered as in the whole graph.
pub struct Tree {
    nodes: Vec<u32>,
    parents: Vec<u32>,
    weights: Vec<f64>,
    /// Empty if all are 1.
    masses: Vec<f64>,
    total_mass: f64,
}

impl Tree {
    /// A breadth-first tree from a node of greatest degree, which spreads the flows most widely.
    pub fn spanning(network: &Network, run: &Run) -> Result<Self> {
        let root = (0..network.members.len() as u32).max_by_key(|&node| network.arcs(node).len());
        let Forest { mut nodes, parents, weights } = network.adjacency.forest(root, run)?;
        let (masses, total_mass) = Masses(&network.masses).gather(nodes.iter().copied());
        nodes.iter_mut().for_each(|node| *node = network.members[*node as usize]);
        Ok(Self { nodes, parents, weights, masses, total_mass })
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn depth(&self) -> usize {
        let parent = |&position: &usize| (position > 0).then(|| self.parents[position] as usize);
        std::iter::successors(Some(self.size() - 1), parent).count() - 1
    }

    /// UnionFind every value to the mean, if the tree's edges alone can carry the flows for that.
    pub fn fuse(&self, values: &mut [f64], weight: f64, flows: &mut [f64]) -> bool {
        // Measuring from one of the values leaves equal values exactly as they are.
        let (origin, masses) = (values[self.nodes[0] as usize], Masses(&self.masses));
        let mut total = 0.0;
        for (position, &node) in self.nodes.iter().enumerate() {
            flows[position] = masses.of(position) * (values[node as usize] - origin);
            total += flows[position];
        }
        let shift = total / self.total_mass;
        for position in (1..self.size()).rev() {
            let flow = flows[position] - masses.of(position) * shift;
            if flow.abs() > weight * self.weights[position] {
                return false;
            }
            flows[self.parents[position] as usize] += flow;
        }
        self.nodes.iter().for_each(|&node| values[node as usize] = origin + shift);
        true
    }
}
