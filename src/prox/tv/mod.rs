//! The exact total-variation prox on a weighted graph:
//!
//! ```text
//! minimise over q   ½ Σ mᵢ (qᵢ − zᵢ)² + weight · Σ wᵢⱼ |qᵢ − qⱼ|,   each edge once
//! ```
//!
//! The dual puts a flow of at most `weight · w` on each edge, and mᵢ (zᵢ − qᵢ) is what flows out of
//! node i. A pair (q, flows) is optimal when each edge with unequal ends is full, flowing downhill.
//!
//! Each component goes to the solver for its shape: `small` for short chains and cycles, `chain`,
//! `tree`, and `flow` for the rest. The last two are spared if one pass over a spanning tree shows
//! that the component fuses into a single value.

mod chain;
mod components;
mod flow;
mod pace;
mod plan;
mod scales;
mod sets;
mod small;
mod tree;

pub use plan::{TvPlan, WarmStart, Workspace};

use crate::data::Matrix;
use crate::linalg::simd;
use crate::run::{Error, Result, Run};
use pace::{Pace, check_at, check_if_large};

/// Levels closer than this share of the largest |z| differ by rounding alone, and are made equal.
const RESOLUTION: f64 = 16.0 * f64::EPSILON;
/// Steps of work between checks for cancellation, and in one parallel item.
const BATCH: usize = 1 << 14;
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
    let rows_an_item = BATCH.div_ceil(nodes);
    let items = out.chunks_mut(rows_an_item * nodes).enumerate();
    let workspace = || plan.workspace();
    run.for_each_with(items, workspace, |workspace, (item, out)| {
        let workspace = workspace.as_mut().map_err(|error| error.clone())?;
        run.progress("total variation", (item * rows_an_item) as f64 / rows as f64)?;
        for (row, values) in (item * rows_an_item..).zip(out.chunks_mut(nodes)) {
            z.read_rows(&[row], values);
            if largest_in(values) <= HUGE {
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

/// The first `count` places of a buffer that only ever grows. Their contents are stale.
#[inline]
fn room<T: Default>(buffer: &mut Vec<T>, count: usize) -> &mut [T] {
    if buffer.len() < count {
        buffer.resize_with(count, T::default);
    }
    &mut buffer[..count]
}

/// The largest size, or NaN if there is one.
fn largest_in(values: &[f64]) -> f64 {
    simd::vectorized(
        #[inline(always)]
        || largest_size(values.iter().copied()),
    )
}

#[inline(always)]
fn largest_size(values: impl Iterator<Item = f64>) -> f64 {
    // Sizes order as their bits do, and a maximum of integers vectorises.
    f64::from_bits(values.map(|value| value.abs().to_bits()).fold(0, u64::max))
}
