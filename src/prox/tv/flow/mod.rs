//! The prox on a component with cycles, by parametric maximum flow.
//!
//! The nodes are kept in groups of one level, with full edges between groups. A first guess at
//! them comes from the last call, or from `relax`. Each round then merges the groups between which
//! an edge flows uphill, and solves those exactly, splitting them by minimum cuts. That raises the
//! dual, and there are finitely many groupings. It stops when no edge flows uphill, which is the
//! optimality condition.

mod max_flow;
mod merge;
mod network;
mod relax;
mod split;
mod state;

pub(super) use network::Network;

use super::{BATCH, RESOLUTION, room};
use crate::run::{Result, Run};
use merge::Merger;
use split::Splitter;
use state::{Link, Node, Real, State, limit};

/// After this many rounds the component is solved as one group, which needs no further round.
const MAX_ROUNDS: usize = 40;
/// Flows left by values this many times larger would cost digits, so they are not reused.
const MAX_SHRINKAGE: f64 = 64.0;

/// A solution's flows and groups.
#[derive(Clone, Default)]
pub(super) struct Flows {
    /// The identity of the network that they solve, or 0.
    network: u64,
    weight: f64,
    /// The largest |z| since they started from nothing.
    largest: f64,
    edges: Vec<Real>,
    /// The groups' spanning trees, one after another.
    links: Vec<Link>,
}

impl Flows {
    pub(super) fn forget(&mut self) {
        self.network = 0;
    }

    /// Fits the flows to a new problem, or empties them. Returns whether they were kept.
    fn adapt(&mut self, network: &Network, weight: f64, largest: f64) -> bool {
        let growth = weight / self.weight;
        let kept =
            self.network == network.identity && self.largest * growth <= MAX_SHRINKAGE * largest;
        if !kept {
            self.edges.clear();
            self.edges.resize_with(network.edges.len(), Real::default);
            self.links.clear();
            self.links.extend((0..network.members.len() as u32).map(Link::root));
        } else if weight != self.weight {
            for (edge, flow) in network.edges.iter().zip(&self.edges) {
                let (old, capacity) = (flow.get(), weight * edge.weight);
                let full = old.abs() >= self.weight * edge.weight;
                flow.set(if full { capacity.copysign(old) } else { limit(old * growth, capacity) });
            }
        }
        self.largest = if kept { largest.max(self.largest * growth) } else { largest };
        self.weight = weight;
        // They count as a solution again only when the solve is complete.
        self.forget();
        kept
    }
}

#[derive(Default)]
pub(super) struct FlowSolver {
    nodes: Vec<Node>,
    merger: Merger,
    splitter: Splitter,
    unsolved: Vec<u32>,
}

impl FlowSolver {
    /// Replaces the network's values by their prox, starting from `flows` if they are its own.
    pub(super) fn solve(
        &mut self,
        network: &Network,
        values: &mut [f64],
        weight: f64,
        flows: &mut Flows,
        run: &Run,
    ) -> Result<()> {
        let nodes = &*room(&mut self.nodes, network.members.len());
        let largest = load(network, nodes, values);
        let warm = flows.adapt(network, weight, largest);
        let Flows { edges, links, .. } = flows;
        let state = State { network, nodes, flows: edges, weight, noise: RESOLUTION * largest };
        if !warm {
            relax::relax(state, run)?;
            load(network, nodes, values);
        }
        for (edge, flow) in network.edges.iter().zip(state.flows) {
            state.node(edge.from).excess.add(-flow.get());
            state.node(edge.to).excess.add(flow.get());
        }
        self.unsolved.clear();
        self.unsolved.extend(
            trees(links).filter(|tree| !split::fuse(state, tree)).map(|tree| tree[0].node()),
        );
        for round in 0..=MAX_ROUNDS {
            if round == MAX_ROUNDS {
                nodes.iter().for_each(|node| node.group.set(0));
                self.splitter.solve(state, links, run)?;
                break;
            }
            self.merger.reset(state, links);
            self.unsolved.drain(..).for_each(|name| self.merger.open(name));
            if !self.merger.merge_violators(state, run)? {
                break;
            }
            let solved = self.merger.gather_open(state, links);
            solve_groups(state, &mut links[solved..], &mut self.splitter, run)?;
        }
        for (&member, node) in network.members.iter().zip(nodes) {
            values[member as usize] = node.level.get();
        }
        flows.network = network.identity;
        Ok(())
    }
}

/// Sets each node to its value with no excess, and returns the largest |value|.
fn load(network: &Network, nodes: &[Node], values: &[f64]) -> f64 {
    let mut largest = 0.0;
    for (&member, node) in network.members.iter().zip(nodes) {
        let value = values[member as usize];
        node.level.set(value);
        node.excess.set(0.0);
        largest = if value.abs() > largest { value.abs() } else { largest };
    }
    largest
}

fn solve_groups(
    state: State,
    links: &mut [Link],
    splitter: &mut Splitter,
    run: &Run,
) -> Result<()> {
    let solve_each = |splitter: &mut Splitter, links: &mut [Link]| {
        let mut groups = links.chunk_by_mut(|_, next| !next.is_root());
        groups.try_for_each(|group| splitter.solve(state, group, run))
    };
    if links.len() <= BATCH {
        return solve_each(splitter, links);
    }
    let (mut batches, mut rest) = (Vec::new(), links);
    while !rest.is_empty() {
        let end = (BATCH / 8..rest.len()).find(|&end| rest[end].is_root()).unwrap_or(rest.len());
        batches.extend(rest.split_off_mut(..end));
    }
    batches.sort_by_key(|batch| std::cmp::Reverse(batch.len()));
    run.for_each_with(batches, Splitter::default, solve_each)
}

fn trees(links: &[Link]) -> impl Iterator<Item = &[Link]> {
    links.chunk_by(|_, next| !next.is_root())
}

/// A check reads the clock, which would show in the many calls on small graphs.
fn check_if_large(work: usize, run: &Run) -> Result<()> {
    if work >= BATCH { run.check() } else { Ok(()) }
}
