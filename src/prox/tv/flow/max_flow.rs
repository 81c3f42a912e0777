//! Maximum flow inside one group, from nodes in excess to nodes in deficit, by push and relabel.

use std::collections::VecDeque;

use super::state::{Link, State};
use crate::prox::tv::Pace;
use crate::run::Result;

/// The height of a node from which no flow can reach a deficit.
pub const CUT_OFF: u32 = u32::MAX;
/// The height of a node that is not cut off, once the maximum flow is done.
pub const LOWER: u32 = 0;
/// Heights go stale as arcs fill. They are measured again after one discharge for this many nodes.
const NODES_A_DISCHARGE: usize = 3;

#[derive(Default)]
pub struct MaxFlow {
    /// The nodes whose heights were measured, lowest first.
    reached: Vec<u32>,
    active: VecDeque<u32>,
}

impl MaxFlow {
    /// Moves all the excess that can move, and returns whether any is left. If so, the nodes that
    /// are [`CUT_OFF`] are the upper side of a minimum cut.
    pub fn solve(&mut self, state: State, group: &[Link], pace: &mut Pace) -> Result<bool> {
        loop {
            pace.spend(group.len())?;
            let excesses = self.list_deficits(state, group);
            if excesses == 0 || self.measure_heights(state, excesses, pace)? == 0 {
                return Ok(excesses > 0);
            }
            // One wave from the top lets excesses join up on their way, however far they go.
            self.active.clear();
            for position in (0..self.reached.len()).rev() {
                let node = self.reached[position];
                if state.node(node).excess.get() > 0.0 {
                    pace.spend(state.network.arcs(node).len())?;
                    self.discharge::<false>(state, node);
                }
            }
            for _ in 0..self.reached.len() / NODES_A_DISCHARGE {
                let Some(node) = self.active.pop_front() else { break };
                pace.spend(state.network.arcs(node).len())?;
                self.discharge::<true>(state, node);
            }
        }
    }

    /// Gives the deficits height 0 and cuts off the rest. Returns the number of nodes in excess.
    fn list_deficits(&mut self, state: State, group: &[Link]) -> usize {
        let mut excesses = 0;
        self.reached.clear();
        for link in group {
            let node = state.node(link.node());
            let excess = node.excess.get();
            node.height.set(if excess < 0.0 { 0 } else { CUT_OFF });
            excesses += usize::from(excess > 0.0);
            if excess < 0.0 {
                self.reached.push(link.node());
            }
        }
        excesses
    }

    /// Searches back from the deficits, until it has met all of the `excesses` or can go no
    /// further. Returns the number that it met.
    fn measure_heights(&mut self, state: State, excesses: usize, pace: &mut Pace) -> Result<usize> {
        let (mut next, mut met) = (0, 0);
        while let Some(&node) = self.reached.get(next).filter(|_| met < excesses) {
            let arcs = state.network.arcs(node);
            pace.spend(arcs.len())?;
            next += 1;
            let (name, height) = (state.node(node).group.get(), state.node(node).height.get());
            for arc in arcs {
                let other = state.node(arc.head);
                if other.group.get() == name
                    && other.height.get() == CUT_OFF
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

    /// Pushes a node's excess downhill. If some is left, raises the node and queues it again.
    /// `WAKE` queues the nodes that gain an excess; a wave comes to them anyway.
    #[inline]
    fn discharge<const WAKE: bool>(&mut self, state: State, index: u32) {
        let node = state.node(index);
        let (name, height, mut excess) = (node.group.get(), node.height.get(), node.excess.get());
        let mut lowest = CUT_OFF;
        for arc in state.network.arcs(index) {
            let other = state.node(arc.head);
            if other.group.get() != name || state.flow(arc) >= state.capacity(arc) {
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
            if WAKE && before <= 0.0 && after > 0.0 {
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
            if lowest != CUT_OFF {
                self.active.push_back(index);
            }
        }
    }
}
