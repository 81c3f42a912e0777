//! A connected graph with the arcs that leave each node.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::graph::{Adjacency, Arc, Edge};
use crate::prox::tv::{Masses, TASK_NODES};
use crate::run::{Result, Run, check_at};

/// The most blocks that the nodes are cut into. More would have too few edges between each two.
const MAX_BLOCKS: usize = 16;

/// Tiles that share no node, so that threads can work on them at once, each within its cache. A tile
/// is the range of the edges between two blocks of nodes, or within one.
type Round = Vec<Range<usize>>;

pub struct Network {
    /// Tells a warm start whether it belongs here. Never 0.
    pub id: u64,
    /// Each node's number in the whole graph.
    pub members: Vec<u32>,
    pub edges: Vec<Edge>,
    pub rounds: Vec<Round>,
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
        let (edges, rounds) = into_tiles(edges, members.len(), run)?;
        let adjacency = Adjacency::new(members.len(), &edges, run)?;
        let (masses, _) = masses.gather(members.iter().copied());
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Ok(Self { id, members, edges, rounds, adjacency, depth: 0, masses })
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

/// Sorts edges by tile. Blocks a and b meet in round a XOR b.
fn into_tiles(edges: Vec<Edge>, nodes: usize, run: &Run) -> Result<(Vec<Edge>, Vec<Round>)> {
    if nodes <= TASK_NODES {
        let all = 0..edges.len();
        return Ok((edges, vec![vec![all]]));
    }
    let bits = nodes.div_ceil(MAX_BLOCKS).max(TASK_NODES).next_power_of_two().ilog2();
    let tile = |edge: &Edge| {
        let (from, to) = (edge.from as usize >> bits, edge.to as usize >> bits);
        (from ^ to) * MAX_BLOCKS + from.min(to)
    };
    let (mut tiles, mut end) = (vec![0..0; MAX_BLOCKS * MAX_BLOCKS], 0);
    edges.iter().for_each(|edge| tiles[tile(edge)].end += 1);
    for tile in &mut tiles {
        (*tile, end) = (end..end, end + tile.end);
    }
    let mut sorted = edges.clone();
    for (step, edge) in edges.iter().enumerate() {
        check_at(step, run)?;
        let tile = &mut tiles[tile(edge)];
        (sorted[tile.end], tile.end) = (*edge, tile.end + 1);
    }
    let in_use =
        |round: &[Range<usize>]| round.iter().filter(|tile| !tile.is_empty()).cloned().collect();
    Ok((sorted, tiles.chunks(MAX_BLOCKS).map(in_use).collect()))
}
