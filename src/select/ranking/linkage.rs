//! Single linkage: the widest gap that must be crossed to get from a sample to a pick.
//!
//! In the order in which Prim's algorithm adds samples to a minimum spanning tree, the minimax
//! distance between two of them is the longest edge added between the one and the other. So two
//! sweeps along that order give every sample's gap.

use crate::neighbors::Table;
use crate::run::{Result, Run};

/// Samples in Prim's order, each with the length of the edge that joined it to the tree.
pub(super) struct Linkage(Vec<(usize, f32)>);

impl Linkage {
    /// As in HDBSCAN, no edge is shorter than the core distance at either end, so that stray
    /// samples do not bridge a gap.
    pub fn new(table: &Table, core_distances: &[f32], run: &Run) -> Result<Self> {
        let mut outside: Vec<_> = (0..table.targets()).map(|at| (at, f32::INFINITY)).collect();
        let (mut order, mut next) = (Vec::new(), 0);
        while !outside.is_empty() {
            run.check()?;
            let (joined, length) = outside.swap_remove(next);
            order.push((joined, length));
            let (row, own_core) = (table.row(joined), core_distances[joined]);
            let mut shortest = f32::INFINITY;
            next = 0;
            for (place, (other, edge)) in outside.iter_mut().enumerate() {
                *edge = edge.min(row[*other].max(own_core).max(core_distances[*other]));
                if *edge < shortest {
                    (shortest, next) = (*edge, place);
                }
            }
        }
        Ok(Self(order))
    }

    /// The longest edge of the tree but for the `skipped` longest, and those that join `ignored`
    /// samples; 0 if none is left.
    pub fn longest_link_after(&self, skipped: usize, ignored: &[bool]) -> f32 {
        let links = self.0[1..].iter().filter(|link| !ignored[link.0]);
        let mut lengths: Vec<f32> = links.map(|link| link.1).collect();
        lengths.sort_unstable_by(|a, b| b.total_cmp(a));
        lengths.get(skipped).copied().unwrap_or(0.0)
    }

    /// Each sample's minimax distance to the picks, given its direct distance to the nearest.
    pub fn gaps(&self, nearest: &[f32]) -> Vec<f32> {
        let mut gaps = nearest.to_vec();
        let steps = self.0.windows(2).map(|pair| (pair[0].0, pair[1].0, pair[1].1));
        let backward = steps.clone().rev().map(|(earlier, later, edge)| (later, earlier, edge));
        for (from, to, edge) in steps.chain(backward) {
            gaps[to] = gaps[to].min(gaps[from].max(edge));
        }
        gaps
    }
}
