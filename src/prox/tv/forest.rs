//! Spanning trees of the components, stored flat, and the test of whether one fuses whole.

use std::ops::Range;

use super::Masses;
use super::flow::Network;

/// One place for each node that has an edge. A tree's places are consecutive, parents first.
#[derive(Default)]
pub(super) struct Forest {
    pub(super) nodes: Vec<u32>,
    /// The parent's place, counted from the root's.
    pub(super) parents: Vec<u32>,
    /// The weight of the edge to the parent, 0 at a root.
    pub(super) weights: Vec<f64>,
    pub(super) masses: Vec<f64>,
}

impl Forest {
    pub(super) fn push(&mut self, node: u32, parent: u32, weight: f64) {
        self.nodes.push(node);
        self.parents.push(parent);
        self.weights.push(weight);
    }

    /// Adds a breadth-first tree of `network`. It starts at a node of least degree, so that a
    /// chain comes out in order. Returns its depth.
    pub(super) fn span(&mut self, network: &Network) -> usize {
        let start = self.nodes.len();
        let count = network.members.len() as u32;
        let root = (0..count).min_by_key(|&node| network.arcs(node).len()).unwrap_or(0);
        let mut seen = vec![false; count as usize];
        seen[root as usize] = true;
        self.push(root, 0, 0.0);
        for place in 0..count {
            let node = &mut self.nodes[start + place as usize];
            let local = std::mem::replace(node, network.members[*node as usize]);
            for arc in network.arcs(local) {
                if !std::mem::replace(&mut seen[arc.head as usize], true) {
                    self.push(arc.head, place, arc.weight.abs());
                }
            }
        }
        let parent = |&place: &u32| (place > 0).then(|| self.parents[start + place as usize]);
        std::iter::successors(Some(count - 1), parent).count() - 1
    }

    #[inline]
    pub(super) fn tree(&self, places: Range<usize>) -> Tree<'_> {
        Tree {
            nodes: &self.nodes[places.clone()],
            parents: &self.parents[places.clone()],
            weights: &self.weights[places.clone()],
            masses: Masses(self.masses.get(places).unwrap_or_default()),
        }
    }
}

/// One tree of a [`Forest`].
#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    pub(super) nodes: &'a [u32],
    pub(super) parents: &'a [u32],
    pub(super) weights: &'a [f64],
    pub(super) masses: Masses<'a>,
}

impl Tree<'_> {
    /// Sets every value to the mean, if the tree's edges alone can carry the flows for that.
    #[inline]
    pub(super) fn fuse(
        self,
        values: &mut [f64],
        weight: f64,
        mass: f64,
        flows: &mut [f64],
    ) -> bool {
        // Measuring from one of the values leaves equal values exactly as they are.
        let origin = values[self.nodes[0] as usize];
        let mut total = 0.0;
        for (place, &node) in self.nodes.iter().enumerate().skip(1) {
            total += self.masses.of(place) * (values[node as usize] - origin);
            flows[place] = 0.0;
        }
        let shift = total / mass;
        for place in (1..self.nodes.len()).rev() {
            let above_mean = values[self.nodes[place] as usize] - origin - shift;
            let flow = flows[place] + self.masses.of(place) * above_mean;
            if flow.abs() > weight * self.weights[place] {
                return false;
            }
            flows[self.parents[place] as usize] += flow;
        }
        self.nodes.iter().for_each(|&node| values[node as usize] = origin + shift);
        true
    }
}
