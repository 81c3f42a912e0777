//! Short chains and cycles, of which a sparse neighbour graph has hundreds, several at a time.
//!
//! The edge that closes a cycle is full one way or the other, which leaves a chain, or else its
//! ends are fused, which leaves a shorter cycle. All of these are solved, and the right one kept.

mod lanes;
mod path;

use std::cmp::Reverse;

use super::{Masses, RESOLUTION};
use crate::graph::Edge;
use crate::linalg::simd::vectorized;
use crate::run::{Result, Run};
use lanes::{LANES, Lanes};
use path::Path;

/// The most nodes for which the work, quadratic for a chain and cubic for a cycle, still pays.
pub const MAX_CHAIN: usize = 16;
pub const MAX_CYCLE: usize = 8;
/// The steps of work that a pack counts for.
pub const PACK_WORK: usize = 2 * LANES;

/// Edges end to end. In a cycle the last one returns to the first node.
pub type Walk = Vec<Edge>;

/// One node of each component.
struct Place {
    masses: Lanes,
    /// Of the edge to the next place.
    weights: Lanes,
    nodes: [u32; LANES],
}

/// Chains, or cycles of one size, one to a lane.
pub struct Pack {
    places: Vec<Place>,
    total_mass: Lanes,
    /// The chain through all places. For cycles, also those left as the last places join the first.
    paths: Vec<Path>,
}

#[derive(Default)]
pub struct PackSolver {
    loads: [Lanes; MAX_CHAIN],
    capacities: [Lanes; MAX_CHAIN],
    trial: [Lanes; MAX_CYCLE],
    levels: [Lanes; MAX_CYCLE],
    scratch: path::Scratch,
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
    /// Spare lanes repeat a walk. A shorter chain starts with unjoined copies of its first node,
    /// whose levels are overwritten by the real one.
    fn new(walks: &[Walk], masses: Masses) -> Self {
        let (longest, closed) = (walks[0].len(), is_cycle(&walks[0]));
        let place = |position: usize| {
            let steps: [(u32, f64); LANES] = std::array::from_fn(|lane| {
                let walk = &walks[lane % walks.len()];
                match (position + walk.len()).checked_sub(longest) {
                    None => (walk[0].from, 0.0),
                    Some(step) if step == walk.len() => (walk[step - 1].to, 0.0),
                    Some(step) => (walk[step].from, walk[step].weight),
                }
            });
            Place {
                masses: Lanes::from_fn(|lane| masses.of(steps[lane].0 as usize)),
                weights: Lanes::from_fn(|lane| steps[lane].1),
                nodes: steps.map(|(node, _)| node),
            }
        };
        let places: Vec<Place> = (0..longest + usize::from(!closed)).map(place).collect();
        let mut masses: Vec<Lanes> = places.iter().map(|place| place.masses).collect();
        let total_mass = masses.iter().fold(Lanes::default(), |total, &mass| total + mass);
        let mut paths = vec![Path::new(&masses)];
        while closed && masses.len() > 1 {
            let last = masses.remove(masses.len() - 1);
            masses[0] = masses[0] + last;
            paths.push(Path::new(&masses));
        }
        Self { places, total_mass, paths }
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
        let count = pack.places.len();
        let (loads, capacities) = (&mut self.loads[..count], &mut self.capacities[..count]);
        let mut largest = Lanes::default();
        for (load, place) in loads.iter_mut().zip(&pack.places) {
            *load = Lanes::from_fn(|lane| values[place.nodes[lane] as usize]);
            largest = largest.max(load.abs());
        }
        // Measuring from one of the values leaves equal values exactly as they are.
        let origin = loads[0];
        // As in `Scales`, capacities are cut down to a size that no flow reaches.
        let (ceiling, noise) = (largest * pack.total_mass * 2.0, largest * RESOLUTION);
        for (position, place) in pack.places.iter().enumerate() {
            loads[position] = (loads[position] - origin) * place.masses;
            capacities[position] = (place.weights * weight).min(ceiling);
        }
        let levels = if let [path] = &pack.paths[..] {
            path.solve(loads, capacities, noise, &mut self.scratch);
            loads
        } else {
            self.solve_cycles(&pack.paths, noise)
        };
        for (&level, place) in levels.iter().zip(&pack.places) {
            let level = origin + level;
            for lane in 0..LANES {
                values[place.nodes[lane] as usize] = level.0[lane];
            }
        }
    }

    /// Starts with every node joined to the first, and frees one more at each step.
    #[inline(always)]
    fn solve_cycles(&mut self, paths: &[Path], noise: Lanes) -> &mut [Lanes] {
        let count = paths.len();
        let (loads, levels) = (&self.loads[..count], &mut self.levels[..count]);
        for (last, path) in paths.iter().rev().enumerate() {
            let first_load = loads[last + 1..].iter().fold(loads[0], |sum, &load| sum + load);
            let trial = &mut self.trial[..=last];
            if last == 0 {
                trial[0] = first_load;
                path.solve(trial, &[], noise, &mut self.scratch);
                levels.fill(trial[0]);
                continue;
            }
            for direction in [1.0, -1.0] {
                let flow = self.capacities[last] * direction;
                trial.copy_from_slice(&loads[..=last]);
                (trial[0], trial[last]) = (first_load - flow, loads[last] + flow);
                path.solve(trial, &self.capacities, noise, &mut self.scratch);
                let fall = (trial[0] - trial[last]) * direction;
                for (position, level) in levels.iter_mut().enumerate() {
                    *level =
                        noise.if_below(fall, *trial.get(position).unwrap_or(&trial[0]), *level);
                }
            }
        }
        levels
    }
}
