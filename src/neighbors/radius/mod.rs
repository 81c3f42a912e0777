//! Greedy r-nets: each sample in turn is kept, unless a kept one lies within a radius of it.
//!
//! A sample is compared only with kept ones, so a mass of near-copies costs no more than one.
//! The greedy pass is a recursion: the net of the first half covers what it can of the second, in
//! parallel, and the rest of that half then makes a net of its own.

mod forest;
mod lower_bound;

use self::lower_bound::LowerBound;
use super::{ExactDistance, LANES, Panel, Search, TILE_ROWS, tiles::lanes_where};
use crate::linalg::simd::vectorized;
use crate::run::{ENTRY_WORK, Error, ErrorKind, Result, Run, task_size};
use crate::space::{Pairwise, Samples};

/// `Auto` is exact up to this many pairs: those of 200,000 samples.
const MAX_EXACT_PAIRS: usize = 20_000_000_000;
/// Samples that are compared one by one. An inverted index costs more to set up than a panel.
const DENSE_LEAF: usize = 16;
const PAIRWISE_LEAF: usize = 128;
/// The most samples that one task finds keepers for.
const MAX_TASK: usize = 16 * LANES;

/// A sample that is not kept, and the kept one that covers it.
pub(crate) type Covered = [u32; 2];

/// Each of `queries` that has a keeper, with it, and whether the search was approximate. Both lists
/// are in order of precedence. The `fixed` samples are all kept, and come before every query.
pub(crate) fn greedy_net(
    samples: &Samples,
    radius: f64,
    [fixed, queries]: [&[u32]; 2],
    method: Search,
    run: &Run,
) -> Result<(Vec<Covered>, bool)> {
    let is_large = queries.len().saturating_mul(fixed.len() + queries.len() / 2) > MAX_EXACT_PAIRS;
    let filter = match samples.pairwise() {
        Some(_) if is_large && method != Search::Exact => {
            let text = "so many sparse rows take time in the square of their number; the limit is \
                        200,000 unless 'radius' is 0 or 'search' is 'exact'";
            return Err(Error::new(ErrorKind::TooLarge, text));
        }
        Some(pairwise) => Filter::Pairwise(pairwise),
        None => Filter::Dense(LowerBound::new(samples, radius, queries, run)?),
    };
    let search = RadiusSearch { samples, radius, filter };
    let may_approximate = method == Search::Approximate || (method == Search::Auto && is_large);
    if may_approximate && samples.pairwise().is_none() {
        return Ok((forest::net(&search, fixed, queries, run)?, true));
    }
    Ok((search.net(fixed, queries, true, run)?, false))
}

struct RadiusSearch<'a> {
    samples: &'a Samples<'a>,
    /// In the caller's units.
    radius: f64,
    filter: Filter<'a>,
}

enum Filter<'a> {
    Dense(LowerBound),
    Pairwise(&'a Pairwise<'a>),
}

