//! How far each sample lies outside the rest, in robust standard deviations.
//!
//! A sample is *isolated* if its third neighbour is far. That is the score of clean data, where a
//! distant cluster or a long tail is no fault. A sample is *remote* if it takes a large radius to
//! reach 40% of the data. That counts too where the remote samples look like junk: scattered, or
//! all but copies of each other. A large cluster that lies apart is judged by its own density.
//! Copies count once, and large data is measured against a fixed sample of itself.
//!
//! When junk ranges from the far to the barely noticeable, more of it hides just under the
//! threshold. All scores are then stretched to expose that.
//!
//! Under the strict rule every remote sample counts. R solves a stored selection again under the
//! rule that made it, so a change to that rule changes what users have stored.

use super::OutlierRule;
use crate::neighbors::{Points, Quantizer, Table, originals};
use crate::run::{Result, Run, memory};
use crate::space::Samples;

/// A sample that scores above this is an outlier.
pub const THRESHOLD: f64 = 3.5;
/// This many samples close together are a rare kind, and no outliers.
pub(super) const MIN_GROUP: usize = 4;
/// The growth of the radius from a group's last neighbour to this one tells the local dimension.
pub(super) const OUTER_NEIGHBOR: usize = 4 * (MIN_GROUP - 1);
/// A group is separate if the gap around it is this many times the distances within it.
pub(super) const SEPARATION: f32 = 1.5;
/// The shares of the data that make a large cluster, and the bulk.
const CLUSTER_SHARE: f64 = 0.1;
const BULK_SHARE: f64 = 0.4;
/// Fewer distinct samples than this cannot say what is typical.
const MIN_DISTINCT: usize = 10;
const MAX_REFERENCES: usize = 1024;
/// Samples that one task measures.
const BLOCK: usize = 192;
/// The standard deviation of normal data, in median absolute deviations.
const SIGMA_PER_DEVIATION: f64 = 1.4826;
/// The least spread of the bulk's radius: as a share of it, and of its growth from half the bulk.
const MIN_BULK_SPREAD: (f64, f64) = (0.02, 1.25);
/// The least spread of the logarithm of a core distance: outright, and times the local dimension.
/// On a lattice most of those distances are equal, and one step more must not count as far.
const MIN_CORE_SPREAD: (f64, f64) = (0.05, 0.7);
/// The strict rule's own core neighbour, and the least spread of its logarithm.
const STRICT_CORE_NEIGHBOR: usize = 5;
const STRICT_MIN_CORE_SPREAD: f64 = 0.02;
/// Remote samples are scattered if their median isolation is above this, and their neighbours are
/// as far as this share of the bulk. They are near copies at this share of a typical core distance.
const SCATTERED: (f64, f64) = (2.0, 0.45);
const NEAR_COPIES: f64 = 0.25;
/// Values above this many standard deviations are left out of the next estimate of what is typical.
const CLIP: f64 = 3.0;
/// The outliers that are taken to hide under the threshold, for each one within twice of it.
const HIDDEN_PER_MARGINAL: usize = 2;
/// No sample within this many standard deviations is ever taken for an outlier.
const MIN_CUTOFF: f64 = 1.5;

/// Each sample's score, in robust standard deviations: near 0 if typical.
pub fn scores(samples: &Samples, run: &Run) -> Result<Vec<f64>> {
    scores_by(OutlierRule::Auto, samples, run)
}

