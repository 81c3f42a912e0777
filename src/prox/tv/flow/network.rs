//! A connected graph with the arcs that leave each node.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::graph::{Adjacency, Arc, Edge};
use crate::prox::tv::Masses;
use crate::run::{Result, Run};

pub struct Network {
    /// Tells a warm start whether it belongs here. Never 0.
    pub id: u64,
    /// Each node's number in the whole graph.
    pub members: Vec<u32>,
    pub edges: Vec<Edge>,
    pub adjacency: Adjacency,
    /// The depth of its breadth-first tree, which is at least half its diameter.
    pub depth: usize,
    /// Empty if all are 1.
    pub masses: Vec<f64>,
}

impl Network {
    /// `edges` join positions in `members`; `masses` are those of the whole graph.
    pub(in crate::prox::tv) fn new(
        members: Vec<u32>,
        edges: Vec<Edge>,
        masses: Masses,
        run: &Run,
    ) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let adjacency = Adjacency::new(members.len(), &edges, run)?;
        let (masses, _) = masses.gather(members.iter().copied());
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Ok(Self { id, members, edges, adjacency, depth: 0, masses })
    }

    #[inline(always)]
    pub fn arcs(&self, node: u32) -> &[Arc] {
        self.adjacency.arcs(node)
    }

    #[inline(always)]
    pub fn mass(&self, node: u32) -> f64 {
        Masses(&self.masses).of(node as usize)
    }
}
