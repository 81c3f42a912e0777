//! A connected graph with the arcs that leave each node.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::graph::Edge;
use crate::prox::tv::Masses;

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
    pub fn new(members: Vec<u32>, edges: Vec<Edge>, masses: Option<&[f64]>) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(1);
        let mut first_arcs = vec![0; members.len() + 1];
        for edge in &edges {
            first_arcs[edge.from as usize] += 1;
            first_arcs[edge.to as usize] += 1;
        }
        for node in 0..members.len() {
            first_arcs[node + 1] += first_arcs[node];
        }
        let mut arcs = vec![Arc::default(); 2 * edges.len()];
        for (edge, &Edge { from, to, weight }) in edges.iter().enumerate().rev() {
            for (tail, head, weight) in [(from, to, weight), (to, from, -weight)] {
                first_arcs[tail as usize] -= 1;
                arcs[first_arcs[tail as usize] as usize] = Arc { head, edge: edge as u32, weight };
            }
        }
        let gather = |masses: &[f64]| members.iter().map(|&node| masses[node as usize]).collect();
        let masses = masses.map(gather).unwrap_or_default();
        let identity = MADE.fetch_add(1, Ordering::Relaxed);
        Self { identity, members, edges, depth: 0, masses, first_arcs, arcs }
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
