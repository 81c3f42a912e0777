//! Graph handles, made from the forms in which callers hold graphs, and read back.

use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

use libc::c_void;

use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::options::{callback_only, repsel_options};
use super::pointers::{array, create, free, output, required, store};
use super::status::repsel_status;
use crate::graph::Graph;
use crate::prox::tv::TvPlan;
use crate::run::{Error, Result, Run};

/// An undirected graph with positive weights.
pub struct repsel_graph {
    pub(super) graph: Arc<Graph>,
    plan: OnceLock<TvPlan>,
}

impl repsel_graph {
    /// Made on first use. Threads that race each make one, so none waits on a lock.
    pub(super) fn tv_plan(&self, run: &Run) -> Result<&TvPlan> {
        if let Some(plan) = self.plan.get() {
            return Ok(plan);
        }
        let plan = TvPlan::prepare(&self.graph, None, run)?;
        Ok(self.plan.get_or_init(|| plan))
    }
}

impl From<Graph> for repsel_graph {
    fn from(graph: Graph) -> Self {
        Self { graph: Arc::new(graph), plan: OnceLock::new() }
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
    // SAFETY: the same conditions.
    unsafe { repsel_graph_new_with(nodes, from, to, weights, count, None, out) }
}

/// `repsel_graph_new`, which the progress callback of `options` can cancel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_graph_new_with(
    nodes: usize,
    from: *const usize,
    to: *const usize,
    weights: *const f64,
    count: usize,
    options: Option<&repsel_options>,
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
        let edges = (0..count).map(|e| (from[e], to[e], weights.get(e).copied().unwrap_or(1.0)));
        Ok(Graph::new_with(nodes, edges, &callback_only(options)?)?.into())
    })
}

/// Makes a graph from a square, symmetric or triangular matrix of weights in compressed sparse
/// rows or columns. `starts` holds `nodes + 1` offsets into `indices` and `weights`, from 0 up.
/// `starts` and `indices` hold integers of `index_bytes` bytes: 4 or 8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_graph_from_sparse(
    nodes: usize,
    starts: *const c_void,
    indices: *const c_void,
    index_bytes: usize,
    weights: *const f64,
    out: Option<&mut MaybeUninit<*mut repsel_graph>>,
) -> repsel_status {
    // SAFETY: the same conditions.
    unsafe {
        repsel_graph_from_sparse_with(nodes, starts, indices, index_bytes, weights, None, out)
    }
}

/// `repsel_graph_from_sparse`, which the progress callback of `options` can cancel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_graph_from_sparse_with(
    nodes: usize,
    starts: *const c_void,
    indices: *const c_void,
    index_bytes: usize,
    weights: *const f64,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_graph>>,
) -> repsel_status {
    create(out, || match index_bytes {
        // SAFETY: the header's rule on arrays.
        4 => unsafe { from_sparse::<i32>(nodes, starts.cast(), indices.cast(), weights, options) },
        // SAFETY: likewise.
        8 => unsafe { from_sparse::<i64>(nodes, starts.cast(), indices.cast(), weights, options) },
        _ => Err(Error::input(format!("index_bytes is {index_bytes}; it must be 4 or 8"))),
    })
}

/// # Safety
/// The arrays have the lengths that `repsel_graph_from_sparse` states.
unsafe fn from_sparse<I: Copy + Ord + Into<i64>>(
    nodes: usize,
    starts: *const I,
    indices: *const I,
    weights: *const f64,
    options: Option<&repsel_options>,
) -> Result<repsel_graph> {
    let widen = |index: I| index.into() as usize;
    // SAFETY: this function's own condition.
    let starts = unsafe { array(starts, nodes.saturating_add(1), "starts") }?;
    if widen(starts[0]) != 0 || !starts.is_sorted() {
        return Err(Error::input("starts must begin at 0 and never decrease"));
    }
    let count = widen(starts[nodes]);
    // SAFETY: likewise.
    let (indices, weights) =
        unsafe { (array(indices, count, "indices")?, array(weights, count, "weights")?) };
    let mut row = 0;
    let edges = indices.iter().zip(weights).enumerate().map(|(entry, (&col, &weight))| {
        while widen(starts[row + 1]) <= entry {
            row += 1;
        }
        (row, widen(col), weight)
    });
    Ok(Graph::new_with(nodes, edges, &callback_only(options)?)?.into())
}

/// Makes a graph from a dense, square, symmetric or triangular matrix of weights.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_graph_from_matrix(
    weights: Option<&repsel_matrix>,
    out: Option<&mut MaybeUninit<*mut repsel_graph>>,
) -> repsel_status {
    repsel_graph_from_matrix_with(weights, None, out)
}

/// `repsel_graph_from_matrix`, which the progress callback of `options` can cancel.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_graph_from_matrix_with(
    weights: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_graph>>,
) -> repsel_status {
    create(out, || {
        let weights = view(weights, "weights")?;
        let (rows, cols) = (weights.rows(), weights.cols());
        if rows != cols {
            return Err(Error::input(format!(
                "a graph's matrix must be square, not {rows} x {cols}"
            )));
        }
        let entries = (0..rows).flat_map(|i| (0..cols).map(move |j| (i, j, weights.get(i, j))));
        Ok(Graph::new_with(rows, entries, &callback_only(options)?)?.into())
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
