//! Maximum flow inside one group, from nodes in excess to nodes in deficit, by push and relabel.

use std::collections::VecDeque;

use super::preflow::{Preflow, TreeArc};
use crate::run::{PeriodicCheck, Result};

/// The height of a node from which no flow can reach a deficit.
pub const SOURCE_SIDE: u32 = u32::MAX;
/// The height of every other node, once the maximum flow is done.
pub const SINK_SIDE: u32 = 0;
/// Heights go stale as arcs saturate. A global relabelling follows one discharge for this many nodes.
const NODES_A_DISCHARGE: usize = 3;

#[derive(Default)]
pub struct MaxFlow {
    /// The nodes whose heights were measured, lowest first.
    reached: Vec<u32>,
    active: VecDeque<u32>,
}

impl MaxFlow {
    /// Moves all the excess that can move, and returns whether any is left. If so, the nodes at
    /// [`SOURCE_SIDE`] are the upper side of a minimum cut.
    pub fn solve(
        &mut self,
        state: Preflow,
        group: &[TreeArc],
        check: &mut PeriodicCheck,
    ) -> Result<bool> {
        loop {
            check.advance(group.len())?;
            let excesses = self.list_deficits(state, group);
            if excesses == 0 || self.relabel_all(state, excesses, check)? == 0 {
                return Ok(excesses > 0);
            }
            // One wave from the top lets excesses join up on their way, however far they go.
            self.active.clear();
            for position in (0..self.reached.len()).rev() {
                let node = self.reached[position];
                if state.node(node).excess.get() > 0.0 {
                    check.advance(state.network.arcs(node).len())?;
                    self.discharge::<false>(state, node);
                }
            }
            for _ in 0..self.reached.len() / NODES_A_DISCHARGE {
                let Some(node) = self.active.pop_front() else { break };
                check.advance(state.network.arcs(node).len())?;
                self.discharge::<true>(state, node);
            }
        }
    }

    /// Gives the deficits height 0 and the rest no height yet. Returns the number of nodes in excess.
    fn list_deficits(&mut self, state: Preflow, group: &[TreeArc]) -> usize {
        let mut excesses = 0;
        self.reached.clear();
        for branch in group {
            let node = state.node(branch.node());
            let excess = node.excess.get();
            node.height.set(if excess < 0.0 { 0 } else { SOURCE_SIDE });
            excesses += usize::from(excess > 0.0);
            if excess < 0.0 {
                self.reached.push(branch.node());
            }
        }
        excesses
    }

    /// Global relabelling: searches back from the deficits, until it has met all of the `excesses`
    /// or can go no further. Returns the number that it met.
    fn relabel_all(
        &mut self,
        state: Preflow,
        excesses: usize,
        check: &mut PeriodicCheck,
    ) -> Result<usize> {
        let (mut next, mut met) = (0, 0);
        while let Some(&node) = self.reached.get(next).filter(|_| met < excesses) {
            let arcs = state.network.arcs(node);
            check.advance(arcs.len())?;
            next += 1;
            let (root, height) = (state.node(node).group.get(), state.node(node).height.get());
            for arc in arcs {
                let other = state.node(arc.head);
                if other.group.get() == root
                    && other.height.get() == SOURCE_SIDE
                    && state.flow(arc) > -state.capacity(arc)
                {
                    other.height.set(height + 1);
                    self.reached.push(arc.head);
                    met += usize::from(other.excess.get() > 0.0);
                }
            }
        }
        Ok(met)
    }

    /// Pushes a node's excess downhill. If some is left, relabels the node and queues it again.
    /// `ENQUEUE` queues the nodes that gain an excess; a wave comes to them anyway.
    #[inline]
    fn discharge<const ENQUEUE: bool>(&mut self, state: Preflow, index: u32) {
        let node = state.node(index);
        let (root, height, mut excess) = (node.group.get(), node.height.get(), node.excess.get());
        let mut lowest = SOURCE_SIDE;
        for arc in state.network.arcs(index) {
            let other = state.node(arc.head);
            if other.group.get() != root || state.flow(arc) >= state.capacity(arc) {
                continue;
            }
            if other.height.get() >= height {
                lowest = lowest.min(other.height.get());
                continue;
            }
            let left = state.send(arc, excess).min(excess);
            let before = other.excess.get();
            let after = before + (excess - left);
            other.excess.set(after);
            if ENQUEUE && before <= 0.0 && after > 0.0 {
                self.active.push_back(arc.head);
            }
            excess = left;
            if excess == 0.0 {
                break;
            }
        }
        node.excess.set(excess);
        if excess > 0.0 {
            node.height.set(lowest.saturating_add(1));
            if lowest != SOURCE_SIDE {
                self.active.push_back(index);
            }
        }
    }
}
