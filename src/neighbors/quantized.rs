//! Samples rounded to 16-bit integers.
//!
//! A sample is `origin + step · code`. Each has its own step, so its error is a small share of its
//! own distance from the origin.

use super::products::{LANES, Pair, SPAN};
use super::{Quantizer, fingerprint};
use crate::data::rows_a_task;
use crate::linalg::simd::{sum_pairs, vectorized};
use crate::run::{Result, Run, blocks, memory};
use crate::space::Samples;

/// The greatest norm of a span of codes. By Cauchy-Schwarz no product then overflows.
const SPAN_NORM: f32 = 32_700.0;
/// A sample whose spans all have norms below this is taken as zero: f32 could not square its step.
pub(super) const NEGLIGIBLE: f32 = 1e-12;
/// Adding this leaves the nearest integer in the low bits of an f32.
const ROUNDER: f32 = 12_582_912.0;

/// What goes with a sample's codes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowScale {
    pub(crate) step: f32,
    /// Of the rounded sample.
    pub(crate) squared_norm: f32,
    /// How far rounding moved the sample, as a share of its norm.
    pub(super) error: f32,
}

/// Some samples, rounded.
pub(crate) struct Quantized {
    /// Pairs of features in a sample.
    width: usize,
    pub(super) pairs: Vec<Pair>,
    pub(crate) scales: Vec<RowScale>,
}

/// Where the codes of some consecutive samples go. Each is set once.
pub(super) struct Slots<'a> {
    width: usize,
    pairs: &'a mut [Pair],
    scales: &'a mut [RowScale],
}

impl Slots<'_> {
    pub(super) fn set(&mut self, at: usize, point: &[f32]) {
        self.scales[at] = round(point, &mut self.pairs[at * self.width..][..self.width]);
    }
}

impl Quantized {
    /// Quantises every sample, and takes its [`fingerprint`] in the same pass.
    pub(crate) fn new(samples: &Samples, run: &Run) -> Result<(Self, Vec<u64>)> {
        let (count, dim) = (samples.count(), samples.dim());
        let (mut codes, mut fingerprints) = (Self::zeros(count, dim)?, vec![0; count]);
        let (quantizer, size) = (Quantizer::new(samples)?, rows_a_task(dim));
        let tasks = blocks(count, size).zip(codes.parts(size)).zip(fingerprints.chunks_mut(size));
        run.for_each(tasks, |((members, mut slots), fingerprints)| {
            let mut point = vec![0.0; dim];
            quantizer.matrix.for_each_row(&Vec::from_iter(members), |at, row| {
                quantizer.place(row, &mut point);
                fingerprints[at] = fingerprint(row);
                slots.set(at, &point);
            });
            Ok(())
        })?;
        Ok((codes, fingerprints))
    }

    pub(super) fn zeros(count: usize, dim: usize) -> Result<Self> {
        let width = dim.div_ceil(2);
        let purpose = "the samples, rounded to 16 bits";
        // A search also holds a few panels of them, which counts where the samples are long.
        let in_panels = count.next_multiple_of(LANES).min(4 * LANES);
        memory::ensure::<Pair>(&[count + in_panels, width], purpose)?;
        let pairs = memory::filled([0; 2], count.saturating_mul(width), purpose)?;
        Ok(Self { width, pairs, scales: memory::filled(RowScale::default(), count, purpose)? })
    }

