//! The prox on a component with cycles, by parametric maximum flow.
//!
//! The nodes are kept in groups of one level, with saturated *cut edges* between groups. A first
//! guess at them comes from `relax`, or from the last call, whose spanning trees mostly carry the new
//! flows. Each round then merges the groups between which an edge flows uphill, and solves those
//! exactly, splitting them by minimum cuts. That raises the dual, and there are finitely many
//! groupings. It stops when no edge flows uphill, which is the optimality condition.

mod max_flow;
mod merge;
mod network;
mod preflow;
mod relax;
mod spanning;
mod split;
mod warm;

pub(super) use network::Network;
pub(super) use warm::WarmFlows;

use super::{RESOLUTION, buffer_of, max_magnitude_of};
use crate::run::{PeriodicCheck, Result, Run, check_if_large};
use merge::{CutEdge, Merger};
use preflow::{Node, Preflow, SharedF64, TreeArc};
use relax::Relaxation;
use split::Splitter;

/// After this many rounds the component is solved as one group, which needs no further round.
const MAX_ROUNDS: usize = 40;

#[derive(Default)]
pub(super) struct FlowSolver {
    nodes: Vec<Node>,
    rounds: Rounds,
    relaxed_levels: Vec<SharedF64>,
    approximate_flows: Vec<SharedF64>,
}

impl FlowSolver {
    /// Replaces the network's values by their prox, from `start` if that belongs to it.
    pub(super) fn solve(
        &mut self,
        network: &Network,
        values: &mut [f64],
        weight: f64,
        start: &mut WarmFlows,
        run: &Run,
    ) -> Result<()> {
        let nodes = &*buffer_of(&mut self.nodes, network.members.len());
        let z = network.members.iter().map(|&member| values[member as usize]);
        let largest = max_magnitude_of(z.clone());
        let rounding = RESOLUTION * largest;
        let is_warm = start.begin(network, weight, largest);
        if !is_warm {
            let levels = &*buffer_of(&mut self.relaxed_levels, nodes.len());
            levels.iter().zip(z.clone()).for_each(|(level, z)| level.set(z));
            Relaxation { network, levels, flows: &start.flows, weight }.guess(run)?;
            start.sum_outflows(network);
            check_if_large(nodes.len(), run)?;
        }
        let WarmFlows { flows, outflows, forest, cut_edges, .. } = start;
        for ((node, z), outflow) in nodes.iter().zip(z).zip(&*outflows) {
            node.level.set(z);
            node.excess.set(-outflow);
        }
        let state = Preflow { network, nodes, flows, weight, rounding };
        self.rounds.solve(state, forest, cut_edges, is_warm, run)?;
        for (index, (node, outflow)) in (0..).zip(nodes.iter().zip(outflows)) {
            let value = &mut values[network.members[index as usize] as usize];
            *outflow = network.mass(index) * (*value - node.level.get()) - node.excess.get();
            *value = node.level.get();
        }
        start.finish(network);
        Ok(())
    }

    /// Moves the network's values towards their prox, by flows within the capacities.
    pub(super) fn approximate(
        &mut self,
        network: &Network,
        values: &mut [f64],
        weight: f64,
        sweeps: usize,
        run: &Run,
    ) -> Result<()> {
        let levels = &*buffer_of(&mut self.relaxed_levels, network.members.len());
        let members = levels.iter().zip(&network.members);
        members.clone().for_each(|(level, &member)| level.set(values[member as usize]));
        let flows = &*buffer_of(&mut self.approximate_flows, network.edges.len());
        flows.iter().for_each(|flow| flow.set(0.0));
        Relaxation { network, levels, flows, weight }.sweep(sweeps, run)?;
        members.for_each(|(level, &member)| values[member as usize] = level.get());
        Ok(())
    }
}

#[derive(Default)]
struct Rounds {
    merger: Merger,
    splitter: Splitter,
    /// The roots of the old groups whose trees cannot carry the new flows.
    unsolved: Vec<u32>,
}

impl Rounds {
    fn solve(
        &mut self,
        state: Preflow,
        forest: &mut [TreeArc],
        cut_edges: &mut Vec<CutEdge>,
        is_warm: bool,
        run: &Run,
    ) -> Result<()> {
        let mut check = PeriodicCheck::new(run);
        self.unsolved.clear();
        for tree in spanning::trees(forest) {
            check.advance(tree.len())?;
            if !spanning::fuse(state, tree) {
                self.unsolved.push(tree[0].node());
            }
        }
        for round in 0..MAX_ROUNDS {
            check_if_large(forest.len(), run)?;
            let is_first_guess = !is_warm && round == 0;
            if !is_first_guess && self.unsolved.is_empty() && !merge::any_uphill(state, cut_edges) {
                return Ok(());
            }
            self.merger.reset(state, forest);
            self.unsolved.drain(..).for_each(|root| self.merger.mark_unsolved(root));
            check_if_large(forest.len(), run)?;
            if is_first_guess {
                self.merger.merge_unsaturated(state, cut_edges, run)?;
            }
            self.merger.merge_uphill(state, cut_edges, run)?;
            let solved = self.merger.gather_unsolved(state, forest);
            check_if_large(forest.len(), run)?;
            merge::drop_inner(state, cut_edges);
            check_if_large(cut_edges.len(), run)?;
            self.splitter.solve(state, &mut forest[solved..], cut_edges, run)?;
        }
        for (node, branch) in (0..).zip(forest.iter_mut()) {
            state.node(node).group.set(0);
            *branch = TreeArc { parent: 0, ..TreeArc::root(node) };
        }
        cut_edges.clear();
        self.splitter.solve(state, forest, cut_edges, run)
    }
}
