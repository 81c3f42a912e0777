//! The few distances in a row that are below their limits.

use super::LANES;
use super::tiles::lanes_where;
use crate::linalg::simd::vectorized;

/// Their positions, rising. For use inside [`vectorized`].
#[inline(always)]
pub(crate) fn below<'a>(distances: &'a [f32], limits: &'a [f32]) -> impl Iterator<Item = usize> {
    Below { distances, limits: &limits[..distances.len()], end: 0, bits: 0 }
}

/// Appends their positions to `out`.
pub(crate) fn list_below(distances: &[f32], limits: &[f32], out: &mut Vec<usize>) {
    vectorized(
        #[inline(always)]
        || {
            for position in below(distances, limits) {
                out.push(position);
            }
        },
    );
}

struct Below<'a> {
    distances: &'a [f32],
    limits: &'a [f32],
    /// Where the two lines that were compared last end.
    end: usize,
    /// A bit for each position in those lines that is still to come.
    bits: u64,
}

impl Below<'_> {
    /// A bit for each of the [`LANES`] distances from `start` that is there and below its limit.
    #[inline(always)]
    fn mask(&self, start: usize) -> u64 {
        let Some(last) = self.distances.len().checked_sub(LANES) else {
            let pairs = self.distances.iter().zip(self.limits).skip(start);
            return pairs
                .rfold(0, |bits, (distance, limit)| bits << 1 | u64::from(distance < limit));
        };
        let first = start.min(last);
        let (distances, limits) =
            (&self.distances[first..][..LANES], &self.limits[first..][..LANES]);
        u64::from(lanes_where(|lane| distances[lane] < limits[lane]).0) >> (start - first)
    }
}

impl Iterator for Below<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            if self.end >= self.distances.len() {
                return None;
            }
            self.bits = self.mask(self.end) | self.mask(self.end + LANES) << LANES;
            self.end += 2 * LANES;
        }
        let position = self.end - 2 * LANES + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(position)
    }
}
