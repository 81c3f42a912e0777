//! The prox on a tree in O(n log n): the dynamic programme of `chain::knots`, with the knots in heaps
//! that merge where branches meet (Kolmogorov, Pock and Rolínek, 2016).
//!
//! Each knot is in two skew heaps, one for each end of the function. The right end is the left
//! end of the mirror image, so one piece of code serves both.

use super::Tree;
use crate::prox::tv::scales::Scales;
use crate::prox::tv::{Masses, Pace, largest_size, room};
use crate::run::{Result, Run};

const EMPTY: u32 = u32::MAX;

/// A knot in a heap. Knots 2p and 2p + 1 are where place p was clipped, below and above.
#[derive(Clone, Copy, Default)]
struct Entry {
    at: f64,
    children: [u32; 2],
}

/// The knots as seen from one end, nearest first.
#[derive(Default)]
struct Heaps {
    entries: Vec<Entry>,
    /// Each place's heap.
    tops: Vec<u32>,
}

impl Heaps {
    fn reset(&mut self, places: usize) {
        room(&mut self.entries, 2 * places);
        room(&mut self.tops, places).fill(EMPTY);
    }

    fn merge(&mut self, a: u32, b: u32) -> u32 {
        let entries = &mut self.entries;
        let ordered = |entries: &[Entry], a: u32, b: u32| {
            let swap =
                a == EMPTY || (b != EMPTY && entries[b as usize].at < entries[a as usize].at);
            if swap { (b, a) } else { (a, b) }
        };
        let (top, mut other) = ordered(entries, a, b);
        let mut tail = top;
        while other != EMPTY {
            let [left, right] = entries[tail as usize].children;
            let (next, rest) = ordered(entries, right, other);
            entries[tail as usize].children = [next, left];
            (tail, other) = (next, rest);
        }
        top
    }

    /// Walks in from this end to where slope · x = target, and returns x and the slope there.
    /// Knots that it passes lose their bend, which hides them from the other end.
    fn clip(
        &mut self,
        place: usize,
        line: (f64, f64),
        side: f64,
        bends: &mut [f64],
        pace: &mut Pace,
    ) -> Result<(f64, f64)> {
        let (mut slope, mut target) = line;
        while let Some(&entry) = self.entries.get(self.tops[place] as usize) {
            let bend = &mut bends[self.tops[place] as usize];
            if *bend != 0.0 && slope * entry.at >= target {
                break;
            }
            pace.spend(1)?;
            slope += side * *bend;
            target += side * *bend * entry.at;
            *bend = 0.0;
            self.tops[place] = self.merge(entry.children[0], entry.children[1]);
        }
        Ok((target / slope, slope))
    }

    /// Hands a place's knots to its parent, with two new ones that lie before and after them all.
    fn pass_up(&mut self, place: usize, parent: usize, [near, far]: [(usize, f64); 2]) {
        self.entries[far.0] = Entry { at: far.1, children: [EMPTY; 2] };
        self.entries[near.0] = Entry { at: near.1, children: [self.tops[place], far.0 as u32] };
        self.tops[parent] = self.merge(self.tops[parent], near.0 as u32);
    }
}

#[derive(Default)]
pub struct TreeSolver {
    left: Heaps,
    right: Heaps,
    /// The change in slope at each knot, from left to right.
    bends: Vec<f64>,
    /// The capacity of the edges to each place's children.
    behind: Vec<f64>,
}

impl TreeSolver {
    pub fn solve(&mut self, tree: &Tree, values: &mut [f64], weight: f64, run: &Run) -> Result<()> {
        let count = tree.nodes.len();
        let largest = largest_size(tree.nodes.iter().map(|&node| values[node as usize]));
        let scales = Scales::new(weight, largest, tree.total_mass);
        // Measuring from one of the values keeps a large offset out of the sums.
        let origin = values[tree.nodes[0] as usize];
        self.left.reset(count);
        self.right.reset(count);
        let (bends, behind) = (room(&mut self.bends, 2 * count), room(&mut self.behind, count));
        behind.fill(0.0);
        let pace = &mut Pace::new(run);
        for (place, &node) in tree.nodes.iter().enumerate().rev() {
            pace.spend(1)?;
            let (mass, capacity) =
                (Masses(&tree.masses).of(place), scales.capacity(tree.weights[place]));
            let (load, pull) = (mass * (values[node as usize] - origin), behind[place] - capacity);
            let (low, left_slope) = self.left.clip(place, (mass, pull + load), 1.0, bends, pace)?;
            if place == 0 {
                values[node as usize] = origin + low;
                break;
            }
            let (mirrored, right_slope) =
                self.right.clip(place, (mass, pull - load), -1.0, bends, pace)?;
            let (below, above, parent) = (2 * place, 2 * place + 1, tree.parents[place] as usize);
            (bends[below], bends[above]) = (left_slope, -right_slope);
            self.left.pass_up(place, parent, [(below, low), (above, -mirrored)]);
            self.right.pass_up(place, parent, [(above, mirrored), (below, -low)]);
            behind[parent] += capacity;
        }
        for place in 1..count {
            let parent = values[tree.nodes[tree.parents[place] as usize] as usize];
            let [low, high] = [0, 1].map(|end| origin + self.left.entries[2 * place + end].at);
            values[tree.nodes[place] as usize] = scales.follow(parent, low, high);
        }
        Ok(())
    }
}
