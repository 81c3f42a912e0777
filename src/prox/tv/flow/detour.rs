//! Maximum flow inside a group whose tree has nearly carried it, by searches that stay local.
//!
//! Excesses move up the tree, last node first. Where an edge is full, a search finds a way round
//! to any earlier node. If there is none, the nodes that it met are cut off with their excess.

use super::max_flow::{CUT_OFF, LOWER};
use super::network::Arc;
use super::state::{Link, State};
use crate::prox::tv::BATCH;

/// Until the end, a node's height is its position in the tree, or the side it is cut off on.
const ABOVE: u32 = u32::MAX;
const BELOW: u32 = u32::MAX - 1;
/// Marks the position of a node that the current search has met. No network has 2³¹ nodes.
const MET: u32 = 1 << 31;
/// Push and relabel is quicker than reading more arcs than this, for each node and in all.
const ARCS_A_NODE: usize = 8;
const MAX_ARCS: usize = BATCH;
/// A long way round also takes up to this many times the excess off the full edge, so that values
/// which drift on in one direction do not call for the same search every time.
const RELIEF: f64 = 100.0;

/// A node that a search has met, by an arc from the node of an earlier step.
#[derive(Clone, Copy)]
struct Step {
    from: usize,
    arc: Arc,
}

enum Search {
    /// The last step of a way round.
    Found(Step),
    Enclosed,
    TooLong,
}

#[derive(Default)]
pub struct Detours {
    steps: Vec<Step>,
    arcs_left: usize,
}

impl Detours {
    /// Does what [`super::max_flow::MaxFlow::solve`] does, or returns `None` if that is too much
    /// work. Hangs nodes from better parents as it goes.
    pub fn solve(&mut self, state: State, tree: &mut [Link]) -> Option<bool> {
        (0..).zip(&*tree).for_each(|(position, link)| state.node(link.node()).height.set(position));
        self.arcs_left = MAX_ARCS.min(ARCS_A_NODE * tree.len());
        let mut excess_is_left = false;
        for link in tree[1..].iter_mut().rev() {
            if state.node(link.node()).excess.get() != 0.0 {
                excess_is_left |= !self.drain(state, link)?;
            }
        }
        if excess_is_left {
            // The root holds what balances the rest, and so decides the side of those not cut off.
            let root_is_above = state.node(tree[0].node()).excess.get() > 0.0;
            for link in tree {
                let height = &state.node(link.node()).height;
                let above = height.get() == ABOVE || (root_is_above && height.get() != BELOW);
                height.set(if above { CUT_OFF } else { LOWER });
            }
        }
        Some(excess_is_left)
    }

    /// Moves a node's excess, of either sign, to earlier nodes. Returns whether it all went.
    #[inline(always)]
    fn drain(&mut self, state: State, link: &mut Link) -> Option<bool> {
        let excess = &state.node(link.node()).excess;
        let left = -state.send(&link.arc, -excess.get());
        state.node(link.parent).excess.add(excess.get() - left);
        excess.set(left);
        while excess.get() != 0.0 {
            match self.search(state, link, left.signum()) {
                Search::Found(last) => self.augment(state, link, last, left.signum()),
                Search::Enclosed => {
                    let side = if left > 0.0 { ABOVE } else { BELOW };
                    self.steps.iter().for_each(|step| state.node(step.arc.head).height.set(side));
                    return Some(false);
                }
                Search::TooLong => return None,
            }
        }
        Some(true)
    }

    /// Searches breadth first through later nodes, by arcs that can take more flow of this sign.
    fn search(&mut self, state: State, link: &Link, sign: f64) -> Search {
        let start = state.node(link.node());
        let (name, position) = (start.group.get(), start.height.get());
        start.height.set(position | MET);
        self.steps.clear();
        self.steps.push(Step { from: 0, arc: link.arc });
        let (mut from, mut last, mut widest) = (0, None, 0.0);
        while last.is_none() && from < self.steps.len() {
            let arcs = state.network.arcs(self.steps[from].arc.head);
            let Some(arcs_left) = self.arcs_left.checked_sub(arcs.len()) else {
                return Search::TooLong;
            };
            self.arcs_left = arcs_left;
            for &arc in arcs {
                let other = state.node(arc.head);
                if other.group.get() != name || other.height.get() >= MET {
                    continue;
                }
                let spare = spare(state, &arc, sign);
                if other.height.get() > position && spare > 0.0 {
                    other.height.set(other.height.get() | MET);
                    self.steps.push(Step { from, arc });
                } else if spare > widest {
                    (last, widest) = (Some(Step { from, arc }), spare);
                }
            }
            from += 1;
        }
        for step in &self.steps {
            let height = &state.node(step.arc.head).height;
            height.set(height.get() & !MET);
        }
        last.map_or(Search::Enclosed, Search::Found)
    }

    /// Moves as much of the excess as fits along the way that ends with `last`.
    fn augment(&self, state: State, link: &mut Link, last: Step, sign: f64) {
        let before = |step: &Step| (step.from > 0).then(|| self.steps[step.from]);
        let way = std::iter::successors(Some(last), before).map(|step| step.arc);
        let room = way.clone().map(|arc| spare(state, &arc, sign)).fold(f64::INFINITY, f64::min);
        let excess = &state.node(link.node()).excess;
        let mut amount = room.min(excess.get().abs());
        excess.add(-sign * amount);
        if last.from == 0 {
            *link = Link::against(link.node(), last.arc);
        } else {
            let relief =
                (RELIEF * amount).min(0.5 * (room - amount)).min(state.capacity(&link.arc));
            state.send(&link.arc, sign * relief);
            state.node(link.parent).excess.add(-sign * relief);
            amount += relief;
        }
        for arc in way {
            // The narrowest edges must come out exactly full.
            let fills = spare(state, &arc, sign) <= amount;
            state.send(&arc, sign * if fills { f64::INFINITY } else { amount });
        }
        state.node(last.arc.head).excess.add(sign * amount);
    }
}

#[inline(always)]
fn spare(state: State, arc: &Arc, sign: f64) -> f64 {
    state.capacity(arc) - sign * state.flow(arc)
}
