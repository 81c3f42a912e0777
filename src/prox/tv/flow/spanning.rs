//! Spanning trees of groups. Most of a group's flow can be found along its tree in one pass.

use std::collections::VecDeque;

use super::preflow::{Preflow, TreeArc};
use crate::run::{PeriodicCheck, Result};

/// The height of a node that has joined a tree.
const VISITED: u32 = u32::MAX - 1;
/// Trees avoid edges that use more than this share of their capacity, as long as they can.
const NEARLY_SATURATED: f64 = 0.9;

#[derive(Default)]
pub struct TreeBuilder {
    members: Vec<u32>,
    /// Arcs that could extend the tree: the nearly saturated ones, and the saturated.
    deferred: [VecDeque<TreeArc>; 2],
}

impl TreeBuilder {
    /// Makes a new group, with its tree, of each connected set of nodes of one height.
    pub fn build(
        &mut self,
        state: Preflow,
        group: &mut [TreeArc],
        check: &mut PeriodicCheck,
    ) -> Result<()> {
        self.members.clear();
        self.members.extend(group.iter().map(TreeArc::node));
        let old_root = state.node(self.members[0]).group.get();
        let mut start = 0;
        for position in 0..self.members.len() {
            let root = self.members[position];
            if state.node(root).height.get() != VISITED {
                start += self.grow(state, root, old_root, &mut group[start..], check)?;
            }
        }
        Ok(())
    }

    /// Grows a breadth-first tree into `tree`, and returns its size.
    fn grow(
        &mut self,
        state: Preflow,
        root: u32,
        old_root: u32,
        tree: &mut [TreeArc],
        check: &mut PeriodicCheck,
    ) -> Result<usize> {
        let side = state.node(root).height.get();
        let is_unvisited = |node: u32| {
            state.node(node).group.get() == old_root && state.node(node).height.get() == side
        };
        let attach = |slot: &mut TreeArc, branch: TreeArc| {
            state.node(branch.node()).height.set(VISITED);
            state.node(branch.node()).group.set(root);
            *slot = branch;
        };
        let (mut size, mut next) = (0, 0);
        let [nearly_saturated, saturated] = &mut self.deferred;
        nearly_saturated.clear();
        saturated.clear();
        nearly_saturated.push_back(TreeArc::root(root));
        while let Some(branch) = nearly_saturated.pop_front().or_else(|| saturated.pop_front()) {
            check.advance(1)?;
            if is_unvisited(branch.node()) {
                attach(&mut tree[size], branch);
                size += 1;
            }
            while next < size {
                let parent = tree[next].node();
                let arcs = state.network.arcs(parent);
                check.advance(arcs.len())?;
                next += 1;
                for &arc in arcs.iter().filter(|arc| is_unvisited(arc.head)) {
                    let (flow, capacity) = (state.flow(&arc).abs(), state.capacity(&arc));
                    if flow < NEARLY_SATURATED * capacity {
                        attach(&mut tree[size], TreeArc { parent, arc });
                        size += 1;
                    } else {
                        let queue =
                            if flow < capacity { &mut *nearly_saturated } else { &mut *saturated };
                        queue.push_back(TreeArc { parent, arc });
                    }
                }
            }
        }
        Ok(size)
    }
}

/// Gives a group its mean level and moves the excesses along its tree, as far as they fit.
/// Returns whether they all did.
#[inline]
pub fn fuse(state: Preflow, tree: &[TreeArc]) -> bool {
    // Measuring from one of the levels keeps a large offset out of the excesses.
    let root = tree[0].node();
    let origin = state.node(root).level.get();
    let (mut total, mut total_mass) = (0.0, 0.0);
    for branch in tree {
        let (node, mass) = (state.node(branch.node()), state.network.mass(branch.node()));
        let excess = node.excess.get() + mass * (node.level.get() - origin);
        node.excess.set(excess);
        total += excess;
        total_mass += mass;
    }
    let level = origin + total / total_mass;
    let shift = level - origin;
    let mut fits = true;
    for branch in tree.iter().rev() {
        let node = state.node(branch.node());
        node.level.set(level);
        node.group.set(root);
        let deficit = state.network.mass(branch.node()) * shift - node.excess.get();
        let left = if branch.is_root() { deficit } else { state.send(&branch.arc, deficit) };
        state.node(branch.parent).excess.add(left - deficit);
        node.excess.set(-left);
        fits &= left == 0.0 || branch.is_root();
    }
    fits
}

/// The trees that lie one after another in `forest`.
pub fn trees(forest: &[TreeArc]) -> impl Iterator<Item = &[TreeArc]> {
    forest.chunk_by(|_, next| !next.is_root())
}

pub fn trees_mut(forest: &mut [TreeArc]) -> impl Iterator<Item = &mut [TreeArc]> {
    forest.chunk_by_mut(|_, next| !next.is_root())
}
