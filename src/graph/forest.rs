//! Adjacency lists, and breadth-first spanning forests.

use super::Edge;
use crate::run::{Result, Run, check_at, memory};

/// An edge as seen from one end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Arc {
    pub head: u32,
    pub edge: u32,
    /// The edge's weight, negated if the arc runs against the edge.
    pub weight: f64,
}

/// The arcs that leave each node, in the order of their edges.
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    arcs: Vec<Arc>,
}

impl Adjacency {
    /// There must be fewer than 2³¹ edges.
    pub fn new(nodes: usize, edges: &[Edge], run: &Run) -> Result<Self> {
        let mut starts = vec![0; nodes + 1];
        for (step, edge) in edges.iter().enumerate() {
            check_at(step, run)?;
            starts[edge.from as usize] += 1;
            starts[edge.to as usize] += 1;
        }
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let mut arcs = Vec::with_capacity(2 * edges.len());
        memory::prefer_large_pages(arcs.as_ptr(), 2 * edges.len());
        arcs.resize(2 * edges.len(), Arc::default());
        for (edge, &Edge { from, to, weight }) in edges.iter().enumerate().rev() {
            check_at(edge, run)?;
            for (tail, head, weight) in [(from, to, weight), (to, from, -weight)] {
                starts[tail as usize] -= 1;
                arcs[starts[tail as usize] as usize] = Arc { head, edge: edge as u32, weight };
            }
        }
        Ok(Self { starts, arcs })
    }

    #[inline(always)]
    pub fn arcs(&self, node: u32) -> &[Arc] {
        &self.arcs[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// A breadth-first tree from each of the `roots` that no earlier tree has reached.
    pub fn forest(&self, roots: impl IntoIterator<Item = u32>, run: &Run) -> Result<Forest> {
        let (mut forest, mut seen) = (Forest::default(), vec![false; self.starts.len() - 1]);
        let mut visit = |forest: &mut Forest, node: u32, parent: usize, weight: f64| {
            if !std::mem::replace(&mut seen[node as usize], true) {
                forest.nodes.push(node);
                forest.parents.push(parent as u32);
                forest.weights.push(weight);
            }
        };
        let mut position = 0;
        for root in roots {
            visit(&mut forest, root, position, 0.0);
            while let Some(&node) = forest.nodes.get(position) {
                check_at(position, run)?;
                for arc in self.arcs(node) {
                    visit(&mut forest, arc.head, position, arc.weight.abs());
                }
                position += 1;
            }
        }
        Ok(forest)
    }
}

/// Trees one after another, with every parent before its children. Each list is by position.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forest {
    pub nodes: Vec<u32>,
    /// The parent's position. A root is its own parent.
    pub parents: Vec<u32>,
    /// The weight of the edge to the parent, or 0 at a root.
    pub weights: Vec<f64>,
}
