//! The prox on a tree in O(n log n): the dynamic programme of `chain::knots`, with the knots in heaps
//! that merge where branches meet (Kolmogorov, Pock and Rolínek, 2016).
//!
//! Each knot is in two skew heaps, one for each end of the function. The right end is the left
//! end of the mirror image, so one piece of code serves both.

use super::Tree;
use crate::prox::tv::scales::Scales;
use crate::prox::tv::{Masses, buffer_of, max_magnitude_of};
use crate::run::{PeriodicCheck, Result, Run};

const EMPTY: u32 = u32::MAX;

/// A knot in a heap. Knots 2p and 2p + 1 are where position p was clipped, below and above.
#[derive(Clone, Copy, Default)]
struct HeapNode {
    at: f64,
    children: [u32; 2],
}

/// The knots as seen from one end, nearest first.
#[derive(Default)]
struct Heaps {
    nodes: Vec<HeapNode>,
    /// Each position's heap.
    roots: Vec<u32>,
}

impl Heaps {
    fn reset(&mut self, positions: usize) {
        buffer_of(&mut self.nodes, 2 * positions);
        buffer_of(&mut self.roots, positions).fill(EMPTY);
    }

    fn merge(&mut self, a: u32, b: u32) -> u32 {
        let nodes = &mut self.nodes;
        let ordered = |nodes: &[HeapNode], a: u32, b: u32| {
            let swap = a == EMPTY || (b != EMPTY && nodes[b as usize].at < nodes[a as usize].at);
            if swap { (b, a) } else { (a, b) }
        };
        let (root, mut other) = ordered(nodes, a, b);
        let mut tail = root;
        while other != EMPTY {
            let [left, right] = nodes[tail as usize].children;
            let (next, rest) = ordered(nodes, right, other);
            nodes[tail as usize].children = [next, left];
            (tail, other) = (next, rest);
        }
        root
    }

    /// Walks in from this end to where slope · x = target, and returns x and the slope there.
    /// The knots that it passes have their slope change zeroed, which deletes them at the other end.
    fn clip(
        &mut self,
        position: usize,
        line: (f64, f64),
        side: f64,
        slope_changes: &mut [f64],
        check: &mut PeriodicCheck,
    ) -> Result<(f64, f64)> {
        let (mut slope, mut target) = line;
        while let Some(&node) = self.nodes.get(self.roots[position] as usize) {
            let slope_change = &mut slope_changes[self.roots[position] as usize];
            if *slope_change != 0.0 && slope * node.at >= target {
                break;
            }
            check.advance(1)?;
            slope += side * *slope_change;
            target += side * *slope_change * node.at;
            *slope_change = 0.0;
            self.roots[position] = self.merge(node.children[0], node.children[1]);
        }
        Ok((target / slope, slope))
    }

    /// Hands a position's knots to its parent, with two new ones that lie before and after them all.
    fn pass_up(&mut self, position: usize, parent: usize, [near, far]: [(usize, f64); 2]) {
        self.nodes[far.0] = HeapNode { at: far.1, children: [EMPTY; 2] };
        self.nodes[near.0] =
            HeapNode { at: near.1, children: [self.roots[position], far.0 as u32] };
        self.roots[parent] = self.merge(self.roots[parent], near.0 as u32);
    }
}

#[derive(Default)]
pub struct TreeSolver {
    left: Heaps,
    right: Heaps,
    /// The change in slope at each knot, from left to right.
    slope_changes: Vec<f64>,
    /// The total capacity of the edges to each position's children.
    child_capacities: Vec<f64>,
}

impl TreeSolver {
    pub fn solve(&mut self, tree: &Tree, values: &mut [f64], weight: f64, run: &Run) -> Result<()> {
        let count = tree.nodes.len();
        let largest = max_magnitude_of(tree.nodes.iter().map(|&node| values[node as usize]));
        let scales = Scales::new(weight, largest, tree.total_mass);
        // Measuring from one of the values keeps a large offset out of the sums.
        let origin = values[tree.nodes[0] as usize];
        self.left.reset(count);
        self.right.reset(count);
        let (slope_changes, child_capacities) = (
            buffer_of(&mut self.slope_changes, 2 * count),
            buffer_of(&mut self.child_capacities, count),
        );
        child_capacities.fill(0.0);
        let check = &mut PeriodicCheck::new(run);
        for (position, &node) in tree.nodes.iter().enumerate().rev() {
            check.advance(1)?;
            let (mass, capacity) =
                (Masses(&tree.masses).of(position), scales.capacity(tree.weights[position]));
            let (weighted, bias) =
                (mass * (values[node as usize] - origin), child_capacities[position] - capacity);
            let (low, left_slope) =
                self.left.clip(position, (mass, bias + weighted), 1.0, slope_changes, check)?;
            if position == 0 {
                values[node as usize] = origin + low;
                break;
            }
            let (mirrored, right_slope) =
                self.right.clip(position, (mass, bias - weighted), -1.0, slope_changes, check)?;
            let (below, above, parent) =
                (2 * position, 2 * position + 1, tree.parents[position] as usize);
            (slope_changes[below], slope_changes[above]) = (left_slope, -right_slope);
            self.left.pass_up(position, parent, [(below, low), (above, -mirrored)]);
            self.right.pass_up(position, parent, [(above, mirrored), (below, -low)]);
            child_capacities[parent] += capacity;
        }
        for position in 1..count {
            let parent = values[tree.nodes[tree.parents[position] as usize] as usize];
            let [low, high] = [0, 1].map(|end| origin + self.left.nodes[2 * position + end].at);
            values[tree.nodes[position] as usize] = scales.clamp(parent, low, high);
        }
        Ok(())
    }
}
