//! Maximum flow inside one group, from nodes in excess to nodes in deficit, by push and relabel.

use std::collections::VecDeque;

use super::state::{Link, State};
use crate::prox::tv::BATCH;
use crate::run::{Result, Run};

/// The height of a node from which no flow can reach a deficit.
pub const CUT_OFF: u32 = u32::MAX;

#[derive(Default)]
pub struct MaxFlow {
    reached: Vec<u32>,
    active: VecDeque<u32>,
}

impl MaxFlow {
    /// Moves all the excess that can move. The nodes left [`CUT_OFF`] are the upper side of a
    /// minimum cut.
    pub fn solve(&mut self, state: State, group: &[Link], run: &Run) -> Result<()> {
        loop {
            self.measure_heights(state, group, run)?;
            if self.active.is_empty() {
                return Ok(());
            }
            // Heights go stale as arcs fill, so they are measured again after about as much work.
            for step in 1..=self.reached.len() {
                let Some(node) = self.active.pop_front() else { break };
                self.discharge(state, node);
                if step.is_multiple_of(BATCH) {
                    run.check()?;
                }
            }
        }
    }

    /// Searches back from the deficits, and queues the excesses that it finds, farthest first.
    fn measure_heights(&mut self, state: State, group: &[Link], run: &Run) -> Result<()> {
        let name = state.node(group[0].node()).group.get();
        self.reached.clear();
        self.active.clear();
        for link in group {
            let node = state.node(link.node());
            let in_deficit = node.excess.get() < 0.0;
            node.height.set(if in_deficit { 0 } else { CUT_OFF });
            if in_deficit {
                self.reached.push(link.node());
            }
        }
        let mut next = 0;
        while let Some(&node) = self.reached.get(next) {
            next += 1;
            if next.is_multiple_of(BATCH) {
                run.check()?;
            }
            let height = state.node(node).height.get() + 1;
            for arc in state.network.arcs(node) {
                let other = state.node(arc.head);
                if other.group.get() == name
                    && other.height.get() == CUT_OFF
                    && state.flow(arc) > -state.capacity(arc)
                {
                    other.height.set(height);
                    self.reached.push(arc.head);
                    if other.excess.get() > 0.0 {
                        self.active.push_front(arc.head);
                    }
                }
            }
        }
        Ok(())
    }

    /// Pushes a node's excess downhill. If some is left, raises the node and queues it again.
    #[inline]
    fn discharge(&mut self, state: State, index: u32) {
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
            other.excess.set(before + (excess - left));
            if before <= 0.0 && other.excess.get() > 0.0 {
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
