//! A cheap first guess at the flows, by projected successive over-relaxation of the dual.
//!
//! Any guess leads to the same answer. A good one saturates most of the edges between the final
//! groups, which leaves many small maximum flows in place of one large one.

use std::ops::Range;

use super::network::Network;
use super::preflow::{SharedF64, clip};
use crate::graph::Edge;
use crate::prox::tv::TASK_NODES;
use crate::run::{Result, Run, blocks, check_if_large};

/// Enough to settle small groups, and to show whether there are large ones.
const FIRST_SWEEPS: usize = 12;
/// Beyond this many, sweeps cost more than they save.
const MAX_SWEEPS: usize = 120;
/// Consecutive edges share a node, which stalls the processor, so a sweep alternates among this
/// many ranges of edges.
const INTERLEAVE: usize = 4;

/// On fewer nodes, minimum cuts are cheap.
const MANY_NODES: usize = 2048;
/// The most blocks of nodes that the threads share out. More would have more edges between them.
const MAX_BLOCKS: usize = 16;

/// Evens out the levels across each edge in turn, as far as its capacity allows.
pub struct Relaxation<'a> {
    network: &'a Network,
    levels: &'a [SharedF64],
    flows: &'a [SharedF64],
    weight: f64,
    /// The threads take blocks of 2 to this power nodes.
    block_bits: u32,
    /// These edges join two blocks, and wait until all are done.
    crossing: Vec<u32>,
}

impl<'a> Relaxation<'a> {
    pub fn new(
        network: &'a Network,
        levels: &'a [SharedF64],
        flows: &'a [SharedF64],
        weight: f64,
    ) -> Self {
        let block_bits = (levels.len() / MAX_BLOCKS).max(TASK_NODES).next_power_of_two().ilog2();
        let mut this = Self { network, levels, flows, weight, block_bits, crossing: Vec::new() };
        if levels.len() > TASK_NODES {
            let crossing = network.edges.iter().zip(0..).filter(|(edge, _)| this.crosses(edge));
            this.crossing = crossing.map(|(_, position)| position).collect();
        }
        if 4 * this.crossing.len() > flows.len() {
            (this.block_bits, this.crossing) = (u32::BITS, Vec::new());
        }
        this
    }

    /// Makes as many sweeps as pay before an exact solve.
    pub fn guess(&self, run: &Run) -> Result<()> {
        self.sweep(FIRST_SWEEPS, run)?;
        // The sweeps needed grow with the groups' width, which is about the ratio of unsaturated
        // edges to saturated ones, and which the graph's depth limits.
        let (saturated, edges) = (self.saturated(), self.flows.len());
        let sweeps =
            (2 * FIRST_SWEEPS * (edges - saturated) / (saturated + 1)).min(self.network.depth / 4);
        // If unsaturated edges outnumber the nodes, they join most into one group, which costs many
        // minimum cuts to take apart.
        let nodes = self.levels.len();
        let percolates = nodes > MANY_NODES && 4 * (edges - saturated) > 3 * nodes;
        let sweeps = if percolates { sweeps.max(3 * nodes.ilog2() as usize) } else { sweeps };
        check_if_large(edges, run)?;
        if sweeps > FIRST_SWEEPS { self.sweep(sweeps.min(MAX_SWEEPS), run) } else { Ok(()) }
    }

    fn saturated(&self) -> usize {
        let edges = self.network.edges.iter().zip(self.flows);
        edges.filter(|(edge, flow)| flow.get().abs() >= self.weight * edge.weight).count()
    }

    pub fn sweep(&self, sweeps: usize, run: &Run) -> Result<()> {
        match self.network.masses.as_slice() {
            [] => self.sweep_with(|_| 1.0, sweeps, run),
            masses => self.sweep_with(|node| 1.0 / masses[node as usize], sweeps, run),
        }
    }

    fn sweep_with(
        &self,
        inverse_mass: impl Fn(u32) -> f64 + Copy + Sync,
        sweeps: usize,
        run: &Run,
    ) -> Result<()> {
        let (edges, nodes) = (&self.network.edges, self.levels.len());
        let first_edge = |node: usize| edges.partition_point(|edge| (edge.from as usize) < node);
        let peak = 2.0 / (1.0 + 3.0 / sweeps as f64);
        for left in (0..sweeps).rev() {
            // Overshooting speeds the flows up. It fades out at the end, so that saturated edges
            // stay so.
            let factor = 1.0 + (peak - 1.0) * (3.0 * left as f64 / sweeps as f64).min(1.0);
            let relax =
                |edge: &Edge, flow: &SharedF64| self.relax(edge, flow, factor, inverse_mass);
            if nodes as u64 >> self.block_bits == 0 {
                self.sweep_block(0..edges.len(), relax, run)?;
                continue;
            }
            run.for_each(blocks(nodes, 1 << self.block_bits), |block| {
                self.sweep_block(first_edge(block.start)..first_edge(block.end), relax, run)
            })?;
            for part in self.crossing.chunks(TASK_NODES) {
                run.check()?;
                part.iter().for_each(|&at| relax(&edges[at as usize], &self.flows[at as usize]));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn sweep_block(
        &self,
        block: Range<usize>,
        relax: impl Fn(&Edge, &SharedF64),
        run: &Run,
    ) -> Result<()> {
        let (edges, flows) = (&self.network.edges[block.clone()], &self.flows[block]);
        let length = edges.len().div_ceil(INTERLEAVE);
        for steps in blocks(length, TASK_NODES) {
            check_if_large(INTERLEAVE * steps.len(), run)?;
            for step in steps {
                for position in (0..INTERLEAVE).map(|range| range * length + step) {
                    if let Some(edge) = edges.get(position).filter(|edge| !self.crosses(edge)) {
                        relax(edge, &flows[position]);
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn relax(&self, edge: &Edge, flow: &SharedF64, factor: f64, inverse_mass: impl Fn(u32) -> f64) {
        let (from, to) = (&self.levels[edge.from as usize], &self.levels[edge.to as usize]);
        let (from_share, to_share) = (inverse_mass(edge.from), inverse_mass(edge.to));
        let (old, from_level, to_level) = (flow.get(), from.get(), to.get());
        let step = (from_level - to_level) * (factor / (from_share + to_share));
        let new = clip(old + step, self.weight * edge.weight);
        flow.set(new);
        from.set(from_level - (new - old) * from_share);
        to.set(to_level + (new - old) * to_share);
    }

    #[inline(always)]
    fn crosses(&self, edge: &Edge) -> bool {
        u64::from(edge.from ^ edge.to) >> self.block_bits != 0
    }
}
