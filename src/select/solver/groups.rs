//! A graph's connected components, each with a spanning tree.

use std::ops::Range;

use faer::Mat;

use super::fusion::Fusion;
use crate::graph::Graph;
use crate::run::Result;

/// Each node has a place. A group's places are consecutive, with every parent before its children.
#[derive(Clone, Debug)]
pub(super) struct Groups {
    starts: Vec<usize>,
    /// By place.
    pub nodes: Vec<usize>,
    /// By place: the parent's place, and the weight of the edge to it. A root is its own parent.
    pub links: Vec<(usize, f64)>,
    /// By node: its group.
    pub of: Vec<usize>,
}

impl Groups {
    /// The trees are breadth-first, so their paths are short and their flows small.
    pub fn new(graph: &Graph) -> Self {
        let count = graph.nodes();
        let mut arcs: Vec<(u32, u32, f64)> = (graph.edges().iter())
            .flat_map(|edge| [(edge.from, edge.to, edge.weight), (edge.to, edge.from, edge.weight)])
            .collect();
        arcs.sort_unstable_by_key(|arc| (arc.0, arc.1));
        let mut first_arc = vec![0; count + 1];
        arcs.iter().for_each(|arc| first_arc[arc.0 as usize + 1] += 1);
        (0..count).for_each(|node| first_arc[node + 1] += first_arc[node]);

        let (mut starts, mut nodes, mut links) = (vec![0], Vec::new(), Vec::new());
        let mut of = vec![usize::MAX; count];
        for root in 0..count {
            if of[root] != usize::MAX {
                continue;
            }
            let mut place = nodes.len();
            of[root] = starts.len() - 1;
            nodes.push(root);
            links.push((place, f64::INFINITY));
            while let Some(&node) = nodes.get(place) {
                for &(_, next, weight) in &arcs[first_arc[node]..first_arc[node + 1]] {
                    if of[next as usize] == usize::MAX {
                        of[next as usize] = of[root];
                        nodes.push(next as usize);
                        links.push((place, weight));
                    }
                }
                place += 1;
            }
            starts.push(nodes.len());
        }
        Self { starts, nodes, links, of }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The places of some consecutive groups.
    pub fn places(&self, groups: Range<usize>) -> Range<usize> {
        self.starts[groups.start]..self.starts[groups.end]
    }

    pub fn members(&self, group: usize) -> &[usize] {
        &self.nodes[self.places(group..group + 1)]
    }

    /// The members of a node's group.
    pub fn around(&self, node: usize) -> &[usize] {
        self.members(self.of[node])
    }

    /// The groups that have an edge.
    pub fn linked(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&group| self.members(group).len() > 1)
    }

    /// One group's mean and tree flows, given its members' vectors. Masses are by node.
    pub fn fusion(&self, group: usize, vectors: Mat<f64>, masses: Option<&[f64]>) -> Fusion {
        Fusion::new(vectors, self, group..group + 1, masses)
    }

    /// The part of `graph` in each of some groups, with its nodes in the order of the members.
    pub fn subgraphs(&self, graph: &Graph, groups: &[usize]) -> Result<Vec<Graph>> {
        let mut places = vec![None; self.nodes.len()];
        for (position, &group) in groups.iter().enumerate() {
            let members = self.members(group).iter().enumerate();
            members.for_each(|(place, &node)| places[node] = Some((position, place)));
        }
        let mut edges = vec![Vec::new(); groups.len()];
        for edge in graph.edges() {
            if let (Some(from), Some(to)) = (places[edge.from as usize], places[edge.to as usize]) {
                edges[from.0].push((from.1, to.1, edge.weight));
            }
        }
        groups
            .iter()
            .zip(edges)
            .map(|(&group, edges)| Graph::new(self.members(group).len(), edges))
            .collect()
    }

    /// Cuts the groups into consecutive runs of about `size` nodes.
    pub fn batches(&self, size: usize) -> Vec<Range<usize>> {
        let mut batches = Vec::new();
        let mut start = 0;
        for end in 1..=self.count() {
            if self.places(start..end).len() >= size || end == self.count() {
                batches.push(start..end);
                start = end;
            }
        }
        batches
    }
}
