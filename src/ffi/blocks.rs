//! The building blocks that are useful alone: the weight graphs and the total-variation prox.

use std::mem::MaybeUninit;

use super::graph::repsel_graph;
use super::guard::guard;
use super::matrix::{repsel_matrix, view};
use super::options::{repsel_options, run_only, settings};
use super::pointers::{create, output, required};
use super::status::repsel_status;
use crate::graph::{dissimilarity_graph, similarity_graph};
use crate::prox::tv::prox_tv;
use crate::run::Error;

/// Joins the rows of `x` that are each among the other's `n_similar` nearest.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_similarity_graph(
    x: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_graph>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        Ok(similarity_graph(view(x, "X")?, &options, &run)?.into())
    })
}

/// Joins the rows of `x` that are each among the other's `n_dissimilar` farthest.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_dissimilarity_graph(
    x: Option<&repsel_matrix>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_graph>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        Ok(dissimilarity_graph(view(x, "X")?, &options, &run)?.into())
    })
}

/// For each row z of `z`, finds the exact minimiser q of
/// 1/2 |q - z|^2 + weight * sum over edges of w_ij |q_i - q_j|. `out` receives them row after row,
/// and `count` is rows * cols. The graph keeps what it learns, so later calls on it are faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_prox_tv(
    z: Option<&repsel_matrix>,
    graph: Option<&repsel_graph>,
    weight: f64,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let (z, graph, run) = (view(z, "z")?, required(graph, "graph")?, run_only(options)?);
        // SAFETY: the header's rule on arrays.
        let out = unsafe { output(out, count, z.rows() * z.cols(), "out") }?;
        prox_tv(z, graph.tv_plan(&run)?, weight, out, &run)
    })
}

/// The same for each column of `z`, which must be strided. `out` receives them column after column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_prox_tv_columns(
    z: Option<&repsel_matrix>,
    graph: Option<&repsel_graph>,
    weight: f64,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let (z, graph, run) = (view(z, "z")?, required(graph, "graph")?, run_only(options)?);
        z.require_entries("z")?;
        let columns = z.transposed().ok_or_else(|| Error::input("z must be a strided matrix"))?;
        // SAFETY: the header's rule on arrays.
        let out = unsafe { output(out, count, z.rows() * z.cols(), "out") }?;
        prox_tv(columns, graph.tv_plan(&run)?, weight, out, &run).map_err(Error::transposed)
    })
}
