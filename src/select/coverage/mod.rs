//! The samples that best cover what some picks leave uncovered.
//!
//! Each new pick is the one that most lowers Σ weight · (distance to the nearest pick). Large data
//! is first thinned to a weighted sample, with more samples for more picks. A sample too large for
//! one table is cut into cells, and the cells' picks are merged by their gains.

pub(super) mod cells;
pub(super) mod greedy;
pub(super) mod sample;

use std::cmp::Reverse;

use self::cells::cells;
use self::greedy::greedy;
use self::sample::weighted_sample;
use super::copies::{fill_with_copies, pooled_weights};
use crate::neighbors::{Points, Quantizer, Table, assign, originals};
use crate::run::{Result, Run, memory};
use crate::space::Samples;

/// Up to this many distinct samples, the greedy choice is exact.
const MIN_SAMPLE: usize = 2048;
const SAMPLES_A_PICK: usize = 16;
/// Holds the least sample, with the candidates that may be added to it.
const MAX_UNCUT: usize = 3 * MIN_SAMPLE / 2;
const MAX_CELL: usize = 1024;
/// Bounds the memory in tables, however many threads there are.
const CELLS_AT_ONCE: usize = 8;

/// Appends `allowed` samples to `picks`, best first, until there are `k` or none is left.
///
/// Copies of a pick come last. `weights` must be finite and not negative.
pub fn fill(
    samples: &Samples,
    weights: Option<&[f64]>,
    allowed: &[bool],
    picks: &mut Vec<usize>,
    k: usize,
    run: &Run,
) -> Result<()> {
    fill_distinct(&samples.centered(), weights, allowed, picks, k, run)?;
    fill_with_copies(allowed, picks, k);
    Ok(())
}

/// Like [`fill`] on centred samples, but stops short when only copies of picks are left.
pub(super) fn fill_distinct(
    samples: &Samples,
    weights: Option<&[f64]>,
    allowed: &[bool],
    picks: &mut Vec<usize>,
    k: usize,
    run: &Run,
) -> Result<()> {
    let needed = k.saturating_sub(picks.len());
    if needed == 0 {
        return Ok(());
    }
    run.progress("covering", 0.0)?;
    let distinct = Distinct::new(&originals(samples, run)?, weights, allowed, picks)?;
    let size = MIN_SAMPLE.max(SAMPLES_A_PICK.saturating_mul(needed));
    let nearest = match picks.is_empty() {
        true => None,
        false => Some(distances_to(samples, picks, run)?),
    };
    let pool = match &nearest {
        Some(nearest) => distinct.pool(nearest, size),
        None if distinct.members.len() <= size => distinct.pool(&[], size),
        None => distinct.pool(&distances_to(samples, &[distinct.heaviest()], run)?, size),
    };
    let members: Vec<usize> = pool.iter().map(|entry| entry.0).collect();
    let cover = |cell: &Vec<usize>| {
        let inside: Vec<usize> = cell.iter().map(|&at| members[at]).collect();
        let weights: Vec<f32> = cell.iter().map(|&at| pool[at].1 as f32).collect();
        let open: Vec<usize> = (0..cell.len()).filter(|&at| distinct.open[inside[at]]).collect();
        let reach = |&member: &usize| nearest.as_ref().map_or(f32::INFINITY, |d| d[member] as f32);
        let points = Points::new(&Quantizer::around(samples, &inside)?, &inside, run)?;
        let table = Table::new(&points, &points, run)?;
        let found =
            greedy(&table, &open, &weights, inside.iter().map(reach).collect(), needed, run)?;
        Ok(found.into_iter().map(|(gain, at)| (gain, inside[at])).collect::<Vec<_>>())
    };
    let limit = if members.len() <= MAX_UNCUT { MAX_UNCUT } else { MAX_CELL };
    let cells = cells(samples, &members, limit, run)?;
    let mut offers = Vec::new();
    for (batch, some) in cells.chunks(CELLS_AT_ONCE).enumerate() {
        run.progress("covering", (batch * CELLS_AT_ONCE) as f64 / cells.len() as f64)?;
        offers.extend(run.map(some, cover)?.into_iter().flatten());
    }
    offers.sort_by_key(|offer| Reverse(offer.0));
    picks.extend(offers.iter().take(needed).map(|offer| offer.1));
    Ok(())
}

/// Each sample's distance to its nearest pick, in a table's unit.
fn distances_to(samples: &Samples, picks: &[usize], run: &Run) -> Result<Vec<f64>> {
    let (_, squared) = assign(samples, picks, run)?;
    let factor = Quantizer::table_unit(samples);
    Ok(squared.into_iter().map(|squared| squared.sqrt() * factor).collect())
}

/// One sample for each set of copies, which carries the weight of them all.
pub(super) struct Distinct {
    /// The leaders, rising.
    pub members: Vec<usize>,
    /// By sample, the one that stands for it.
    pub leaders: Vec<usize>,
    /// By sample, relative to the largest weight given.
    pub weights: Vec<f64>,
    /// By sample: whether it is an allowed leader, and no copy of a pick.
    pub open: Vec<bool>,
}

impl Distinct {
    pub fn new(
        originals: &[usize],
        weights: Option<&[f64]>,
        allowed: &[bool],
        picks: &[usize],
    ) -> Result<Self> {
        let count = originals.len();
        memory::ensure::<[usize; 12]>(&[count], "covering the samples")?;
        // A set's leader is its first allowed sample, if it has one.
        let mut firsts = originals.to_vec();
        (0..count).rev().filter(|&i| allowed[i]).for_each(|i| firsts[originals[i]] = i);
        let leaders: Vec<usize> = originals.iter().map(|&original| firsts[original]).collect();
        let mut open: Vec<bool> = (0..count).map(|i| allowed[i] && leaders[i] == i).collect();
        picks.iter().for_each(|&pick| open[leaders[pick]] = false);
        let members = (0..count).filter(|&sample| leaders[sample] == sample).collect();
        Ok(Self { members, weights: pooled_weights(&leaders, weights), leaders, open })
    }

    fn heaviest(&self) -> usize {
        let heavier = |best: usize, &next: &usize| match self.weights[next] > self.weights[best] {
            true => next,
            false => best,
        };
        self.members.iter().fold(self.members[0], heavier)
    }

    /// A weighted sample of `size`, and weightless candidates if fewer than half of it are open.
    fn pool(&self, distances: &[f64], size: usize) -> Vec<(usize, f64)> {
        let mut pool = weighted_sample(&self.members, &self.weights, distances, size);
        let missing = (size / 2).saturating_sub(pool.iter().filter(|e| self.open[e.0]).count());
        let unpooled = |member: &usize| pool.binary_search_by_key(member, |entry| entry.0).is_err();
        if missing > 0 {
            let spare = self.members.iter().copied().filter(|&m| self.open[m]).filter(unpooled);
            let extra =
                weighted_sample(&spare.collect::<Vec<_>>(), &self.weights, distances, missing);
            pool.extend(extra.into_iter().map(|(member, _)| (member, 0.0)));
        }
        pool
    }
}
