//! Short chains and cycles, of which a sparse neighbour graph has hundreds, solved in packs
//! with one component in each vector lane.
//!
//! The edge that closes a cycle is saturated one way or the other, which leaves a chain, or else its
//! ends are fused, which leaves a shorter cycle. All of these are solved, and the right one kept.

mod closed_form;
mod lanes;

use std::cmp::Reverse;

use super::{Masses, RESOLUTION};
use crate::graph::Edge;
use crate::linalg::simd::vectorized;
use crate::run::{Result, Run};
use closed_form::ShortChain;
use lanes::{LANES, Lanes};

/// The most nodes for which the work, quadratic for a chain and cubic for a cycle, still pays.
pub const MAX_CHAIN: usize = 16;
pub const MAX_CYCLE: usize = 8;
/// The nodes that a pack counts for, as work.
pub const PACK_NODES: usize = 2 * LANES;

/// Edges end to end. In a cycle the last one returns to the first node.
pub type Walk = Vec<Edge>;

/// The node at one position in each component.
struct PackedNode {
    masses: Lanes,
    /// Of the edge to the next node.
    weights: Lanes,
    ids: [u32; LANES],
}

/// Chains, or cycles of one size, one to a lane.
pub struct Pack {
    nodes: Vec<PackedNode>,
    total_mass: Lanes,
    /// The chain through all nodes. For cycles, also those left as the last nodes fuse with the
    /// first.
    chains: Vec<ShortChain>,
}

#[derive(Default)]
pub struct PackSolver {
    weighted: [Lanes; MAX_CHAIN],
    capacities: [Lanes; MAX_CHAIN],
    trial: [Lanes; MAX_CYCLE],
    levels: [Lanes; MAX_CYCLE],
    scratch: closed_form::Scratch,
}

fn is_cycle(walk: &[Edge]) -> bool {
    walk[0].from == walk[walk.len() - 1].to
}

pub(super) fn pack(mut walks: Vec<Walk>, masses: Masses, run: &Run) -> Result<Vec<Pack>> {
    walks.sort_by_key(|walk| (is_cycle(walk), Reverse(walk.len())));
    let kind = |walk: &Walk| is_cycle(walk).then_some(walk.len());
    let kinds = walks.chunk_by(|a, b| kind(a) == kind(b));
    let packs = kinds.flat_map(|walks| walks.chunks(LANES));
    packs.map(|walks| run.check().map(|()| Pack::new(walks, masses))).collect()
}

impl Pack {
    /// Spare lanes repeat a walk. A shorter chain starts with unconnected copies of its first node,
    /// whose levels are overwritten by the real one.
    fn new(walks: &[Walk], masses: Masses) -> Self {
        let (longest, closed) = (walks[0].len(), is_cycle(&walks[0]));
        let node_at = |position: usize| {
            let steps: [(u32, f64); LANES] = std::array::from_fn(|lane| {
                let walk = &walks[lane % walks.len()];
                match (position + walk.len()).checked_sub(longest) {
                    None => (walk[0].from, 0.0),
                    Some(step) if step == walk.len() => (walk[step - 1].to, 0.0),
                    Some(step) => (walk[step].from, walk[step].weight),
                }
            });
            PackedNode {
                masses: Lanes::from_fn(|lane| masses.of(steps[lane].0 as usize)),
                weights: Lanes::from_fn(|lane| steps[lane].1),
                ids: steps.map(|(node, _)| node),
            }
        };
        let nodes: Vec<PackedNode> = (0..longest + usize::from(!closed)).map(node_at).collect();
        let mut masses: Vec<Lanes> = nodes.iter().map(|node| node.masses).collect();
        let total_mass = masses.iter().fold(Lanes::default(), |total, &mass| total + mass);
        let mut chains = vec![ShortChain::new(&masses)];
        while closed && masses.len() > 1 {
            let last = masses.remove(masses.len() - 1);
            masses[0] = masses[0] + last;
            chains.push(ShortChain::new(&masses));
        }
        Self { nodes, total_mass, chains }
    }
}

impl PackSolver {
    pub fn solve(&mut self, packs: &[Pack], values: &mut [f64], weight: f64) {
        vectorized(
            #[inline(always)]
            || {
                for pack in packs {
                    self.solve_pack(pack, values, weight);
                }
            },
        );
    }

    #[inline(always)]
    fn solve_pack(&mut self, pack: &Pack, values: &mut [f64], weight: f64) {
        let count = pack.nodes.len();
        let (weighted, capacities) = (&mut self.weighted[..count], &mut self.capacities[..count]);
        let mut largest = Lanes::default();
        for (value, node) in weighted.iter_mut().zip(&pack.nodes) {
            *value = Lanes::from_fn(|lane| values[node.ids[lane] as usize]);
            largest = largest.max(value.abs());
        }
        // Measuring from one of the values leaves equal values exactly as they are.
        let origin = weighted[0];
        // As in `Scales`, capacities are cut down to a size that no flow reaches.
        let (ceiling, rounding) = (largest * pack.total_mass * 2.0, largest * RESOLUTION);
        for (position, node) in pack.nodes.iter().enumerate() {
            weighted[position] = (weighted[position] - origin) * node.masses;
            capacities[position] = (node.weights * weight).min(ceiling);
        }
        let levels = if let [chain] = &pack.chains[..] {
            chain.solve(weighted, capacities, rounding, &mut self.scratch);
            weighted
        } else {
            self.solve_cycles(&pack.chains, rounding)
        };
        for (&level, node) in levels.iter().zip(&pack.nodes) {
            let level = origin + level;
            for lane in 0..LANES {
                values[node.ids[lane] as usize] = level.0[lane];
            }
        }
    }

    /// Starts with every node fused with the first, and frees one more at each step.
    #[inline(always)]
    fn solve_cycles(&mut self, chains: &[ShortChain], rounding: Lanes) -> &mut [Lanes] {
        let count = chains.len();
        let (weighted, levels) = (&self.weighted[..count], &mut self.levels[..count]);
        for (last, chain) in chains.iter().rev().enumerate() {
            let first_weighted =
                weighted[last + 1..].iter().fold(weighted[0], |sum, &value| sum + value);
            let trial = &mut self.trial[..=last];
            if last == 0 {
                trial[0] = first_weighted;
                chain.solve(trial, &[], rounding, &mut self.scratch);
                levels.fill(trial[0]);
                continue;
            }
            for direction in [1.0, -1.0] {
                let flow = self.capacities[last] * direction;
                trial.copy_from_slice(&weighted[..=last]);
                (trial[0], trial[last]) = (first_weighted - flow, weighted[last] + flow);
                chain.solve(trial, &self.capacities, rounding, &mut self.scratch);
                let descent = (trial[0] - trial[last]) * direction;
                for (position, level) in levels.iter_mut().enumerate() {
                    *level = rounding.if_below(
                        descent,
                        *trial.get(position).unwrap_or(&trial[0]),
                        *level,
                    );
                }
            }
        }
        levels
    }
}
