//! The median squared distance.
//!
//! As in Floyd and Rivest's selection, a pilot sample of pairs brackets the median. The estimates
//! inside the bracket are kept, and the few that quantising could move across the middle are
//! measured exactly.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::products::Lanes;
use super::tiles::lanes_where;
use super::top_k::TIE;
use super::{LANES, Panel, Quantized, Side, TILE_ROWS, Tile, measure_pairs};
use crate::linalg::simd::vectorized;
use crate::run::{ENTRY_WORK, Result, Run, blocks, memory, task_size};
use crate::space::{Pairwise, Samples};

/// Above this many samples the median is that of a sample of pairs.
pub(crate) const MAX_EXACT_MEDIAN: usize = 4096;
const SAMPLED_PAIRS: usize = 16_384;
/// The bracket's reach to either side, in standard errors of the pilot's median.
const REACH: f64 = 4.0;

/// The median of all n² squared distances; above 4,096 samples, of a fixed sample of pairs.
pub fn median_squared_distance(samples: &Samples, run: &Run) -> Result<f64> {
    let count = samples.count();
    if count > MAX_EXACT_MEDIAN {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut pairs: Vec<[u32; 2]> =
            (0..SAMPLED_PAIRS).map(|_| [(); 2].map(|()| rng.u32(..count as u32))).collect();
        pairs.sort_unstable();
        let mut distances = measure_pairs(samples, &pairs, run)?;
        return Ok(*distances.select_nth_unstable_by(SAMPLED_PAIRS / 2, f64::total_cmp).1);
    }
    if let Some(pairwise) = samples.pairwise() {
        return median_of_pairwise(samples, pairwise, run);
    }
    let (codes, _) = Quantized::new(samples, run)?;
    let bracket = MedianBracket::new(&codes);
    bracket.visit_all(run)?;
    bracket.median(samples, run)
}

fn median_of_pairwise(samples: &Samples, pairwise: &Pairwise, run: &Run) -> Result<f64> {
    let count = samples.count();
    let rows: Vec<usize> = (0..count).map(|sample| samples.matrix().source_row(sample)).collect();
    let mut distances = memory::filled(0.0, count * count, "the median distance")?;
    let to_all = pairwise.targets(rows.clone())?;
    run.for_each(rows.iter().zip(distances.chunks_mut(count)), |(&row, out)| {
        pairwise.distances(row, &to_all, out);
        Ok(())
    })?;
    let (below, upper, _) = distances.select_nth_unstable_by(count * count / 2, f64::total_cmp);
    let lower =
        if count.is_multiple_of(2) { below.iter().copied().fold(0.0, f64::max) } else { *upper };
    Ok(((lower * samples.scale()).powi(2) + (*upper * samples.scale()).powi(2)) / 2.0)
}

/// The estimates near the median. It must visit every pair once.
pub(crate) struct MedianBracket<'a> {
    codes: &'a Quantized,
    bounds: [f32; 2],
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    below: usize,
    /// The bits of an estimate, which order as it does, above the 16 of each sample of the pair.
    inside: Vec<u64>,
}

impl<'a> MedianBracket<'a> {
    /// For at most [`MAX_EXACT_MEDIAN`] samples.
    pub(crate) fn new(codes: &'a Quantized) -> Self {
        let count = codes.count();
        let pairs = pair_count(count) as f64;
        // This many balances the pilot's cost against that of the estimates that it lets in.
        let pilots = (128.0 * pairs / (80 + codes.dim()) as f64).powf(2.0 / 3.0).ceil();
        let margin = (0.5 * REACH * pilots.sqrt() + pilots * first_half_width(count) as f64 / pairs)
            as usize;
        let middle = pilots as usize / 2;
        if margin >= middle.saturating_sub(1) {
            return Self::unbounded(codes);
        }
        let mut rng = fastrand::Rng::with_seed(0);
        let mut sample = || rng.u32(..count as u32);
        let mut pilot: Vec<u32> =
            (0..2 * middle).map(|_| order_bits(codes.estimate(sample(), sample()))).collect();
        let [low, high] = [middle - margin - 1, middle + margin + 1]
            .map(|rank| f32::from_bits(*pilot.select_nth_unstable(rank).1));
        let bounds = [if low > 0.0 { low } else { f32::NEG_INFINITY }, high];
        Self { codes, bounds, tally: Mutex::default() }
    }

    fn unbounded(codes: &'a Quantized) -> Self {
        Self { codes, bounds: [f32::NEG_INFINITY, f32::INFINITY], tally: Mutex::default() }
    }