impl RadiusSearch<'_> {
    /// The exact greedy pass. It tells of its progress if it `reports`.
    fn net(
        &self,
        fixed: &[u32],
        queries: &[u32],
        reports: bool,
        run: &Run,
    ) -> Result<Vec<Covered>> {
        const STEPS: usize = 32;
        let (mut kept, mut covered) = (fixed.to_vec(), Vec::new());
        let size = if reports { queries.len().div_ceil(STEPS) } else { queries.len() };
        for (step, batch) in queries.chunks(size.max(1)).enumerate() {
            if reports {
                run.progress("copies", (step as f64 / STEPS as f64).powi(2))?;
            }
            let open = self.uncovered(batch, &kept, &mut covered, run)?;
            kept.extend(self.keep(&open, &mut covered, run)?);
        }
        Ok(covered)
    }

    /// The net of these samples alone.
    fn keep(&self, samples: &[u32], covered: &mut Vec<Covered>, run: &Run) -> Result<Vec<u32>> {
        let is_dense = matches!(self.filter, Filter::Dense(_));
        if samples.len() > if is_dense { DENSE_LEAF } else { PAIRWISE_LEAF } {
            let (first, second) = samples.split_at(samples.len().next_power_of_two() / 2);
            let mut kept = self.keep(first, covered, run)?;
            let open = self.uncovered(second, &kept, covered, run)?;
            kept.extend(self.keep(&open, covered, run)?);
            return Ok(kept);
        }
        let (mut kept, mut exact) = (Vec::new(), ExactDistance::new(self.samples));
        for &sample in samples {
            let may_cover = |&keeper: &u32| match &self.filter {
                Filter::Dense(bound) => bound.admits(sample, keeper),
                Filter::Pairwise(_) => true,
            };
            let mut keepers = kept.iter().copied().filter(may_cover);
            match keepers.find(|&keeper| self.is_within(&mut exact, sample, keeper)) {
                Some(keeper) => covered.push([sample, keeper]),
                None => kept.push(sample),
            }
        }
        Ok(kept)
    }

    /// Gives each query the first of `kept` within the radius, and returns those that have none.
    fn uncovered(
        &self,
        queries: &[u32],
        kept: &[u32],
        covered: &mut Vec<Covered>,
        run: &Run,
    ) -> Result<Vec<u32>> {
        let size = match self.filter {
            Filter::Dense(_) => task_size(kept.len() * ENTRY_WORK).clamp(4 * LANES, MAX_TASK),
            Filter::Pairwise(_) => MAX_TASK,
        };
        let parts =
            run.map(queries.chunks(size.next_multiple_of(LANES)), |queries| match &self.filter {
                Filter::Dense(bound) => self.dense_keepers(bound, queries, kept, run),
                Filter::Pairwise(pairwise) => self.pairwise_keepers(pairwise, queries, kept, run),
            })?;
        let mut open = Vec::new();
        for (&query, keeper) in queries.iter().zip(parts.into_iter().flatten()) {
            match keeper {
                Some(keeper) => covered.push([query, keeper]),
                None => open.push(query),
            }
        }
        Ok(open)
    }

    fn dense_keepers(
        &self,
        bound: &LowerBound,
        queries: &[u32],
        kept: &[u32],
        run: &Run,
    ) -> Result<Vec<Option<u32>>> {
        let (mut keepers, mut exact) =
            (vec![None; queries.len()], ExactDistance::new(self.samples));
        let (panels, mut space) = (Panel::each_of(&bound.codes, queries), Vec::new());
        let mut limits: Vec<_> = queries.chunks(LANES).map(|lanes| bound.limits(lanes)).collect();
        let mut passed = Vec::new();
        for rows in kept.chunks(TILE_ROWS) {
            run.check()?;
            for ((panel, limits), keepers) in
                panels.iter().zip(&mut limits).zip(keepers.chunks_mut(LANES))
            {
                if keepers.iter().all(Option::is_some) {
                    continue;
                }
                let (tile, held) = (panel.tile(&bound.codes, rows, &mut space), *limits);
                vectorized(
                    #[inline(always)]
                    || {
                        for (line, &row) in tile.lines.iter().zip(rows) {
                            for lane in lanes_where(|lane| line.0[lane] <= held[lane]) {
                                passed.push((lane, row));
                            }
                        }
                    },
                );
                for (lane, row) in passed.drain(..) {
                    if keepers[lane].is_none() && self.is_within(&mut exact, tile.lanes[lane], row)
                    {
                        (keepers[lane], limits[lane]) = (Some(row), f32::NEG_INFINITY);
                    }
                }
            }
        }
        Ok(keepers)
    }

    fn pairwise_keepers(
        &self,
        pairwise: &Pairwise,
        queries: &[u32],
        kept: &[u32],
        run: &Run,
    ) -> Result<Vec<Option<u32>>> {
        // A little over the radius, since distances found in bulk have lost a few digits.
        let limit = self.radius * (1.0 + 1e-9);
        let targets = pairwise.targets(queries.iter().map(|&query| query as usize).collect())?;
        let (mut keepers, mut distances) = (vec![None; queries.len()], vec![0.0; queries.len()]);
        for rows in kept.chunks(TILE_ROWS) {
            run.check()?;
            for &row in rows {
                pairwise.distances(row as usize, &targets, &mut distances);
                for at in (0..queries.len()).filter(|&at| distances[at] <= limit) {
                    let distance = || pairwise.distance(queries[at] as usize, row as usize);
                    keepers[at] =
                        keepers[at].or_else(|| (distance() <= self.radius).then_some(row));
                }
            }
        }
        Ok(keepers)
    }

    fn is_within(&self, exact: &mut ExactDistance, a: u32, b: u32) -> bool {
        exact.measure(a as usize, b as usize).sqrt() <= self.radius * self.samples.scale()
    }
}
