//! How far each sample lies outside the rest.
//!
//! A sample is measured at two scales. The distance to its 5th neighbour finds one that is
//! isolated. The radius that takes in 40% of the data finds one that is remote, even among others
//! like it. Each becomes robust standard deviations above the typical value; the score is the
//! larger. Copies count once, and large data is measured against a fixed sample of itself.
//!
//! When outliers range from the far to the barely noticeable, more of them hide just under the
//! threshold, where `select` would find them first. All scores are then stretched to expose those.

use super::copies::originals;
use crate::neighbors::{Points, Quantizer, Table};
use crate::run::{Result, Run, memory};
use crate::space::Samples;

/// A sample that scores above this is an outlier.
pub const THRESHOLD: f64 = 3.5;
const NEIGHBOR: usize = 5;
const BULK_SHARE: f64 = 0.4;
/// Fewer distinct samples than this cannot say what is typical.
const MIN_DISTINCT: usize = 10;
const MAX_REFERENCES: usize = 1024;
/// Samples that one task measures.
const BLOCK: usize = 192;
/// The standard deviation of normal data, in median absolute deviations.
const SIGMA_PER_DEVIATION: f64 = 1.4826;
/// On a lattice most distances are equal, and a hair more must not count as far.
const MIN_RELATIVE_SPREAD: f64 = 0.02;
/// The least spread of the bulk's radius, as a multiple of its growth from half the bulk.
const SPREAD_PER_GROWTH: f64 = 1.25;
/// Values above this many standard deviations are left out of the next estimate of what is typical.
const CLIP: f64 = 3.0;
/// The outliers that are taken to hide under the threshold, for each one within twice of it.
const HIDDEN_PER_MARGINAL: usize = 2;
/// No sample within this many standard deviations is ever taken for an outlier.
const MIN_CUTOFF: f64 = 1.5;

/// Each sample's score, in robust standard deviations: near 0 if typical.
pub fn scores(samples: &Samples, run: &Run) -> Result<Vec<f64>> {
    memory::ensure::<[f64; 12]>(&[samples.count()], "scoring outliers")?;
    let samples = &samples.centered();
    let originals = originals(samples, run)?;
    let distinct: Vec<usize> = (0..samples.count()).filter(|&i| originals[i] == i).collect();
    let mut scores = vec![0.0; samples.count()];
    if distinct.len() < MIN_DISTINCT {
        return Ok(scores);
    }
    let radii = radii(samples, &distinct, run)?;
    // Neighbour distances follow the density, which in clean data varies by large factors.
    let near: Vec<f64> = radii.iter().map(|r| r.near.max(f64::MIN_POSITIVE).ln()).collect();
    let isolated = standardize(&near, MIN_RELATIVE_SPREAD);
    // With few features the central radii are nearly equal, and say little of the data's width.
    let growth = median(radii.iter().map(|r| r.bulk - r.half_bulk));
    let bulk: Vec<f64> = radii.iter().map(|r| r.bulk).collect();
    let least_spread = MIN_RELATIVE_SPREAD * median(bulk.iter().copied());
    let remote = standardize(&bulk, least_spread.max(SPREAD_PER_GROWTH * growth));
    for (&sample, (isolated, remote)) in distinct.iter().zip(isolated.zip(remote)) {
        scores[sample] = isolated.max(remote);
    }
    let stretch = THRESHOLD / cutoff(distinct.iter().map(|&sample| scores[sample]).collect());
    Ok(originals.iter().map(|&original| stretch * scores[original]).collect())
}

/// The score that parts the outliers, seen and hidden, from the rest.
fn cutoff(mut scores: Vec<f64>) -> f64 {
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    let [far, seen] = [2.0 * THRESHOLD, THRESHOLD].map(|bar| scores.partition_point(|&s| s > bar));
    // The tail of clean data thins out quickly, so it has few far samples to vouch for hidden ones.
    let hidden = (HIDDEN_PER_MARGINAL * (seen - far)).min(far);
    match scores.get(seen + hidden) {
        Some(kept) if hidden > 0 => kept.midpoint(scores[seen + hidden - 1]).max(MIN_CUTOFF),
        _ => THRESHOLD,
    }
}

/// Which samples score above [`THRESHOLD`].
pub fn rejected(scores: &[f64]) -> Vec<bool> {
    scores.iter().map(|&score| score > THRESHOLD).collect()
}

/// How far from a sample one must go to take in its neighbours, half the bulk and the bulk.
#[derive(Clone)]
struct Radii {
    near: f64,
    half_bulk: f64,
    bulk: f64,
}

fn radii(samples: &Samples, members: &[usize], run: &Run) -> Result<Vec<Radii>> {
    let mut references =
        fastrand::Rng::with_seed(0).choose_multiple(members.iter().copied(), MAX_REFERENCES);
    references.sort_unstable();
    let quantizer = Quantizer::around(samples, &references)?;
    let targets = Points::new(&quantizer, &references, run)?;
    let rank = |share: f64| (NEIGHBOR - 1).max((share * references.len() as f64) as usize);
    let ranks = [rank(BULK_SHARE), rank(BULK_SHARE / 2.0), NEIGHBOR - 1];
    let parts = run.map(members.chunks(BLOCK).enumerate(), |(task, block)| {
        run.progress("outliers", (task * BLOCK) as f64 / members.len() as f64)?;
        let table = Table::new(&Points::new(&quantizer, block, run)?, &targets, run)?;
        let radii = block.iter().enumerate().map(|(at, member)| {
            // Distances order as their bits do, and integers are quicker to select among.
            let mut row: Vec<u32> = table.row(at).iter().map(|d| d.to_bits()).collect();
            if let Ok(own) = references.binary_search(member) {
                row.swap_remove(own);
            }
            let [bulk, half_bulk, near] = ranks.map(|rank| {
                let radius = *row.select_nth_unstable(rank).1;
                row.truncate(rank + 1);
                f32::from_bits(radius).into()
            });
            Radii { near, half_bulk, bulk }
        });
        Ok(radii.collect::<Vec<_>>())
    })?;
    Ok(parts.concat())
}

/// Standard deviations above the median, both taken without the values that stand far above it.
fn standardize(values: &[f64], least_spread: f64) -> impl Iterator<Item = f64> {
    const ROUNDS: usize = 10;
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let (mut kept, mut center, mut spread) = (sorted.len(), 0.0, 1.0);
    for _ in 0..ROUNDS {
        center = sorted[kept / 2];
        let deviation = median(sorted[..kept].iter().map(|x| (x - center).abs()));
        spread = (SIGMA_PER_DEVIATION * deviation).max(least_spread).max(f32::MIN_POSITIVE.into());
        // Outliers are a minority, so at least half of the values always stay.
        kept = sorted.partition_point(|&x| x <= center + CLIP * spread).max(sorted.len() / 2 + 1);
    }
    values.iter().map(move |value| (value - center) / spread)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
