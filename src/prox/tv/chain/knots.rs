//! The prox on a chain by dynamic programming, in linear time on any input (Johnson, 2013).
//!
//! The cost of a node and all beyond it has a derivative that is increasing and piecewise linear
//! in the node's value. An edge clips that derivative to ± its capacity. The node follows its
//! parent between the two points of clipping, and stops at them.

use std::collections::VecDeque;

use super::scan::{Joint, Scan};
use crate::prox::tv::{check_at, room};
use crate::run::{Result, Run};

/// A point where the derivative's slope changes.
#[derive(Clone, Copy)]
struct Knot {
    at: f64,
    /// The change, from left to right.
    bend: f64,
}

#[derive(Default)]
pub struct KnotSolver {
    knots: VecDeque<Knot>,
    highs: Vec<f64>,
}

impl KnotSolver {
    /// Solves for `values`, those of the nodes between two joints.
    pub(super) fn solve(
        &mut self,
        chain: Scan,
        [start, end]: [Joint; 2],
        values: &mut [f64],
        run: &Run,
    ) -> Result<()> {
        let (knots, highs) = (&mut self.knots, room(&mut self.highs, values.len()));
        knots.clear();
        // Measuring from one of the values keeps a large offset out of the sums.
        let origin = values[0];
        let (mut behind, mut supply) = (0.0, -end.flow);
        for (step, (value, high)) in values.iter_mut().zip(highs.iter_mut()).enumerate().rev() {
            check_at(step, run)?;
            let place = start.place + step;
            let mass = chain.masses.of(place);
            let (capacity, inflow) =
                if step == 0 { (0.0, start.flow) } else { (chain.capacity(place), 0.0) };
            let load = mass * (*value - origin) + (supply + inflow);
            // Each clipping point solves slope · x = target, on the piece that holds it.
            let (mut left_slope, mut target) = (mass, load + behind - capacity);
            while let Some(&knot) = knots.front().filter(|knot| left_slope * knot.at < target) {
                knots.pop_front();
                left_slope += knot.bend;
                target += knot.bend * knot.at;
            }
            *value = target / left_slope;
            let (mut right_slope, mut target) = (mass, load - behind + capacity);
            while let Some(&knot) = knots.back().filter(|knot| right_slope * knot.at > target) {
                knots.pop_back();
                right_slope -= knot.bend;
                target -= knot.bend * knot.at;
            }
            *high = target / right_slope;
            knots.push_front(Knot { at: *value, bend: left_slope });
            knots.push_back(Knot { at: *high, bend: -right_slope });
            (behind, supply) = (capacity, 0.0);
        }
        let mut parent = values[0];
        for (value, &high) in values.iter_mut().zip(&*highs) {
            parent = chain.scales.follow(parent, *value, high);
            *value = origin + parent;
        }
        Ok(())
    }
}
