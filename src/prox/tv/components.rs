//! Splits a graph into its connected components, and sorts them by shape.

use std::ops::Range;

use super::Masses;
use super::chain::Chain;
use super::flow::Network;
use super::small::{self, MAX_CHAIN, MAX_CYCLE, Pack, Walk};
use super::tree::Tree;
use super::union_find::UnionFind;
use crate::graph::{Edge, Graph};
use crate::run::{Result, Run, check_at};

/// The components that have an edge.
#[derive(Default)]
pub(super) struct Components {
    pub(super) packs: Vec<Pack>,
    pub(super) chains: Vec<Chain>,
    pub(super) trees: Vec<Tree>,
    /// The rest, each with a spanning tree.
    pub(super) networks: Vec<(Network, Tree)>,
}

impl Components {
    pub(super) fn find(graph: &Graph, masses: Masses, run: &Run) -> Result<Self> {
        let (mut found, mut short) = (Self::default(), Vec::new());
        if graph.is_consecutive() {
            for span in consecutive_chains(graph.edges()) {
                match span.len() < MAX_CHAIN {
                    true => short.push(graph.edges()[span].to_vec()),
                    false => {
                        found.chains.push(Chain::consecutive(graph.shared_edges(), span, masses))
                    }
                }
            }
        } else {
            for (members, edges) in split(graph, run)? {
                run.check()?;
                found.add(Network::new(members, edges, masses, run)?, masses, &mut short, run)?;
            }
        }
        found.packs = small::pack(short, masses, run)?;
        Ok(found)
    }

    fn add(
        &mut self,
        mut network: Network,
        masses: Masses,
        short: &mut Vec<Walk>,
        run: &Run,
    ) -> Result<()> {
        let count = network.members.len();
        let has_cycle = network.edges.len() >= count;
        let branches = (0..count as u32).any(|node| network.arcs(node).len() > 2);
        let is_short = count <= if has_cycle { MAX_CYCLE } else { MAX_CHAIN };
        match (branches, has_cycle) {
            (false, _) if is_short => short.push(walk(&network, run)?),
            (false, false) => self.chains.push(Chain::along(walk(&network, run)?, masses)),
            (true, false) => self.trees.push(Tree::spanning(&network, run)?),
            (_, true) => {
                let tree = Tree::spanning(&network, run)?;
                network.depth = tree.depth();
                self.networks.push((network, tree));
            }
        }
        Ok(())
    }
}

/// Where each chain lies among edges that all join a node to the next.
fn consecutive_chains(edges: &[Edge]) -> Vec<Range<usize>> {
    // One chain, which is the usual case, shows in its two ends.
    let is_whole =
        matches!(edges, [first, .., last] if (last.to - first.from) as usize == edges.len());
    let breaks = (1..if is_whole { 0 } else { edges.len() })
        .filter(|&at| edges[at - 1].to != edges[at].from);
    let mut start = 0;
    let spans = breaks.chain([edges.len()]).map(|end| std::mem::replace(&mut start, end)..end);
    spans.filter(|span| !span.is_empty()).collect()
}

/// The edges of a chain or a cycle, end to end.
fn walk(network: &Network, run: &Run) -> Result<Walk> {
    let nodes = 0..network.members.len() as u32;
    let mut node = nodes.min_by_key(|&node| network.arcs(node).len()).unwrap_or(0);
    let (mut walk, mut previous) = (Vec::with_capacity(network.edges.len()), node);
    for step in 0..network.edges.len() {
        check_at(step, run)?;
        let arcs = network.arcs(node);
        let arc = arcs[usize::from(arcs[0].head == previous)];
        let [from, to] = [node, arc.head].map(|end| network.members[end as usize]);
        walk.push(Edge { from, to, weight: arc.weight.abs() });
        (previous, node) = (node, arc.head);
    }
    Ok(walk)
}

/// The nodes of each component that has an edge, and its edges between positions in that list.
fn split(graph: &Graph, run: &Run) -> Result<Vec<(Vec<u32>, Vec<Edge>)>> {
    let mut sets = UnionFind::default();
    sets.reset(graph.nodes());
    let mut linked = vec![false; graph.nodes()];
    for (step, edge) in graph.edges().iter().enumerate() {
        check_at(step, run)?;
        let (a, b) = (sets.find(edge.from), sets.find(edge.to));
        sets.join(a, b);
        (linked[edge.from as usize], linked[edge.to as usize]) = (true, true);
    }
    let mut components: Vec<(Vec<u32>, Vec<Edge>)> = Vec::new();
    // Each node's component, and its position there.
    let mut numbers = vec![(0, 0); graph.nodes()];
    for node in (0..graph.nodes()).filter(|&node| linked[node]) {
        check_at(node, run)?;
        let lowest = sets.find(node as u32) as usize;
        if lowest == node {
            numbers[node].0 = components.len() as u32;
            components.push(Default::default());
        }
        let members = &mut components[numbers[lowest].0 as usize].0;
        numbers[node] = (numbers[lowest].0, members.len() as u32);
        members.push(node as u32);
    }
    for (step, edge) in graph.edges().iter().enumerate() {
        check_at(step, run)?;
        let ((component, from), (_, to)) = (numbers[edge.from as usize], numbers[edge.to as usize]);
        components[component as usize].1.push(Edge { from, to, weight: edge.weight });
    }
    Ok(components)
}
