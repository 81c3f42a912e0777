//! A cheap first guess at the flows, by projected over-relaxation of the dual.
//!
//! Any guess leads to the same answer. A good one fills most of the edges between the final
//! groups, which leaves many small maximum flows in place of one large one.

use std::ops::Range;

use super::state::{Real, State, limit};
use crate::graph::Edge;
use crate::prox::tv::{BATCH, check_at, check_if_large};
use crate::run::{Result, Run, blocks};

/// Enough to settle small groups, and to show whether there are large ones.
const FIRST_SWEEPS: usize = 12;
/// Beyond this many, sweeps cost more than they save.
const MAX_SWEEPS: usize = 120;
/// Neighbouring edges share a node and wait for each other, so a sweep takes this many runs of
/// edges in turn.
const LANES: usize = 4;

/// Evens out the levels across each edge in turn, as far as its capacity allows. Unless told how
/// many sweeps to make, it makes as many as pay before an exact solve.
pub fn relax(state: State, sweeps: Option<usize>, run: &Run) -> Result<()> {
    match state.network.masses.as_slice() {
        [] => Sweeper::new(state, |_| 1.0).relax(sweeps, run),
        masses => Sweeper::new(state, |node| 1.0 / masses[node as usize]).relax(sweeps, run),
    }
}

struct Sweeper<'a, Give> {
    state: State<'a>,
    /// One over a node's mass.
    give: Give,
    /// Threads take blocks of nodes. These edges join two blocks, and wait until all are done.
    seams: Vec<u32>,
}

impl<'a, Give: Fn(u32) -> f64 + Sync> Sweeper<'a, Give> {
    fn new(state: State<'a>, give: Give) -> Self {
        let edges = if state.nodes.len() > BATCH { &state.network.edges[..] } else { &[] };
        let seams = edges.iter().zip(0..).filter(|(edge, _)| is_seam(edge));
        let seams = seams.map(|(_, position)| position).collect();
        Self { state, give, seams }
    }

    fn relax(&self, sweeps: Option<usize>, run: &Run) -> Result<()> {
        if let Some(sweeps) = sweeps {
            return self.sweep(sweeps, run);
        }
        self.sweep(FIRST_SWEEPS, run)?;
        // The sweeps needed grow with the groups' width, which is about the ratio of slack edges
        // to full ones, and which the graph's depth limits.
        let State { network, flows, weight, .. } = self.state;
        let is_full = |(edge, flow): &(&Edge, &Real)| flow.get().abs() >= weight * edge.weight;
        let full = network.edges.iter().zip(flows).filter(is_full).count();
        let sweeps = (2 * FIRST_SWEEPS * (flows.len() - full) / (full + 1)).min(network.depth / 4);
        check_if_large(flows.len(), run)?;
        if sweeps > FIRST_SWEEPS { self.sweep(sweeps.min(MAX_SWEEPS), run) } else { Ok(()) }
    }

    fn sweep(&self, sweeps: usize, run: &Run) -> Result<()> {
        let (edges, nodes) = (&self.state.network.edges, self.state.nodes.len());
        let first_edge = |node: usize| edges.partition_point(|edge| (edge.from as usize) < node);
        let peak = 2.0 / (1.0 + 3.0 / sweeps as f64);
        for left in (0..sweeps).rev() {
            // Overshooting speeds the flows up. It fades out at the end, so that full edges settle.
            let factor = 1.0 + (peak - 1.0) * (3.0 * left as f64 / sweeps as f64).min(1.0);
            if nodes <= BATCH {
                self.sweep_block(0..edges.len(), factor);
                check_if_large(edges.len(), run)?;
                continue;
            }
            run.for_each(blocks(nodes, BATCH), |block| {
                self.sweep_block(first_edge(block.start)..first_edge(block.end), factor);
                Ok(())
            })?;
            for (step, &seam) in self.seams.iter().enumerate() {
                check_at(step, run)?;
                self.even_out(&edges[seam as usize], &self.state.flows[seam as usize], factor);
            }
        }
        Ok(())
    }

    fn sweep_block(&self, block: Range<usize>, factor: f64) {
        let (edges, flows) = (&self.state.network.edges[block.clone()], &self.state.flows[block]);
        let length = edges.len().div_ceil(LANES);
        for step in 0..length {
            for position in (0..LANES).map(|lane| lane * length + step) {
                if let Some(edge) = edges.get(position).filter(|edge| !is_seam(edge)) {
                    self.even_out(edge, &flows[position], factor);
                }
            }
        }
    }

    #[inline(always)]
    fn even_out(&self, edge: &Edge, flow: &Real, factor: f64) {
        let (from, to) = (&self.state.node(edge.from).level, &self.state.node(edge.to).level);
        let (from_give, to_give) = ((self.give)(edge.from), (self.give)(edge.to));
        let (old, from_level, to_level) = (flow.get(), from.get(), to.get());
        let step = (from_level - to_level) * (factor / (from_give + to_give));
        let new = limit(old + step, self.state.weight * edge.weight);
        flow.set(new);
        from.set(from_level - (new - old) * from_give);
        to.set(to_level + (new - old) * to_give);
    }
}

#[inline(always)]
fn is_seam(edge: &Edge) -> bool {
    edge.from as usize / BATCH != edge.to as usize / BATCH
}
