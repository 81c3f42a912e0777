//! Samples that are copies of one another: exactly, by hashing, or but for rounding, by sorting.

use super::ExactDistance;
use super::projection::sort_along;
use crate::data::rows_a_task;
use crate::linalg::simd::vectorized;
use crate::run::{Result, Run, blocks, memory};
use crate::space::Samples;

/// Samples differ only by rounding if they are within this share of the data's typical spread.
const TOLERANCE: f64 = 1e-9;

/// For each sample, a sample that stands for it and for all that differ from it only by rounding.
pub(crate) fn originals(samples: &Samples, run: &Run) -> Result<Vec<usize>> {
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

/// A number that is the same for equal rows and seldom for others.
pub(super) fn fingerprint(row: &[f64]) -> u64 {
    vectorized(
        #[inline(always)]
        || {
            let (mut sum, mut weight) = (0u64, 0xbf58_476d_1ce4_e5b9u64);
            for value in row {
                // Adding zero makes −0 into 0.
                let bits = (value + 0.0).to_bits();
                let mixed = bits ^ weight;
                sum = sum.wrapping_add((mixed >> 32) * (mixed & u64::from(u32::MAX)));
                weight = weight.wrapping_add(0x9e37_79b9_7f4a_7c16);
            }
            sum
        },
    )
}

/// The samples that a search needs, and the surplus exact copies that it can leave out. Ties go to
/// the lower index, so only the first few copies of a sample can be anyone's neighbours.
pub(crate) struct Copies {
    /// Rising.
    pub(crate) kept: Vec<u32>,
    /// Each sample left out, with the last of its copies that was kept.
    pub(crate) surplus: Vec<[u32; 2]>,
}

impl Copies {
    /// Keeps the first `most` copies of each sample.
    pub(crate) fn of(samples: &Samples, most: usize, run: &Run) -> Result<Self> {
        let (count, size) = (samples.count(), rows_a_task(samples.dim()));
        let mut fingerprints = memory::filled(0, count, "the search for copies")?;
        run.for_each(blocks(count, size).zip(fingerprints.chunks_mut(size)), |(rows, out)| {
            samples.matrix().for_each_row(&Vec::from_iter(rows), |at, x| out[at] = fingerprint(x));
            Ok(())
        })?;
        Self::find(samples, &fingerprints, most, run)
    }

    /// The same, given each sample's [`fingerprint`].
    pub(super) fn find(
        samples: &Samples,
        fingerprints: &[u64],
        most: usize,
        run: &Run,
    ) -> Result<Self> {
        let mut sorted: Vec<(u64, u32)> = fingerprints.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let (mut surplus, mut is_kept) = (Vec::new(), vec![true; sorted.len()]);
        let mut exact = ExactDistance::new(samples);
        for group in sorted.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > most) {
            let (first, mut copies, mut last_kept) = (group[0].1 as usize, 0, 0);
            for (step, &(_, sample)) in group.iter().enumerate() {
                if step % 256 == 0 {
                    run.check()?;
                }
                let is_copy = exact.measure(first, sample as usize) == 0.0;
                if is_copy && copies < most {
                    (copies, last_kept) = (copies + 1, sample);
                } else if is_copy {
                    surplus.push([sample, last_kept]);
                    is_kept[sample as usize] = false;
                }
            }
        }
        let kept = (0..is_kept.len() as u32).filter(|&sample| is_kept[sample as usize]).collect();
        Ok(Self { kept, surplus })
    }
}
