//! The prox on a chain, by dynamic programming in linear time (Johnson, 2013).
//!
//! The cost of a node and all beyond it has a derivative that is increasing and piecewise linear
//! in the node's value. An edge clips that derivative to ± its capacity. The node follows its
//! parent between the two points of clipping, and stops at them.

use std::collections::VecDeque;

use super::forest::{Knot, Scales, Tree};
use super::{BATCH, room};
use crate::run::{Result, Run};

#[derive(Default)]
pub(super) struct ChainSolver {
    knots: VecDeque<Knot>,
    highs: Vec<f64>,
}

impl ChainSolver {
    pub(super) fn solve(
        &mut self,
        chain: Tree,
        values: &mut [f64],
        scales: Scales,
        run: &Run,
    ) -> Result<()> {
        let knots = &mut self.knots;
        let highs = room(&mut self.highs, chain.nodes.len());
        knots.clear();
        let mut behind = 0.0;
        for (place, &node) in chain.nodes.iter().enumerate().rev() {
            if (place + 1).is_multiple_of(BATCH) {
                run.check()?;
            }
            let (mass, capacity) = (chain.masses.of(place), scales.capacity(chain.weights[place]));
            let load = mass * values[node as usize];
            // Each clipping point solves slope · x = target, on the piece that holds it.
            let (mut left_slope, mut target) = (mass, load + behind - capacity);
            while let Some(&knot) = knots.front().filter(|knot| left_slope * knot.at < target) {
                knots.pop_front();
                left_slope += knot.bend;
                target += knot.bend * knot.at;
            }
            let low = target / left_slope;
            let (mut right_slope, mut target) = (mass, load - behind + capacity);
            while let Some(&knot) = knots.back().filter(|knot| right_slope * knot.at > target) {
                knots.pop_back();
                right_slope -= knot.bend;
                target -= knot.bend * knot.at;
            }
            let high = target / right_slope;
            knots.push_front(Knot { at: low, bend: left_slope });
            knots.push_back(Knot { at: high, bend: -right_slope });
            (values[node as usize], highs[place], behind) = (low, high, capacity);
        }
        let mut value = values[chain.nodes[0] as usize];
        for (&node, &high) in chain.nodes.iter().zip(&*highs).skip(1) {
            value = scales.follow(value, values[node as usize], high);
            values[node as usize] = value;
        }
        Ok(())
    }
}
