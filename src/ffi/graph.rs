//! Graph handles.

use std::mem::MaybeUninit;
use std::sync::Arc;

use super::guard::guard;
use super::pointers::{array, create, free, output, required, store};
use super::status::repsel_status;
use crate::graph::{Edge, Graph};
use crate::run::memory;

/// An undirected graph with positive weights.
pub struct repsel_graph {
    pub(super) graph: Arc<Graph>,
}

impl From<Graph> for repsel_graph {
    fn from(graph: Graph) -> Self {
        Self { graph: Arc::new(graph) }
    }
}

/// Makes a graph of `nodes` nodes from `count` edges `(from[e], to[e])`. NULL `weights` are all 1.
/// Self-loops and zero weights are dropped. An edge may be listed in both directions, as in a
/// symmetric matrix, if the weights agree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_graph_new(
    nodes: usize,
    from: *const usize,
    to: *const usize,
    weights: *const f64,
    count: usize,
    out: Option<&mut MaybeUninit<*mut repsel_graph>>,
) -> repsel_status {
    create(out, || {
        let weight_count = if weights.is_null() { 0 } else { count };
        // SAFETY: the header's rule on arrays.
        let (from, to, weights) = unsafe {
            (
                array(from, count, "from")?,
                array(to, count, "to")?,
                array(weights, weight_count, "weights")?,
            )
        };
        memory::ensure::<Edge>(&[2, count], "the graph")?;
        let edges = (0..count).map(|e| (from[e], to[e], weights.get(e).copied().unwrap_or(1.0)));
        Ok(Graph::new(nodes, edges)?.into())
    })
}

/// The numbers of nodes and of edges, each edge counted once.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_graph_size(
    graph: Option<&repsel_graph>,
    nodes: Option<&mut MaybeUninit<usize>>,
    edges: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| {
        let graph = &required(graph, "graph")?.graph;
        store(nodes, graph.nodes());
        store(edges, graph.edges().len());
        Ok(())
    })
}

/// Copies out each edge once, sorted, with `from[e] < to[e]`. `count` is the number of edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_graph_edges(
    graph: Option<&repsel_graph>,
    from: *mut usize,
    to: *mut usize,
    weights: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let edges = required(graph, "graph")?.graph.edges();
        // SAFETY: the header's rule on arrays.
        let (from, to, weights) = unsafe {
            (
                output(from, count, edges.len(), "from")?,
                output(to, count, edges.len(), "to")?,
                output(weights, count, edges.len(), "weights")?,
            )
        };
        for (e, edge) in edges.iter().enumerate() {
            (from[e], to[e], weights[e]) = (edge.from as usize, edge.to as usize, edge.weight);
        }
        Ok(())
    })
}

/// Frees a graph.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_graph_free(graph: Option<Box<repsel_graph>>) {
    free(graph);
}
