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

/// Where the guess joins most nodes, there are this many sweeps for each doubling of their number.
const SWEEPS_A_DOUBLING: usize = 3;
/// On fewer nodes, minimum cuts are cheap.
const MANY_NODES: usize = 2048;

/// Evens out the levels across each edge in turn, as far as its capacity allows.
pub struct Relaxation<'a> {
    pub network: &'a Network,
    pub levels: &'a [SharedF64],
    pub flows: &'a [SharedF64],
    pub weight: f64,
}

impl Relaxation<'_> {
    /// Makes as many sweeps as pay before an exact solve.
    pub fn guess(&self, run: &Run) -> Result<()> {
        self.sweep(FIRST_SWEEPS, run)?;
        // The sweeps needed grow with the groups' width, which is about the ratio of unsaturated
        // edges to saturated ones, and which the graph's depth limits.
        let (saturated, edges) = (self.saturated(), self.flows.len());
        let sweeps =
            (2 * FIRST_SWEEPS * (edges - saturated) / (saturated + 1)).min(self.network.depth / 4);
        // Unsaturated edges that are about as many as the nodes join most into one group, which
        // costs many minimum cuts to take apart.
        let nodes = self.levels.len();
        let percolates = nodes > MANY_NODES && 4 * (edges - saturated) > 3 * nodes;
        let sweeps = if percolates {
            sweeps.max(SWEEPS_A_DOUBLING * nodes.ilog2() as usize)
        } else {
            sweeps
        };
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
        let peak = 2.0 / (1.0 + 3.0 / sweeps as f64);
        for left in (0..sweeps).rev() {
            // Overshooting speeds the flows up. It fades out at the end, so that saturated edges
            // stay so.
            let factor = 1.0 + (peak - 1.0) * (3.0 * left as f64 / sweeps as f64).min(1.0);
            let relax =
                |edge: &Edge, flow: &SharedF64| self.relax(edge, flow, factor, inverse_mass);
            for round in &self.network.rounds {
                match &round[..] {
                    [tile] => self.sweep_tile(tile.clone(), relax, run)?,
                    _ => run.for_each(round, |tile| self.sweep_tile(tile.clone(), relax, run))?,
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn sweep_tile(
        &self,
        tile: Range<usize>,
        relax: impl Fn(&Edge, &SharedF64),
        run: &Run,
    ) -> Result<()> {
        let (edges, flows) = (&self.network.edges[tile.clone()], &self.flows[tile]);
        let length = edges.len().div_ceil(INTERLEAVE);
        for steps in blocks(length, TASK_NODES) {
            check_if_large(INTERLEAVE * steps.len(), run)?;
            for step in steps {
                for position in (0..INTERLEAVE).map(|range| range * length + step) {
                    if let Some(edge) = edges.get(position) {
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
}
