//! The prox on a chain, one constant segment at a time (after Condat, 2013).
//!
//! Given the flow into a segment, each edge after it bounds the segment's level from both sides.
//! When the bounds cross, the segment ends at the edge that set the older one, and the next scan
//! starts there. That is quick on noisy input, but smooth input is rescanned many times, and goes
//! to `knots` instead. For the threads, a long chain is first cut at edges known to be saturated.

use std::hint::select_unpredictable as select;

use super::knots::KnotSolver;
use crate::graph::Edge;
use crate::prox::tv::scales::Scales;
use crate::prox::tv::{Masses, TASK_NODES};
use crate::run::{Result, Run};

/// Scanning each node more often than this takes longer than dynamic programming.
const MAX_SCANS: usize = 12;
/// A long chain is cut about this often.
const PIECE: usize = 4 * TASK_NODES;

#[derive(Clone, Copy)]
pub(super) struct ChainProblem<'a> {
    /// Edge p joins positions p and p + 1.
    pub edges: &'a [Edge],
    pub masses: Masses<'a>,
    pub scales: Scales,
}

/// The edge into a position, with a known flow towards that position. The chain's ends carry none.
#[derive(Clone, Copy)]
pub struct Boundary {
    pub position: usize,
    pub flow: f64,
}

struct Segment {
    level: f64,
    end: Boundary,
    /// How many nodes were read to find it.
    scanned: usize,
}

impl ChainProblem<'_> {
    /// The capacity of the edge into a position.
    #[inline(always)]
    pub fn capacity(self, position: usize) -> f64 {
        self.scales.capacity(self.edges[position - 1].weight)
    }

    pub fn solve(self, mut values: &mut [f64], knots: &mut KnotSolver, run: &Run) -> Result<()> {
        let ends = [0, values.len()].map(|position| Boundary { position, flow: 0.0 });
        if values.len() < 2 * PIECE {
            return self.solve_between(ends, values, knots, run);
        }
        let guesses = (PIECE..values.len() - PIECE / 2).step_by(PIECE);
        let cuts = guesses
            .filter_map(|position| self.find_cut(position, &values[position..][..PIECE / 2]));
        let boundaries: Vec<Boundary> =
            [ends[0]].into_iter().chain(cuts).chain([ends[1]]).collect();
        let pieces = boundaries.windows(2).map(|pair| {
            let piece =
                values.split_off_mut(..pair[1].position - pair[0].position).unwrap_or_default();
            ([pair[0], pair[1]], piece)
        });
        run.for_each_with(pieces, KnotSolver::default, |knots, (ends, values)| {
            self.solve_between(ends, values, knots, run)
        })
    }

    /// Looks for an edge among `values`, which start at `position`, across which the solution
    /// rises, so that it is saturated. Less inflow only lowers what precedes an edge, so a rise
    /// that is found under the greatest inflow holds under any.
    fn find_cut(self, position: usize, values: &[f64]) -> Option<Boundary> {
        let end = position + values.len();
        // Likewise, the greatest outflow only lowers what follows.
        let end = Boundary { position: end, flow: self.capacity(end) };
        let mut start = Boundary { position, flow: self.capacity(position) };
        let (mut level, mut scanned) = (f64::INFINITY, 0);
        while start.position < end.position && scanned < values.len() {
            let segment = self.segment([start, end], &values[start.position - position..]);
            if segment.level > level + 4.0 * self.scales.rounding {
                return Some(start);
            }
            (start, level, scanned) = (segment.end, segment.level, scanned + segment.scanned);
        }
        None
    }

    /// Solves for `values`, those of the nodes between two boundaries.
    fn solve_between(
        self,
        [mut start, end]: [Boundary; 2],
        values: &mut [f64],
        knots: &mut KnotSolver,
        run: &Run,
    ) -> Result<()> {
        let (first, mut level) = (start.position, f64::INFINITY);
        let (mut scanned, mut checked) = (0, 0);
        while start.position < end.position {
            let (done, rest) = values.split_at_mut(start.position - first);
            if scanned > MAX_SCANS * done.len() + 2 * rest.len() {
                knots.solve(self, [start, end], rest, run)?;
                let ties = rest
                    .iter_mut()
                    .take_while(|value| (**value - level).abs() <= self.scales.rounding);
                ties.for_each(|value| *value = level);
                break;
            }
            let segment = self.segment([start, end], rest);
            level =
                select((segment.level - level).abs() <= self.scales.rounding, level, segment.level);
            rest[..segment.end.position - start.position].fill(level);
            (start, scanned) = (segment.end, scanned + segment.scanned);
            if scanned > checked + PIECE {
                checked = scanned;
                run.check()?;
            }
        }
        Ok(())
    }

    /// The first segment of `values`, those of the nodes between two boundaries.
    #[inline(always)]
    fn segment(self, [start, end]: [Boundary; 2], values: &[f64]) -> Segment {
        // Measuring from one of the values leaves equal values exactly as they are.
        let origin = values[0];
        let (mut supply, mut total_mass) = (start.flow, 0.0);
        // The bounds on the level, each with the length of the segment that it would end.
        let (mut low, mut high) = ((f64::NEG_INFINITY, 1), (f64::INFINITY, 1));
        let mut bounds = |length: usize, least_flow: f64, most_flow: f64| {
            let mass = self.masses.of(start.position + length - 1);
            supply += mass * (values[length - 1] - origin);
            total_mass += mass;
            let share = 1.0 / total_mass;
            ((supply - most_flow) * share, (supply - least_flow) * share)
        };
        let edges = &self.edges[start.position..][..values.len() - 1];
        let mut length = 1;
        let (floor, ceiling) = loop {
            if length == values.len() {
                break bounds(length, end.flow, end.flow);
            }
            let capacity = self.scales.capacity(edges[length - 1].weight);
            let (floor, ceiling) = bounds(length, -capacity, capacity);
            if floor > high.0 || ceiling < low.0 {
                break (floor, ceiling);
            }
            low = (if low.0 > floor { low.0 } else { floor }, select(low.0 > floor, low.1, length));
            high = (
                if high.0 < ceiling { high.0 } else { ceiling },
                select(high.0 < ceiling, high.1, length),
            );
            length += 1;
        };
        let (rises, falls) = (floor > high.0, ceiling < low.0);
        if !(rises | falls) {
            return Segment { level: origin + floor, end, scanned: length };
        }
        let (level, size) = select(rises, high, low);
        let flow = self.scales.capacity(edges[size - 1].weight) * select(rises, -1.0, 1.0);
        Segment {
            level: origin + level,
            end: Boundary { position: start.position + size, flow },
            scanned: length,
        }
    }
}
