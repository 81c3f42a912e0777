//! A cheap first guess at the flows, by projected successive over-relaxation of the dual.
//!
//! Any guess leads to the same answer. A good one saturates most of the edges between the final
//! groups, which leaves many small maximum flows in place of one large one.

use std::ops::Range;

use super::preflow::{Preflow, SharedF64, clip};
use crate::graph::Edge;
use crate::prox::tv::TASK_NODES;
use crate::run::{Result, Run, blocks, check_at, check_if_large};

/// Enough to settle small groups, and to show whether there are large ones.
const FIRST_SWEEPS: usize = 12;
/// Beyond this many, sweeps cost more than they save.
const MAX_SWEEPS: usize = 120;
/// Consecutive edges share a node, which stalls the processor, so a sweep alternates among this
/// many ranges of edges.
const INTERLEAVE: usize = 4;

/// Evens out the levels across each edge in turn, as far as its capacity allows. Unless told how
/// many sweeps to make, it makes as many as pay before an exact solve.
pub fn relax(state: Preflow, sweeps: Option<usize>, run: &Run) -> Result<()> {
    match state.network.masses.as_slice() {
        [] => Sweeper::new(state, |_| 1.0).relax(sweeps, run),
        masses => Sweeper::new(state, |node| 1.0 / masses[node as usize]).relax(sweeps, run),
    }
}

struct Sweeper<'a, InverseMass> {
    state: Preflow<'a>,
    inverse_mass: InverseMass,
    /// Threads take blocks of nodes. These edges join two blocks, and wait until all are done.
    crossing: Vec<u32>,
}

impl<'a, InverseMass: Fn(u32) -> f64 + Sync> Sweeper<'a, InverseMass> {
    fn new(state: Preflow<'a>, inverse_mass: InverseMass) -> Self {
        let edges = if state.nodes.len() > TASK_NODES { &state.network.edges[..] } else { &[] };
        let crossing = edges.iter().zip(0..).filter(|(edge, _)| crosses_blocks(edge));
        let crossing = crossing.map(|(_, position)| position).collect();
        Self { state, inverse_mass, crossing }
    }

    fn relax(&self, sweeps: Option<usize>, run: &Run) -> Result<()> {
        if let Some(sweeps) = sweeps {
            return self.sweep(sweeps, run);
        }
        self.sweep(FIRST_SWEEPS, run)?;
        // The sweeps needed grow with the groups' width, which is about the ratio of unsaturated
        // edges to saturated ones, and which the graph's depth limits.
        let Preflow { network, flows, weight, .. } = self.state;
        let is_saturated =
            |(edge, flow): &(&Edge, &SharedF64)| flow.get().abs() >= weight * edge.weight;
        let saturated = network.edges.iter().zip(flows).filter(is_saturated).count();
        let sweeps =
            (2 * FIRST_SWEEPS * (flows.len() - saturated) / (saturated + 1)).min(network.depth / 4);
        check_if_large(flows.len(), run)?;
        if sweeps > FIRST_SWEEPS { self.sweep(sweeps.min(MAX_SWEEPS), run) } else { Ok(()) }
    }

    fn sweep(&self, sweeps: usize, run: &Run) -> Result<()> {
        let (edges, nodes) = (&self.state.network.edges, self.state.nodes.len());
        let first_edge = |node: usize| edges.partition_point(|edge| (edge.from as usize) < node);
        let peak = 2.0 / (1.0 + 3.0 / sweeps as f64);
        for left in (0..sweeps).rev() {
            // Overshooting speeds the flows up. It fades out at the end, so that saturated edges
            // stay so.
            let factor = 1.0 + (peak - 1.0) * (3.0 * left as f64 / sweeps as f64).min(1.0);
            if nodes <= TASK_NODES {
                self.sweep_block(0..edges.len(), factor);
                check_if_large(edges.len(), run)?;
                continue;
            }
            run.for_each(blocks(nodes, TASK_NODES), |block| {
                self.sweep_block(first_edge(block.start)..first_edge(block.end), factor);
                Ok(())
            })?;
            for (step, &edge) in self.crossing.iter().enumerate() {
                check_at(step, run)?;
                self.relax_edge(&edges[edge as usize], &self.state.flows[edge as usize], factor);
            }
        }
        Ok(())
    }

    fn sweep_block(&self, block: Range<usize>, factor: f64) {
        let (edges, flows) = (&self.state.network.edges[block.clone()], &self.state.flows[block]);
        let length = edges.len().div_ceil(INTERLEAVE);
        for step in 0..length {
            for position in (0..INTERLEAVE).map(|range| range * length + step) {
                if let Some(edge) = edges.get(position).filter(|edge| !crosses_blocks(edge)) {
                    self.relax_edge(edge, &flows[position], factor);
                }
            }
        }
    }

    #[inline(always)]
    fn relax_edge(&self, edge: &Edge, flow: &SharedF64, factor: f64) {
        let (from, to) = (&self.state.node(edge.from).level, &self.state.node(edge.to).level);
        let (from_share, to_share) = ((self.inverse_mass)(edge.from), (self.inverse_mass)(edge.to));
        let (old, from_level, to_level) = (flow.get(), from.get(), to.get());
        let step = (from_level - to_level) * (factor / (from_share + to_share));
        let new = clip(old + step, self.state.weight * edge.weight);
        flow.set(new);
        from.set(from_level - (new - old) * from_share);
        to.set(to_level + (new - old) * to_share);
    }
}

#[inline(always)]
fn crosses_blocks(edge: &Edge) -> bool {
    edge.from as usize / TASK_NODES != edge.to as usize / TASK_NODES
}