    pub(crate) fn visit(&self, tile: &Tile) {
        let [low, high] = self.bounds;
        let (mut below, mut inside) = (0, Vec::with_capacity(4 * tile.rows.len()));
        vectorized(
            #[inline(always)]
            || {
                for (Lanes(line), &row) in tile.lines.iter().zip(tile.rows) {
                    below += lanes_where(|lane| line[lane] < low).size();
                    for lane in lanes_where(|lane| (line[lane] >= low) & (line[lane] <= high)) {
                        let pair = row << 16 | tile.lanes[lane];
                        inside.push(u64::from(order_bits(line[lane])) << 32 | u64::from(pair));
                    }
                }
            },
        );
        let mut tally = self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        tally.below += below;
        tally.inside.append(&mut inside);
    }

    fn visit_all(&self, run: &Run) -> Result<()> {
        let (codes, count) = (self.codes, self.codes.count());
        let all: Vec<u32> = (0..count as u32).collect();
        let size = task_size(count * (codes.dim() + ENTRY_WORK) / 2).next_multiple_of(LANES);
        run.for_each_with(blocks(count, size), Vec::new, |space, task| {
            for (start, members) in task.clone().step_by(LANES).zip(all[task].chunks(LANES)) {
                let panel = Panel::new(codes, members);
                for rows in all[..start].chunks(TILE_ROWS) {
                    run.check()?;
                    self.visit(&panel.tile(codes, rows, space));
                }
                self.visit(&panel.own_tile(codes, space));
            }
            Ok(())
        })
    }

    /// The median of all n² squared distances.
    pub(crate) fn median(self, samples: &Samples, run: &Run) -> Result<f64> {
        let (codes, count) = (self.codes, self.codes.count());
        // In order, the n² distances are n zeros and then each pair twice.
        let middles = [(count * count - 1) / 2, count * count / 2];
        let [lower, upper] = middles.map(|place| place.checked_sub(count).map(|place| place / 2));
        let Some(upper) = upper else { return Ok(0.0) };
        let ranks = [lower.unwrap_or(upper), upper];
        let (mut tally, mut half_width) = (self.into_tally(), first_half_width(count));
        loop {
            let window = ranks[0].saturating_sub(half_width)
                ..(upper + half_width + 1).min(pair_count(count));
            if window.start < tally.below || window.end > tally.below + tally.inside.len() {
                let everything = Self::unbounded(codes);
                everything.visit_all(run)?;
                tally = everything.into_tally();
            }
            if let Some([a, b]) = tally.settle(ranks, window, codes, samples, run)? {
                return Ok((lower.map_or(0.0, |_| a) + b) / 2.0);
            }
            half_width *= 4;
        }
    }

    fn into_tally(self) -> Tally {
        self.tally.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tally {
    /// The distances of these ranks, unless the estimates outside `window` might change them.
    fn settle(
        &mut self,
        ranks: [usize; 2],
        window: Range<usize>,
        codes: &Quantized,
        samples: &Samples,
        run: &Run,
    ) -> Result<Option<[f64; 2]>> {
        let (first, end) = (window.start - self.below, window.end - self.below);
        self.inside.select_nth_unstable(end - 1);
        self.inside[..end].select_nth_unstable(first);
        let entries = &mut self.inside[first..end];
        entries.sort_unstable();

        let estimate = |entry: &u64| f32::from_bits((entry >> 32) as u32);
        let greatest =
            codes.scales.iter().fold(0.0, |most, row_scale| row_scale.squared_norm.max(most));
        let limit = |side: Side, rank: usize| {
            let key = side.sign() * estimate(&entries[rank - window.start]);
            side.sign() * codes.tolerance().limit(side, key, greatest)
        };
        let (low, high) = (limit(Side::Farthest, ranks[0]), limit(Side::Nearest, ranks[1]));
        let start = entries.partition_point(|entry| estimate(entry) < low);
        let stop = entries.partition_point(|entry| estimate(entry) <= high);
        let unpack = |&entry: &u64| [(entry >> 16) as u16, entry as u16].map(u32::from);
        let pairs: Vec<[u32; 2]> = entries[start..stop].iter().map(unpack).collect();
        let measured = measure_pairs(samples, &pairs, run)?;
        let mut sorted = measured.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let [a, b] = ranks.map(|rank| sorted[rank - window.start - start]);

        // The tolerance is met only if every feature errs the same way. Where it reaches past the
        // window, it is enough that no pair near that end of the window has crossed the middle.
        let fringe = measured.len() / 4;
        let is_firm_below = start > 0
            || window.start == 0
            || measured.iter().take(fringe).all(|&distance| distance <= a * (1.0 + TIE));
        let is_firm_above = stop < entries.len()
            || window.end == pair_count(codes.count())
            || measured.iter().rev().take(fringe).all(|&distance| distance >= b * (1.0 - TIE));
        Ok((is_firm_below && is_firm_above).then_some([a, b]))
    }
}

fn pair_count(samples: usize) -> usize {
    samples * (samples - 1) / 2
}

/// How many places to either side of the middle are measured at first.
fn first_half_width(samples: usize) -> usize {
    48 + samples / 16
}

fn order_bits(estimate: f32) -> u32 {
    if estimate > 0.0 { estimate.to_bits() } else { 0 }
}
