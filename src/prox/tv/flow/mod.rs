//! The prox on a component with cycles, by parametric maximum flow.
//!
//! The nodes are kept in groups of one level, with full edges between groups. A first guess at
//! them comes from `relax`, or from the last call, whose trees and a few detours mostly carry the
//! new flows. Each round then merges the groups between which an edge flows uphill, and solves
//! those exactly, splitting them by minimum cuts. That raises the dual, and there are finitely many
//! groupings. It stops when no edge flows uphill, which is the optimality condition.

mod detour;
mod max_flow;
mod merge;
mod network;
mod relax;
mod solution;
mod span;
mod split;
mod state;

pub(super) use network::Network;
pub(super) use solution::Solution;

use std::ops::Range;

use super::{Pace, RESOLUTION, check_if_large, largest_size, room};
use crate::run::{Result, Run};
use merge::{Border, Merger};
use split::Splitter;
use state::{Link, Node, Real, State};

/// After this many rounds the component is solved as one group, which needs no further round.
const MAX_ROUNDS: usize = 40;

#[derive(Default)]
pub(super) struct FlowSolver {
    nodes: Vec<Node>,
    rounds: Rounds,
    rough_flows: Vec<Real>,
}

impl FlowSolver {
    /// Replaces the network's values by their prox, starting from `solution` if it is its own.
    pub(super) fn solve(
        &mut self,
        network: &Network,
        values: &mut [f64],
        weight: f64,
        solution: &mut Solution,
        run: &Run,
    ) -> Result<()> {
        let nodes = &*room(&mut self.nodes, network.members.len());
        let z = network.members.iter().map(|&member| values[member as usize]);
        let largest = largest_size(z.clone());
        let noise = RESOLUTION * largest;
        let warm = solution.start(network, weight, largest);
        if !warm {
            nodes.iter().zip(z.clone()).for_each(|(node, z)| node.level.set(z));
            let state = State { network, nodes, flows: &solution.flows, weight, noise };
            relax::relax(state, None, run)?;
            solution.sum_outflows(network);
            check_if_large(nodes.len(), run)?;
        }
        let Solution { flows, outflows, links, borders, .. } = solution;
        for ((node, z), outflow) in nodes.iter().zip(z).zip(&*outflows) {
            node.level.set(z);
            node.excess.set(-outflow);
        }
        let state = State { network, nodes, flows, weight, noise };
        self.rounds.solve(state, links, borders, warm, run)?;
        for (index, (node, outflow)) in (0..).zip(nodes.iter().zip(outflows)) {
            let value = &mut values[network.members[index as usize] as usize];
            *outflow = network.mass(index) * (*value - node.level.get()) - node.excess.get();
            *value = node.level.get();
        }
        solution.finish(network);
        Ok(())
    }

    /// Moves the network's values towards their prox, by flows within the capacities.
    pub(super) fn approach(
        &mut self,
        network: &Network,
        values: &mut [f64],
        weight: f64,
        sweeps: usize,
        run: &Run,
    ) -> Result<()> {
        let nodes = &*room(&mut self.nodes, network.members.len());
        let members = nodes.iter().zip(&network.members);
        members.clone().for_each(|(node, &member)| node.level.set(values[member as usize]));
        let flows = &*room(&mut self.rough_flows, network.edges.len());
        flows.iter().for_each(|flow| flow.set(0.0));
        relax::relax(State { network, nodes, flows, weight, noise: 0.0 }, Some(sweeps), run)?;
        members.for_each(|(node, &member)| values[member as usize] = node.level.get());
        Ok(())
    }
}

#[derive(Default)]
struct Rounds {
    merger: Merger,
    splitter: Splitter,
    /// Where the old trees lie that cannot carry the new flows.
    overloaded: Vec<Range<usize>>,
    /// The groups among those that detours cannot mend.
    unsolved: Vec<u32>,
}

impl Rounds {
    fn solve(
        &mut self,
        state: State,
        links: &mut [Link],
        borders: &mut Vec<Border>,
        warm: bool,
        run: &Run,
    ) -> Result<()> {
        self.reuse_trees(state, links, borders, run)?;
        for round in 0..MAX_ROUNDS {
            check_if_large(links.len(), run)?;
            let guessing = !warm && round == 0;
            if !guessing && self.unsolved.is_empty() && !merge::any_uphill(state, borders) {
                return Ok(());
            }
            self.merger.reset(state, links);
            self.unsolved.drain(..).for_each(|name| self.merger.open(name));
            check_if_large(links.len(), run)?;
            if guessing {
                self.merger.merge_slack(state, borders, run)?;
            }
            self.merger.merge_uphill(state, borders, run)?;
            let solved = self.merger.gather_open(state, links);
            check_if_large(links.len(), run)?;
            merge::drop_inner(state, borders);
            check_if_large(borders.len(), run)?;
            self.splitter.solve(state, &mut links[solved..], borders, run)?;
        }
        for (node, link) in (0..).zip(links.iter_mut()) {
            state.node(node).group.set(0);
            *link = Link { parent: 0, ..Link::root(node) };
        }
        borders.clear();
        self.splitter.solve(state, links, borders, run)
    }

    /// Solves each old group alone, where that is quick, and lists the others as unsolved.
    fn reuse_trees(
        &mut self,
        state: State,
        links: &mut [Link],
        borders: &mut Vec<Border>,
        run: &Run,
    ) -> Result<()> {
        let (pace, mut start) = (&mut Pace::new(run), 0);
        self.overloaded.clear();
        for tree in span::trees(links) {
            pace.spend(tree.len())?;
            if !span::fuse(state, tree) {
                self.overloaded.push(start..start + tree.len());
            }
            start += tree.len();
        }
        // Detours cannot start until every node knows its group.
        self.unsolved.clear();
        for tree in self.overloaded.drain(..) {
            let name = links[tree.start].node();
            if !self.splitter.mend(state, &mut links[tree], borders, pace)? {
                self.unsolved.push(name);
            }
        }
        Ok(())
    }
}
