//! Identical samples. Ties go to the lower index, so only the first few copies can be neighbours.

use crate::data::Matrix;
use crate::linalg::simd::vectorized;
use crate::run::{Result, Run};

/// A number that is the same for equal rows and seldom for others.
pub(crate) fn fingerprint(row: &[f64]) -> u64 {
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

/// The samples that a search needs, and the surplus copies that it can leave out.
pub(crate) struct Copies {
    /// Rising.
    pub(crate) kept: Vec<u32>,
    /// Each sample left out, with the last of its copies that was kept.
    pub(crate) surplus: Vec<[u32; 2]>,
}

impl Copies {
    /// Keeps the first `most` copies of each row, given each row's [`fingerprint`].
    pub(crate) fn find(rows: Matrix, fingerprints: &[u64], most: usize, run: &Run) -> Result<Self> {
        let mut sorted: Vec<(u64, u32)> = fingerprints.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let (mut surplus, mut is_kept) = (Vec::new(), vec![true; fingerprints.len()]);
        let (mut first, mut other) = (vec![0.0; rows.cols()], vec![0.0; rows.cols()]);
        for group in sorted.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > most) {
            rows.read_rows(&[group[0].1 as usize], &mut first);
            let (mut copies, mut last_kept) = (0, 0);
            for (step, &(_, sample)) in group.iter().enumerate() {
                if step % 256 == 0 {
                    run.check()?;
                }
                rows.read_rows(&[sample as usize], &mut other);
                if first == other && copies < most {
                    (copies, last_kept) = (copies + 1, sample);
                } else if first == other {
                    surplus.push([sample, last_kept]);
                    is_kept[sample as usize] = false;
                }
            }
        }
        let kept =
            (0..fingerprints.len() as u32).filter(|&sample| is_kept[sample as usize]).collect();
        Ok(Self { kept, surplus })
    }
}