    /// The slots of each `size` samples.
    pub(super) fn parts(&mut self, size: usize) -> impl Iterator<Item = Slots<'_>> {
        let width = self.width;
        let parts = self.pairs.chunks_mut(size * width).zip(self.scales.chunks_mut(size));
        parts.map(move |(pairs, scales)| Slots { width, pairs, scales })
    }

    /// Rounds rows of the caller's own values.
    pub(super) fn of_rows<'a>(
        quantizer: &Quantizer,
        rows: impl ExactSizeIterator<Item = &'a [f64]>,
    ) -> Result<Self> {
        let mut point = vec![0.0; quantizer.matrix.cols()];
        let mut codes = Self::zeros(rows.len(), point.len())?;
        for (row, mut slot) in rows.zip(codes.parts(1)) {
            quantizer.place(row, &mut point);
            slot.set(0, &point);
        }
        Ok(codes)
    }

    /// Rounds points that are in the units of [`Self::decode`].
    pub(crate) fn of_points<'a>(
        points: impl ExactSizeIterator<Item = &'a [f32]>,
        dim: usize,
    ) -> Result<Self> {
        let mut codes = Self::zeros(points.len(), dim)?;
        points.zip(codes.parts(1)).for_each(|(point, mut slot)| slot.set(0, point));
        Ok(codes)
    }

    /// A copy of some of the samples.
    pub(crate) fn subset(&self, members: &[u32]) -> Result<Self> {
        let mut codes = Self::zeros(members.len(), self.dim())?;
        let slots = codes.pairs.chunks_mut(codes.width).zip(&mut codes.scales);
        for (&member, (pairs, row_scale)) in members.iter().zip(slots) {
            pairs.copy_from_slice(self.of(member));
            *row_scale = self.scales[member as usize];
        }
        Ok(codes)
    }

    /// Writes a rounded sample, as measured from the origin.
    pub(crate) fn decode(&self, sample: u32, point: &mut [f32]) {
        let (codes, step) = (self.of(sample).as_flattened(), self.scales[sample as usize].step);
        vectorized(
            #[inline(always)]
            || point.iter_mut().zip(codes).for_each(|(out, &code)| *out = step * f32::from(code)),
        );
    }

    /// Each of some rounded samples.
    pub(super) fn decoded<'a>(&self, members: impl IntoIterator<Item = &'a u32>) -> Vec<Vec<f32>> {
        let decode = |&member: &u32| {
            let mut point = vec![0.0; self.dim()];
            self.decode(member, &mut point);
            point
        };
        members.into_iter().map(decode).collect()
    }

    /// The number of samples.
    pub(crate) fn count(&self) -> usize {
        self.scales.len()
    }

    /// The number of features, made even.
    pub(crate) fn dim(&self) -> usize {
        2 * self.width
    }

    pub(super) fn of(&self, sample: u32) -> &[Pair] {
        &self.pairs[sample as usize * self.width..][..self.width]
    }

    /// The estimate of one squared distance.
    pub(super) fn estimate(&self, from: u32, to: u32) -> f32 {
        let spans = self.of(from).chunks(SPAN).zip(self.of(to).chunks(SPAN));
        let product = vectorized(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for (a, b) in spans {
                    total += dot(a.as_flattened(), b.as_flattened()) as f32;
                }
                total
            },
        );
        let [a, b] = [from, to].map(|sample| self.scales[sample as usize]);
        a.squared_norm + b.squared_norm - 2.0 * a.step * b.step * product
    }
}

#[inline(always)]
fn dot(a: &[i16], b: &[i16]) -> i32 {
    a.iter().zip(b).fold(0, |sum, (&a, &b)| sum + i32::from(a) * i32::from(b))
}

/// Writes the codes of one point, into zeros.
fn round(point: &[f32], pairs: &mut [Pair]) -> RowScale {
    vectorized(
        #[inline(always)]
        || {
            let mut widest = 0.0f32;
            for span in point.chunks(2 * SPAN) {
                widest = widest.max(sum_pairs(span, span, |a, b| a * b));
            }
            if widest < NEGLIGIBLE * NEGLIGIBLE {
                return RowScale::default();
            }
            let step = widest.sqrt() / SPAN_NORM;
            let factor = step.recip();
            let (mut norm, mut moved) = (0.0, 0.0);
            for (span, pairs) in point.chunks(2 * SPAN).zip(pairs.chunks_mut(SPAN)) {
                let codes = pairs.as_flattened_mut();
                for (code, value) in codes.iter_mut().zip(span) {
                    *code = (value * factor + ROUNDER).to_bits() as i16;
                }
                norm += f64::from(dot(codes, codes));
                moved += sum_pairs(span, span, |value, _| {
                    let miss = value * factor - ((value * factor + ROUNDER) - ROUNDER);
                    miss * miss
                });
            }
            let squared_norm = (norm * f64::from(step) * f64::from(step)) as f32;
            RowScale { step, squared_norm, error: (moved / norm as f32).sqrt() }
        },
    )
}