/// Like [`scores`], under either rule.
pub fn scores_by(rule: OutlierRule, samples: &Samples, run: &Run) -> Result<Vec<f64>> {
    memory::ensure::<[f64; 12]>(&[samples.count()], "scoring outliers")?;
    let samples = &samples.centered();
    let originals = originals(samples, run)?;
    let distinct: Vec<usize> = (0..samples.count()).filter(|&i| originals[i] == i).collect();
    let mut scores = vec![0.0; samples.count()];
    if distinct.len() < MIN_DISTINCT {
        return Ok(scores);
    }
    let mut references =
        fastrand::Rng::with_seed(0).choose_multiple(distinct.iter().copied(), MAX_REFERENCES);
    references.sort_unstable();
    let quantizer = Quantizer::around(samples, &references)?;
    let targets = Points::new(&quantizer, &references, run)?;
    let counts = neighbor_counts(rule, references.len());
    let radii = map_distances(&quantizer, &distinct, &targets, run, |sample, distances| {
        Radii::new(distances, references.binary_search(&sample).ok(), counts)
    })?;
    let (found, has_junk) = combine(rule, &radii);
    distinct.iter().zip(found).for_each(|(&sample, score)| scores[sample] = score);

    // Members of a large cluster are far from all typical samples, yet near to many others.
    let (suspects, radii): (Vec<usize>, Vec<Radii>) =
        distinct.iter().zip(radii).filter(|entry| scores[*entry.0] > THRESHOLD).unzip();
    if rule == OutlierRule::Auto && suspects.len() as f64 > CLUSTER_SHARE * distinct.len() as f64 {
        references.retain(|&reference| scores[reference] <= THRESHOLD);
        let typical = Points::new(&quantizer, &references, run)?;
        let gaps = map_distances(&quantizer, &suspects, &typical, run, |_, distances| {
            distances.iter().copied().fold(f32::INFINITY, f32::min)
        })?;
        let apart = || (0..gaps.len()).filter(|&at| gaps[at] > SEPARATION * radii[at].cluster);
        let isolation = Isolation::new(apart().map(|at| [radii[at].core, radii[at].outer]));
        apart().for_each(|at| scores[suspects[at]] = isolation.score(radii[at].core));
    }
    let cutoff = match has_junk {
        true => cutoff(distinct.iter().map(|&sample| scores[sample]).collect()),
        false => THRESHOLD,
    };
    Ok(originals.iter().map(|&original| THRESHOLD / cutoff * scores[original]).collect())
}

/// Which samples score above [`THRESHOLD`].
pub fn rejected(scores: &[f64]) -> Vec<bool> {
    scores.iter().map(|&score| score > THRESHOLD).collect()
}

