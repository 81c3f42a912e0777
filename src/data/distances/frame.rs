//! From the caller's values to [`Codes`].
//!
//! The origin is a median, so it lies in the bulk of the data however wild some samples are.

use std::ops::Range;

use super::codes::round;
use super::{Codes, fingerprint};
use crate::data::Samples;
use crate::data::simd::vectorized;
use crate::run::{Result, Run, blocks, memory};

/// Lifts the scaled samples so that f32 can square a wide range of them.
const LIFT: f64 = (1u64 << 40) as f64;
/// The origin is the median of this many samples.
const PROBES: usize = 9;
/// Entries that one task converts.
const TASK_ENTRIES: usize = 1 << 17;
const STRIP: usize = 16;

/// Where codes are measured from. Only those in one frame can be compared.
pub(super) struct Frame {
    origin: Vec<f64>,
    scale: f64,
}

impl Frame {
    pub(super) fn new(samples: &Samples) -> Result<Self> {
        let (count, dim) = (samples.count(), samples.dim());
        let mut rows = memory::filled(0.0, PROBES * dim, "a block of samples")?;
        // Golden-ratio steps are even, yet in step with no period in the data.
        let probes: [usize; PROBES] =
            std::array::from_fn(|i| ((0.5 + 0.618_034 * i as f64).fract() * count as f64) as usize);
        samples.matrix().read_rows(&probes, &mut rows);
        // Odd-even sort, of every feature at once.
        for round in 0..PROBES {
            for two in rows[round % 2 * dim..].chunks_exact_mut(2 * dim) {
                let (low, high) = two.split_at_mut(dim);
                for (a, b) in low.iter_mut().zip(high) {
                    (*a, *b) = (if *a < *b { *a } else { *b }, if *a < *b { *b } else { *a });
                }
            }
        }
        Ok(Self { origin: rows[PROBES / 2 * dim..][..dim].to_vec(), scale: samples.scale() })
    }

    /// Rounds rows of the caller's own values.
    pub(super) fn encode(&self, rows: &[f64]) -> Result<Codes> {
        let dim = self.origin.len();
        let mut codes = Codes::zeros(rows.len() / dim, dim)?;
        let mut point = vec![0.0; dim];
        let slots = codes.pairs.chunks_mut(dim.div_ceil(2)).zip(&mut codes.headers);
        for (row, (pairs, header)) in rows.chunks(dim).zip(slots) {
            self.place(row, &mut point);
            *header = round(&point, pairs);
        }
        Ok(codes)
    }

    fn place(&self, row: &[f64], point: &mut [f32]) {
        let scale = self.scale;
        vectorized(
            #[inline(always)]
            || {
                for ((out, value), origin) in point.iter_mut().zip(row).zip(&self.origin) {
                    *out = ((value - origin) * scale * LIFT) as f32;
                }
            },
        );
    }
}

impl Codes {
    /// Rounds every sample in a frame of their own, and takes its [`fingerprint`] while it is at hand.
    pub(crate) fn new(samples: &Samples, run: &Run) -> Result<(Self, Vec<u64>)> {
        let (count, dim, matrix) = (samples.count(), samples.dim(), samples.matrix());
        let mut codes = Self::zeros(count, dim)?;
        let mut prints = vec![0; count];
        let (frame, width) = (Frame::new(samples)?, codes.dim() / 2);
        let size = (TASK_ENTRIES / dim).max(STRIP);
        let slots = codes.pairs.chunks_mut(size * width).zip(codes.headers.chunks_mut(size));
        let tasks = blocks(count, size).zip(slots).zip(prints.chunks_mut(size));
        run.for_each(tasks, |((members, (pairs, headers)), prints)| {
            let (mut point, mut buffer) = (vec![0.0; dim], Vec::new());
            for strip in blocks(members.len(), STRIP) {
                let indices: Range<usize> = members.start + strip.start..members.start + strip.end;
                if matrix.borrow_row(indices.start).is_none() {
                    buffer.resize(strip.len() * dim, 0.0);
                    matrix.read_rows(&Vec::from_iter(indices.clone()), &mut buffer);
                }
                for (slot, (at, index)) in strip.zip(indices).enumerate() {
                    let row = matrix.borrow_row(index);
                    let row = row.unwrap_or_else(|| &buffer[slot * dim..][..dim]);
                    frame.place(row, &mut point);
                    prints[at] = fingerprint(row);
                    headers[at] = round(&point, &mut pairs[at * width..][..width]);
                }
            }
            Ok(())
        })?;
        Ok((codes, prints))
    }
}
