//! The order in which brute force compares the samples. It changes the time, never the result.

use crate::linalg::simd::dot;
use crate::neighbors::projection::{mean, widest_direction};
use crate::neighbors::{LANES, Quantized};
use crate::run::{Result, Run};

/// A mean, or the direction of a cut, is estimated from this many samples.
const PROBES: usize = 64;

/// In a random order the best so far seldom changes, even if the samples came sorted.
pub(super) fn shuffle(order: &mut [u32]) {
    fastrand::Rng::with_seed(0).shuffle(order);
}

/// Moves to the front the `count` samples that lie farthest from the mean: most samples' farthest
/// neighbours are among them.
pub(super) fn outermost_first(
    codes: &Quantized,
    order: &mut [u32],
    count: usize,
    run: &Run,
) -> Result<()> {
    let mean = mean(&probes(codes, order, 16 * PROBES));
    let mut line = project(codes, order, &mean, run)?;
    for (place, sample) in &mut line {
        *place = 2.0 * *place - codes.scales[*sample as usize].squared_norm;
    }
    cut(&mut line, count.min(order.len() - 1), order);
    Ok(())
}

/// Brings similar samples together, by halving along the widest direction until a panel is left.
pub(super) fn gather(codes: &Quantized, order: &mut [u32], run: &Run) -> Result<()> {
    let mut parts = vec![order];
    while !parts.is_empty() {
        let halves = run.map(parts, |part| {
            let direction = widest_direction(probes(codes, part, PROBES));
            let mut line = project(codes, part, &direction, run)?;
            let half = (part.len() / 2).next_multiple_of(LANES).min(part.len() - 1);
            cut(&mut line, half, part);
            Ok(<[_; 2]>::from(part.split_at_mut(half)))
        })?;
        parts = halves.into_iter().flatten().filter(|part| part.len() > LANES).collect();
    }
    Ok(())
}

/// Writes the samples of `line` to `order`, the `count` lowest first.
fn cut(line: &mut [(f32, u32)], count: usize, order: &mut [u32]) {
    line.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
    order.iter_mut().zip(line).for_each(|(sample, entry)| *sample = entry.1);
}

fn project(
    codes: &Quantized,
    members: &[u32],
    direction: &[f32],
    run: &Run,
) -> Result<Vec<(f32, u32)>> {
    let (mut point, mut line) = (vec![0.0; codes.dim()], Vec::with_capacity(members.len()));
    for part in members.chunks(4096) {
        run.check()?;
        line.extend(part.iter().map(|&member| {
            codes.decode(member, &mut point);
            (dot(&point, direction), member)
        }));
    }
    Ok(line)
}

fn probes(codes: &Quantized, members: &[u32], most: usize) -> Vec<Vec<f32>> {
    codes.decoded(members.iter().step_by(members.len().div_ceil(most)))
}
