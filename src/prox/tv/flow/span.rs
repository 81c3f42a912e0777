//! Spanning trees of groups. Most of a group's flow can be found along its tree in one pass.

use std::collections::VecDeque;

use super::state::{Link, State};
use crate::prox::tv::Pace;
use crate::run::Result;

/// The height of a node that has joined a tree.
const SPANNED: u32 = u32::MAX - 1;
/// Trees avoid edges that are fuller than this, as long as they can.
const TIGHT: f64 = 0.9;

#[derive(Default)]
pub struct Spanner {
    loose: Vec<u32>,
    /// Ways to extend a tree by an edge that is tight, and by one that is full.
    resorts: [VecDeque<Link>; 2],
}

impl Spanner {
    /// Makes a new group, with its tree, of each connected set of nodes of one height.
    pub fn span(&mut self, state: State, group: &mut [Link], pace: &mut Pace) -> Result<()> {
        self.loose.clear();
        self.loose.extend(group.iter().map(Link::node));
        let old_name = state.node(self.loose[0]).group.get();
        let mut start = 0;
        for position in 0..self.loose.len() {
            let root = self.loose[position];
            if state.node(root).height.get() != SPANNED {
                start += self.grow(state, root, old_name, &mut group[start..], pace)?;
            }
        }
        Ok(())
    }

    /// Grows a breadth-first tree into `tree`, and returns its size.
    fn grow(
        &mut self,
        state: State,
        root: u32,
        old_name: u32,
        tree: &mut [Link],
        pace: &mut Pace,
    ) -> Result<usize> {
        let side = state.node(root).height.get();
        let is_loose = |node: u32| {
            state.node(node).group.get() == old_name && state.node(node).height.get() == side
        };
        let attach = |slot: &mut Link, link: Link| {
            state.node(link.node()).height.set(SPANNED);
            state.node(link.node()).group.set(root);
            *slot = link;
        };
        let (mut size, mut next) = (0, 0);
        let [tight, full] = &mut self.resorts;
        tight.clear();
        full.clear();
        tight.push_back(Link::root(root));
        while let Some(link) = tight.pop_front().or_else(|| full.pop_front()) {
            pace.spend(1)?;
            if is_loose(link.node()) {
                attach(&mut tree[size], link);
                size += 1;
            }
            while next < size {
                let parent = tree[next].node();
                let arcs = state.network.arcs(parent);
                pace.spend(arcs.len())?;
                next += 1;
                for &arc in arcs.iter().filter(|arc| is_loose(arc.head)) {
                    let (flow, capacity) = (state.flow(&arc).abs(), state.capacity(&arc));
                    if flow < TIGHT * capacity {
                        attach(&mut tree[size], Link { parent, arc });
                        size += 1;
                    } else {
                        let resort = if flow < capacity { &mut *tight } else { &mut *full };
                        resort.push_back(Link { parent, arc });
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
pub fn fuse(state: State, tree: &[Link]) -> bool {
    // Measuring from one of the levels keeps a large offset out of the excesses.
    let root = tree[0].node();
    let origin = state.node(root).level.get();
    let (mut total, mut total_mass) = (0.0, 0.0);
    for link in tree {
        let (node, mass) = (state.node(link.node()), state.network.mass(link.node()));
        let excess = node.excess.get() + mass * (node.level.get() - origin);
        node.excess.set(excess);
        total += excess;
        total_mass += mass;
    }
    let level = origin + total / total_mass;
    let shift = level - origin;
    let mut fits = true;
    for link in tree.iter().rev() {
        let node = state.node(link.node());
        node.level.set(level);
        node.group.set(root);
        let deficit = state.network.mass(link.node()) * shift - node.excess.get();
        let left = if link.is_root() { deficit } else { state.send(&link.arc, deficit) };
        state.node(link.parent).excess.add(left - deficit);
        node.excess.set(-left);
        fits &= left == 0.0 || link.is_root();
    }
    fits
}

/// The trees that lie one after another in `links`.
pub fn trees(links: &[Link]) -> impl Iterator<Item = &[Link]> {
    links.chunk_by(|_, next| !next.is_root())
}

pub fn trees_mut(links: &mut [Link]) -> impl Iterator<Item = &mut [Link]> {
    links.chunk_by_mut(|_, next| !next.is_root())
}
