//! The exact total-variation prox on a weighted graph:
//!
//! ```text
//! minimise over q   ½ Σ mᵢ (qᵢ − zᵢ)² + weight · Σ wᵢⱼ |qᵢ − qⱼ|,   each edge once
//! ```
//!
//! The dual puts a flow of at most `weight · w` on each edge, and mᵢ (zᵢ − qᵢ) is what flows out of
//! node i. A pair (q, flows) is optimal when each edge with unequal ends is full, flowing downhill.
//!
//! Components are solved one by one. One pass over a spanning tree shows whether a component fuses
//! into a single value. If not, chains and trees go to dynamic programming, and the rest to `flow`.

mod chain;
mod flow;
mod forest;
mod plan;
mod scales;
mod sets;
mod tree;

pub use plan::{TvPlan, WarmStart, Workspace};

use crate::data::{Matrix, simd};
use crate::run::{Error, Result, Run};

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
    run.for_each_with(items, Workspace::default, |workspace, (item, out)| {
        run.progress("total variation", (item * rows_an_item) as f64 / rows as f64)?;
        for (row, values) in (item * rows_an_item..).zip(out.chunks_mut(nodes)) {
            z.read_rows(&[row], values);
            if values.iter().fold(true, |modest, value| modest & (value.abs() <= HUGE)) {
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
}

/// The first `count` places of a buffer that only ever grows. Their contents are stale.
#[inline]
fn room<T: Default>(buffer: &mut Vec<T>, count: usize) -> &mut [T] {
    if buffer.len() < count {
        buffer.resize_with(count, T::default);
    }
    &mut buffer[..count]
}

#[inline]
fn largest_size(values: impl Iterator<Item = f64>) -> f64 {
    // Sizes order as their bits do, and a maximum of integers vectorises.
    f64::from_bits(values.map(|value| value.abs().to_bits()).fold(0, u64::max))
}

/// A check for cancellation reads the clock, which would show in the many calls on small graphs.
#[inline(always)]
fn check_if_large(work: usize, run: &Run) -> Result<()> {
    if work >= BATCH { run.check() } else { Ok(()) }
}

/// Checks for cancellation once in a batch of steps, counted from 0.
#[inline(always)]
fn check_at(step: usize, run: &Run) -> Result<()> {
    check_if_large(step % BATCH + 1, run)
}
