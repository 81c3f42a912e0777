//! A connected graph with the arcs that leave each node.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::graph::Edge;
use crate::prox::tv::{Masses, check_at};
use crate::run::{Result, Run};

/// An edge as seen from one end.
#[derive(Clone, Copy, Default)]
pub struct Arc {
    pub head: u32,
    pub edge: u32,
    /// The edge's weight, negated if the arc runs against the edge.
    pub weight: f64,
}

pub struct Network {
    /// Tells a warm start whether it belongs here. Never 0.
    pub identity: u64,
    /// What the whole graph calls each node.
    pub members: Vec<u32>,
    pub edges: Vec<Edge>,
    /// The depth of its breadth-first tree, which is at least half its diameter.
    pub depth: usize,
    /// Empty if all are 1.
    pub masses: Vec<f64>,
    first_arcs: Vec<u32>,
    arcs: Vec<Arc>,
}

impl Network {
    /// `edges` join positions in `members`; `masses` are those of the whole graph.
    pub(in crate::prox::tv) fn new(
        members: Vec<u32>,
        edges: Vec<Edge>,
        masses: Masses,
        run: &Run,
    ) -> Result<Self> {
        static MADE: AtomicU64 = AtomicU64::new(1);
        let mut first_arcs = vec![0; members.len() + 1];
        for (step, edge) in edges.iter().enumerate() {
            check_at(step, run)?;
            first_arcs[edge.from as usize] += 1;
            first_arcs[edge.to as usize] += 1;
        }
        for node in 0..members.len() {
            first_arcs[node + 1] += first_arcs[node];
        }
        let mut arcs = vec![Arc::default(); 2 * edges.len()];
        for (edge, &Edge { from, to, weight }) in edges.iter().enumerate().rev() {
            check_at(edge, run)?;
            for (tail, head, weight) in [(from, to, weight), (to, from, -weight)] {
                first_arcs[tail as usize] -= 1;
                arcs[first_arcs[tail as usize] as usize] = Arc { head, edge: edge as u32, weight };
            }
        }
        let (masses, _) = masses.gather(members.iter().copied());
        let identity = MADE.fetch_add(1, Ordering::Relaxed);
        Ok(Self { identity, members, edges, depth: 0, masses, first_arcs, arcs })
    }

    #[inline(always)]
    pub fn arcs(&self, node: u32) -> &[Arc] {
        let node = node as usize;
        &self.arcs[self.first_arcs[node] as usize..self.first_arcs[node + 1] as usize]
    }

    #[inline(always)]
    pub fn mass(&self, node: u32) -> f64 {
        Masses(&self.masses).of(node as usize)
    }
}
