//! A graph's connected components, each with a spanning tree.

use std::ops::Range;

use faer::Mat;

use super::tree_flows::TreeFlows;
use crate::graph::{Adjacency, Forest, Graph};
use crate::run::{Result, Run};

#[derive(Clone, Debug)]
pub(super) struct Components {
    /// The trees are breadth-first, so their paths are short and their flows small.
    pub forest: Forest,
    /// Where each component starts in the forest, and where the last ends.
    starts: Vec<usize>,
    /// The forest's nodes, as indices.
    pub nodes: Vec<usize>,
    /// Each node's component.
    pub labels: Vec<usize>,
}

impl Components {
    pub fn new(graph: &Graph, run: &Run) -> Result<Self> {
        let count = graph.nodes();
        let forest = Adjacency::new(count, graph.edges(), run)?.forest(0..count as u32, run)?;
        let nodes: Vec<usize> = forest.nodes.iter().map(|&node| node as usize).collect();
        let (mut starts, mut labels) = (Vec::new(), vec![0; count]);
        for (position, &node) in nodes.iter().enumerate() {
            if forest.parents[position] as usize == position {
                starts.push(position);
            }
            labels[node] = starts.len() - 1;
        }
        starts.push(count);
        Ok(Self { forest, starts, nodes, labels })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where some consecutive components lie in the forest.
    pub fn positions(&self, components: Range<usize>) -> Range<usize> {
        self.starts[components.start]..self.starts[components.end]
    }

    pub fn members(&self, component: usize) -> &[usize] {
        &self.nodes[self.positions(component..component + 1)]
    }

    /// The components of some nodes, each once and rising.
    pub fn of(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut components: Vec<usize> = nodes.into_iter().map(|node| self.labels[node]).collect();
        components.sort_unstable();
        components.dedup();
        components
    }

    pub fn is_isolated(&self, node: usize) -> bool {
        self.members(self.labels[node]).len() == 1
    }

    /// The components that have an edge.
    pub fn nontrivial(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&component| self.members(component).len() > 1)
    }

    /// One component's mean and flows, given its members' vectors. Masses are by node.
    pub fn flows(&self, component: usize, vectors: Mat<f64>, masses: Option<&[f64]>) -> TreeFlows {
        TreeFlows::new(vectors, self, component..component + 1, masses)
    }

    /// The part of `graph` in each of some components, with its nodes in the order of the members.
    pub fn subgraphs(&self, graph: &Graph, components: &[usize]) -> Result<Vec<Graph>> {
        if components.is_empty() {
            return Ok(Vec::new());
        }
        let mut numbers = vec![None; self.nodes.len()];
        for (subgraph, &component) in components.iter().enumerate() {
            let members = self.members(component).iter().enumerate();
            members.for_each(|(number, &node)| numbers[node] = Some((subgraph, number)));
        }
        let mut edges = vec![Vec::new(); components.len()];
        for edge in graph.edges() {
            if let [Some(from), Some(to)] = [edge.from, edge.to].map(|end| numbers[end as usize]) {
                edges[from.0].push((from.1, to.1, edge.weight));
            }
        }
        let sizes = components.iter().map(|&component| self.members(component).len());
        sizes.zip(edges).map(|(size, edges)| Graph::new(size, edges)).collect()
    }

    /// Cuts the components into consecutive ranges of about `size` nodes.
    pub fn batches(&self, size: usize) -> Vec<Range<usize>> {
        let (mut batches, mut start) = (Vec::new(), 0);
        for end in 1..=self.count() {
            if self.positions(start..end).len() >= size || end == self.count() {
                batches.push(std::mem::replace(&mut start, end)..end);
            }
        }
        batches
    }
}
