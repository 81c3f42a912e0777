//! The prox on a chain by dynamic programming, in linear time on any input (Johnson, 2013).
//!
//! The cost of a node and all beyond it has a derivative that is increasing and piecewise linear
//! in the node's value. An edge clips that derivative to ± its capacity. The node then takes its
//! parent's value, clamped between the two points of clipping.

use std::collections::VecDeque;

use super::scan::{Boundary, ChainProblem};
use crate::prox::tv::buffer_of;
use crate::run::{Result, Run, check_at};

/// A point where the derivative's slope changes.
#[derive(Clone, Copy)]
struct Knot {
    at: f64,
    /// From left to right.
    slope_change: f64,
}

#[derive(Default)]
pub struct KnotSolver {
    knots: VecDeque<Knot>,
    highs: Vec<f64>,
}

impl KnotSolver {
    /// Solves for `values`, those of the nodes between two boundaries.
    pub(super) fn solve(
        &mut self,
        chain: ChainProblem,
        [start, end]: [Boundary; 2],
        values: &mut [f64],
        run: &Run,
    ) -> Result<()> {
        let (knots, highs) = (&mut self.knots, buffer_of(&mut self.highs, values.len()));
        knots.clear();
        // Measuring from one of the values keeps a large offset out of the sums.
        let origin = values[0];
        let (mut child_capacity, mut supply) = (0.0, -end.flow);
        for (step, (value, high)) in values.iter_mut().zip(highs.iter_mut()).enumerate().rev() {
            check_at(step, run)?;
            let position = start.position + step;
            let mass = chain.masses.of(position);
            let (capacity, inflow) =
                if step == 0 { (0.0, start.flow) } else { (chain.capacity(position), 0.0) };
            let weighted = mass * (*value - origin) + (supply + inflow);
            // Each clipping point solves slope · x = target, on the piece that holds it.
            let (mut left_slope, mut target) = (mass, weighted + child_capacity - capacity);
            while let Some(&knot) = knots.front().filter(|knot| left_slope * knot.at < target) {
                knots.pop_front();
                left_slope += knot.slope_change;
                target += knot.slope_change * knot.at;
            }
            *value = target / left_slope;
            let (mut right_slope, mut target) = (mass, weighted - child_capacity + capacity);
            while let Some(&knot) = knots.back().filter(|knot| right_slope * knot.at > target) {
                knots.pop_back();
                right_slope -= knot.slope_change;
                target -= knot.slope_change * knot.at;
            }
            *high = target / right_slope;
            knots.push_front(Knot { at: *value, slope_change: left_slope });
            knots.push_back(Knot { at: *high, slope_change: -right_slope });
            (child_capacity, supply) = (capacity, 0.0);
        }
        let mut parent = values[0];
        for (value, &high) in values.iter_mut().zip(&*highs) {
            parent = chain.scales.clamp(parent, *value, high);
            *value = origin + parent;
        }
        Ok(())
    }
}