/// Each sample's score, and whether the remote samples are scattered junk.
fn combine(rule: OutlierRule, radii: &[Radii]) -> (Vec<f64>, bool) {
    let bulk: Vec<f64> = radii.iter().map(|r| r.bulk.into()).collect();
    // With few features the central radii are nearly equal, and say little of the data's width.
    let growth = median(radii.iter().map(|r| (r.bulk - r.half_bulk).into()));
    let least_spread = MIN_BULK_SPREAD.0 * median(bulk.iter().copied());
    let remoteness = Standard::new(bulk, least_spread.max(MIN_BULK_SPREAD.1 * growth));
    if rule == OutlierRule::Strict {
        let cores = radii.iter().map(|r| logarithm(r.core)).collect();
        let isolation = Isolation(Standard::new(cores, STRICT_MIN_CORE_SPREAD));
        let score = |r: &Radii| isolation.score(r.core).max(remoteness.score(r.bulk.into()));
        return (radii.iter().map(score).collect(), true);
    }
    let (remote, central): (Vec<&Radii>, Vec<&Radii>) =
        radii.iter().partition(|r| remoteness.score(r.bulk.into()) > THRESHOLD);
    let isolation = Isolation::new(central.iter().map(|r| [r.core, r.outer]));

    let core = median(remote.iter().map(|r| r.core.into())) as f32;
    let are_scattered = isolation.score(core) > SCATTERED.0
        && median(remote.iter().map(|r| (r.core / r.bulk).into())) > SCATTERED.1;
    let are_copies = f64::from(core) < NEAR_COPIES * f64::from(isolation.typical_distance());
    if are_scattered || are_copies {
        let score = |r: &Radii| isolation.score(r.core).max(remoteness.score(r.bulk.into()));
        return (radii.iter().map(score).collect(), are_scattered);
    }
    // The remote samples are a tail or a cluster, and so are part of what is typical.
    let isolation = Isolation::new(radii.iter().map(|r| [r.core, r.outer]));
    (radii.iter().map(|r| isolation.score(r.core)).collect(), false)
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

/// How many references each of the [`Radii`] takes in, from the bulk down to the core.
fn neighbor_counts(rule: OutlierRule, references: usize) -> [usize; 5] {
    let shares = [BULK_SHARE, BULK_SHARE / 2.0, CLUSTER_SHARE];
    let [bulk, half_bulk, cluster] =
        shares.map(|share| MIN_GROUP.max((share * references as f64) as usize));
    match rule {
        OutlierRule::Auto => [bulk, half_bulk, cluster, OUTER_NEIGHBOR, MIN_GROUP - 1],
        OutlierRule::Strict => {
            [bulk + 1, half_bulk + 1, cluster, OUTER_NEIGHBOR, STRICT_CORE_NEIGHBOR]
        }
    }
}

/// How far from a sample one must go to take in ever more of the references.
#[derive(Clone, Copy)]
struct Radii {
    core: f32,
    outer: f32,
    cluster: f32,
    half_bulk: f32,
    bulk: f32,
}

impl Radii {
    /// `own` is the sample's place among the references, if it is one.
    fn new(distances: &[f32], own: Option<usize>, counts: [usize; 5]) -> Self {
        // Distances order as their bits do, and integers are quicker to select among.
        let mut row: Vec<u32> = distances.iter().map(|distance| distance.to_bits()).collect();
        own.map(|own| row.swap_remove(own));
        let mut ranks = counts.map(|count| count.min(row.len()) - 1);
        let wanted = ranks;
        ranks.sort_unstable();
        let mut end = row.len();
        for &rank in ranks.iter().rev() {
            if rank < end {
                row[..end].select_nth_unstable(rank);
                end = rank;
            }
        }
        let [bulk, half_bulk, cluster, outer, core] = wanted.map(|rank| f32::from_bits(row[rank]));
        Self { core, outer, cluster, half_bulk, bulk }
    }
}

/// What `measure` makes of each member's distances to the targets.
fn map_distances<T: Send>(
    quantizer: &Quantizer,
    members: &[usize],
    targets: &Points,
    run: &Run,
    measure: impl Fn(usize, &[f32]) -> T + Sync,
) -> Result<Vec<T>> {
    let parts = run.map(members.chunks(BLOCK).enumerate(), |(task, block)| {
        run.progress("outliers", (task * BLOCK) as f64 / members.len() as f64)?;
        let table = Table::new(&Points::new(quantizer, block, run)?, targets, run)?;
        let rows = block.iter().enumerate();
        Ok(rows.map(|(at, &member)| measure(member, table.row(at))).collect::<Vec<_>>())
    })?;
    Ok(parts.into_iter().flatten().collect())
}

/// Scores a core distance, the radius that takes in [`MIN_GROUP`] samples. It is on a log scale,
/// because the density of clean data varies by large factors.
pub(super) struct Isolation(Standard);

impl Isolation {
    /// From some samples' core distances, each with the distance to its [`OUTER_NEIGHBOR`].
    pub fn new(radii: impl Iterator<Item = [f32; 2]>) -> Self {
        let logs: Vec<[f64; 2]> = radii.map(|radii| radii.map(logarithm)).collect();
        // In m dimensions, four times as many neighbours lie within 4^(1/m) times the radius. The
        // cap discounts a leap to another cluster.
        let leap = 4f64.ln();
        let growth: f64 = logs.iter().map(|[core, outer]| (outer - core).min(leap)).sum();
        let least_spread = match logs.len() < MIN_DISTINCT {
            true => f64::INFINITY,
            false => MIN_CORE_SPREAD.0.max(MIN_CORE_SPREAD.1 * growth / (leap * logs.len() as f64)),
        };
        Self(Standard::new(logs.iter().map(|logs| logs[0]).collect(), least_spread))
    }

    pub fn score(&self, core_distance: f32) -> f64 {
        self.0.score(logarithm(core_distance))
    }

    pub fn typical_distance(&self) -> f32 {
        self.0.center.exp() as f32
    }
}

fn logarithm(distance: f32) -> f64 {
    f64::from(distance.max(f32::MIN_POSITIVE)).ln()
}

/// A median and a robust standard deviation, taken without the values that stand far above them.
struct Standard {
    center: f64,
    spread: f64,
}

impl Standard {
    fn new(mut values: Vec<f64>, least_spread: f64) -> Self {
        const ROUNDS: usize = 10;
        values.sort_unstable_by(f64::total_cmp);
        let (mut kept, mut center, mut spread) = (&values[..], 0.0, 1.0);
        for _ in 0..ROUNDS {
            center = median(kept.iter().copied());
            let deviation = median(kept.iter().map(|x| (x - center).abs()));
            spread =
                (SIGMA_PER_DEVIATION * deviation).max(least_spread).max(f32::MIN_POSITIVE.into());
            let count = values.partition_point(|&x| x <= center + CLIP * spread);
            // Outliers are a minority, so more than half of the values always stay.
            kept = &values[..count.max(values.len() / 2 + 1).min(values.len())];
        }
        Self { center, spread }
    }

    fn score(&self, value: f64) -> f64 {
        (value - self.center) / self.spread
    }
}

/// The upper median; NaN if there are no values.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    match values.len() {
        0 => f64::NAN,
        count => *values.select_nth_unstable_by(count / 2, f64::total_cmp).1,
    }
}
