//! The exact total-variation prox on a weighted graph:
//!
//! ```text
//! minimise over q   ½ Σ mᵢ (qᵢ − zᵢ)² + weight · Σ wᵢⱼ |qᵢ − qⱼ|,   each edge once
//! ```
//!
//! The dual puts a flow of at most `weight · w` on each edge, and mᵢ (zᵢ − qᵢ) is what flows out of
//! node i. A pair (q, flows) is optimal when each edge with unequal ends is saturated, with its flow
//! running from the higher value to the lower. A *level* is the value that fused nodes share.
//!
//! Each component goes to the solver for its shape: `small` for short chains and cycles, `chain`,
//! `tree`, and `flow` for the rest. The last two are skipped if one pass over a spanning tree shows
//! that the component fuses into a single value.

mod chain;
mod components;
mod flow;
mod plan;
mod scales;
mod small;
mod tree;
mod union_find;

pub use plan::{TvPlan, WarmStart, Workspace};

use crate::data::Matrix;
use crate::graph::Graph;
use crate::linalg::simd;
use crate::run::{ENTRY_WORK, Error, Result, Run, TASK_WORK, memory, task_size};

/// Levels closer than this share of the largest |z| differ by rounding alone, and are made equal.
const RESOLUTION: f64 = 16.0 * f64::EPSILON;
/// The work of the prox for each node, and so the nodes in one task for a thread.
pub(crate) const NODE_WORK: usize = 8 * ENTRY_WORK;
const TASK_NODES: usize = TASK_WORK / NODE_WORK;
/// Values above this are scaled down by it, so that their sums stay finite. A power of two.
const HUGE: f64 = f64::from_bits((1023 + 512) << 52);

/// Writes the prox of each row of `z` to `out`, row after row.
pub fn prox_tv(z: Matrix, plan: &TvPlan, weight: f64, out: &mut [f64], run: &Run) -> Result<()> {
    z.require_entries("z")?;
    let (rows, nodes) = (z.rows(), z.cols());
    plan.check_input(nodes, weight)?;
    if out.len() != rows * nodes {
        let length = out.len();
        return Err(Error::input(format!(
            "the output holds {length} values, not {rows} x {nodes}"
        )));
    }
    let rows_a_task = task_size(nodes * NODE_WORK);
    let tasks = out.chunks_mut(rows_a_task * nodes).enumerate();
    let workspace = || plan.workspace();
    run.for_each_with(tasks, workspace, |workspace, (task, out)| {
        let workspace = workspace.as_mut().map_err(|error| error.clone())?;
        run.progress("total variation", (task * rows_a_task) as f64 / rows as f64)?;
        for (row, values) in (task * rows_a_task..).zip(out.chunks_mut(nodes)) {
            z.read_rows(&[row], values);
            if max_magnitude(values) <= HUGE {
                plan.apply(values, weight, workspace, run)?;
            } else {
                require_finite(values, row)?;
                simd::scale(values, 1.0 / HUGE);
                plan.apply(values, weight / HUGE, workspace, run)?;
                simd::scale(values, HUGE);
            }
        }
        Ok(())
    })
}

/// Σ w |value(i) − value(j)| over the edges.
pub(crate) fn total_variation(graph: &Graph, value: impl Fn(usize) -> f64) -> f64 {
    let edges = graph.edges().iter();
    edges.map(|e| e.weight * (value(e.from as usize) - value(e.to as usize)).abs()).sum()
}

fn require_finite(values: &[f64], row: usize) -> Result<()> {
    let Some(col) = values.iter().position(|value| !value.is_finite()) else { return Ok(()) };
    let text = format!("z has {} at row #, column #; every value must be finite", values[col]);
    Err(Error::input(text).at(&[row, col]))
}

/// Node masses. An empty slice stands for all ones, which spares long chains an array.
#[derive(Clone, Copy)]
struct Masses<'a>(&'a [f64]);

impl Masses<'_> {
    #[inline(always)]
    fn of(self, node: usize) -> f64 {
        self.0.get(node).copied().unwrap_or(1.0)
    }

    /// The masses of these nodes, again empty for all ones, and their sum.
    fn gather(self, nodes: impl ExactSizeIterator<Item = u32>) -> (Vec<f64>, f64) {
        if self.0.is_empty() {
            return (Vec::new(), nodes.len() as f64);
        }
        let masses: Vec<f64> = nodes.map(|node| self.0[node as usize]).collect();
        let total = masses.iter().sum();
        (masses, total)
    }
}

/// The first `count` entries of a buffer that only ever grows. Their contents are stale.
#[inline]
fn buffer_of<T: Default>(buffer: &mut Vec<T>, count: usize) -> &mut [T] {
    if buffer.len() < count {
        buffer.reserve(count - buffer.len());
        memory::prefer_large_pages(buffer.as_ptr(), count);
        buffer.resize_with(count, T::default);
    }
    &mut buffer[..count]
}

/// The largest magnitude, or NaN if there is one.
fn max_magnitude(values: &[f64]) -> f64 {
    simd::vectorized(
        #[inline(always)]
        || max_magnitude_of(values.iter().copied()),
    )
}

#[inline(always)]
fn max_magnitude_of(values: impl Iterator<Item = f64>) -> f64 {
    // Magnitudes order as their bits do, and a maximum of integers vectorises.
    f64::from_bits(values.map(|value| value.abs().to_bits()).fold(0, u64::max))
}
