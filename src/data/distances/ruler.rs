//! Exact distances, one pair at a time, and the rule that breaks their ties.

use crate::data::Samples;
use crate::data::simd::{sum_pairs, vectorized};
use crate::run::{Result, Run};

/// Squared distances within this share of each other tie, and the lower index wins. Changing the
/// data's unit or origin rounds it, which must not reorder samples that were equally far.
pub(crate) const TIE: f64 = 1e-8;
/// Entries that one task of [`measure_pairs`] reads.
const TASK_ENTRIES: usize = 1 << 17;

/// Measures from the caller's own values, in f64: the distances that every result is defined by.
pub(crate) struct Ruler<'a> {
    samples: &'a Samples<'a>,
    held: [Option<usize>; 2],
    rows: [Vec<f64>; 2],
}

impl<'a> Ruler<'a> {
    pub(crate) fn new(samples: &'a Samples<'a>) -> Self {
        Self { samples, held: [None; 2], rows: [(); 2].map(|()| vec![0.0; samples.dim()]) }
    }

    /// The squared distance. A sample that repeats from the last call is not read again.
    pub(crate) fn measure(&mut self, from: usize, to: usize) -> f64 {
        for (side, index) in [from, to].into_iter().enumerate() {
            if self.held[side].replace(index) != Some(index) {
                self.samples.matrix().read_rows(&[index], &mut self.rows[side]);
            }
        }
        let scale = self.samples.scale();
        vectorized(
            #[inline(always)]
            || sum_pairs(&self.rows[0], &self.rows[1], |a, b| ((a - b) * scale).powi(2)),
        )
    }
}

/// The squared distance of each pair, in parallel.
pub(crate) fn measure_pairs(samples: &Samples, pairs: &[[u32; 2]], run: &Run) -> Result<Vec<f64>> {
    let mut distances = vec![0.0; pairs.len()];
    let size = TASK_ENTRIES.div_ceil(samples.dim() + 32);
    let tasks = pairs.chunks(size).zip(distances.chunks_mut(size));
    run.for_each_with(
        tasks,
        || Ruler::new(samples),
        |ruler, (pairs, distances)| {
            for (&[from, to], distance) in pairs.iter().zip(distances) {
                *distance = ruler.measure(from as usize, to as usize);
            }
            Ok(())
        },
    )?;
    Ok(distances)
}

/// Keeps the `count` least `(key, index)` entries. Of those that tie for the last places, the
/// lowest indices stay.
pub(crate) fn keep_least(entries: &mut Vec<(f64, u32)>, count: usize) {
    if entries.len() <= count || count == 0 {
        return entries.truncate(count);
    }
    entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let last = entries[count - 1].0;
    let start = entries.partition_point(|entry| entry.0 < last - TIE * last.abs());
    let end = entries.partition_point(|entry| entry.0 <= last + TIE * last.abs());
    entries[start..end].sort_unstable_by_key(|entry| entry.1);
    entries.truncate(count);
}
