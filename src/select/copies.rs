//! Samples that are copies of one another, of which only one is worth picking.
//!
//! Copies here may differ by rounding. The neighbour search has a stricter kind, for its exact ties.

use crate::neighbors::ExactDistance;
use crate::neighbors::projection::sort_along;
use crate::run::{Result, Run};
use crate::space::Samples;

/// Samples are copies if they are within this share of the data's typical spread.
const TOLERANCE: f64 = 1e-9;

/// For each sample, a sample that stands for it and for all its copies.
pub(super) fn originals(samples: &Samples, run: &Run) -> Result<Vec<usize>> {
    let (count, mut rng) = (samples.count(), fastrand::Rng::with_seed(0));
    let entry = |_| (0.5 + rng.f64()) * if rng.bool() { 1.0 } else { -1.0 };
    let direction: Vec<f64> = (0..samples.dim()).map(entry).collect();
    let mut originals: Vec<usize> = (0..count).collect();
    let line = sort_along(samples, &originals, &direction, run)?;
    let tolerance = TOLERANCE * (line[3 * count / 4].0 - line[count / 4].0);
    let mut exact = ExactDistance::new(samples);
    let (mut place, mut original) = line[0];
    for (step, &(next_place, next)) in line.iter().enumerate().skip(1) {
        if next_place - place <= tolerance && exact.measure(original, next).sqrt() <= tolerance {
            originals[next] = original;
        } else {
            (place, original) = (next_place, next);
        }
        if step % 256 == 0 {
            run.check()?;
        }
    }
    Ok(originals)
}

/// By sample, the total weight of those that it leads, relative to the largest weight given.
pub(super) fn pooled_weights(leaders: &[usize], weights: Option<&[f64]>) -> Vec<f64> {
    let largest = weights.into_iter().flatten().fold(f64::MIN_POSITIVE, |max, w| w.max(max));
    let mut totals = vec![0.0; leaders.len()];
    for (sample, &leader) in leaders.iter().enumerate() {
        totals[leader] += weights.map_or(1.0, |weights| weights[sample] / largest);
    }
    totals
}

/// Appends the allowed samples that are not yet picked, in their order, until there are `k`.
pub(super) fn fill_with_copies(allowed: &[bool], picks: &mut Vec<usize>, k: usize) {
    let mut open = allowed.to_vec();
    picks.iter().for_each(|&pick| open[pick] = false);
    let needed = k.saturating_sub(picks.len());
    picks.extend((0..open.len()).filter(|&sample| open[sample]).take(needed));
}
