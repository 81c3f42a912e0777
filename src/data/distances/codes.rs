//! Samples rounded to 16-bit integers.
//!
//! A sample is `origin + step · code`. Each has its own step, so its error is a small share of its
//! own distance from the origin.

use super::products::{Pair, SPAN};
use crate::data::simd::{sum_pairs, vectorized};
use crate::run::{Result, memory};

/// The greatest norm of a span of codes. By Cauchy-Schwarz no product then overflows.
const SPAN_NORM: f32 = 32_700.0;
/// A sample whose spans all have norms below this is taken as zero: f32 could not square its step.
pub(super) const NEGLIGIBLE: f32 = 1e-12;
/// Adding this leaves the nearest integer in the low bits of an f32.
const ROUNDER: f32 = 12_582_912.0;

/// What goes with a sample's codes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub(crate) step: f32,
    /// Of the rounded sample.
    pub(crate) squared_norm: f32,
    /// How far rounding moved the sample, as a share of its norm.
    pub(super) error: f32,
}

/// Some samples, rounded.
pub(crate) struct Codes {
    /// Pairs of features in a sample.
    width: usize,
    pub(super) pairs: Vec<Pair>,
    pub(crate) headers: Vec<Header>,
}

impl Codes {
    pub(super) fn zeros(count: usize, dim: usize) -> Result<Self> {
        let width = dim.div_ceil(2);
        memory::ensure::<Pair>(&[count, width + 8], "the search for neighbours")?;
        let headers = vec![Header::default(); count];
        Ok(Self { width, pairs: vec![[0; 2]; count * width], headers })
    }

    /// Rounds points that are in the units of [`Self::decode`].
    pub(crate) fn of_points<'a>(
        points: impl ExactSizeIterator<Item = &'a [f32]>,
        dim: usize,
    ) -> Result<Self> {
        let mut codes = Self::zeros(points.len(), dim)?;
        let slots = codes.pairs.chunks_mut(codes.width).zip(&mut codes.headers);
        points.zip(slots).for_each(|(point, (pairs, header))| *header = round(point, pairs));
        Ok(codes)
    }

    /// A copy of some of the samples.
    pub(crate) fn subset(&self, members: &[u32]) -> Result<Self> {
        let mut codes = Self::zeros(members.len(), self.dim())?;
        let slots = codes.pairs.chunks_mut(codes.width).zip(&mut codes.headers);
        for (&member, (pairs, header)) in members.iter().zip(slots) {
            pairs.copy_from_slice(self.of(member));
            *header = self.headers[member as usize];
        }
        Ok(codes)
    }

    /// Writes a rounded sample, as measured from the origin.
    pub(crate) fn decode(&self, sample: u32, point: &mut [f32]) {
        let (codes, step) = (self.of(sample).as_flattened(), self.headers[sample as usize].step);
        vectorized(
            #[inline(always)]
            || point.iter_mut().zip(codes).for_each(|(out, &code)| *out = step * f32::from(code)),
        );
    }

    /// The number of samples.
    pub(crate) fn count(&self) -> usize {
        self.headers.len()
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
        let [a, b] = [from, to].map(|sample| self.headers[sample as usize]);
        a.squared_norm + b.squared_norm - 2.0 * a.step * b.step * product
    }
}

#[inline(always)]
fn dot(a: &[i16], b: &[i16]) -> i32 {
    a.iter().zip(b).fold(0, |sum, (&a, &b)| sum + i32::from(a) * i32::from(b))
}

/// Writes the codes of one point, into zeros.
pub(super) fn round(point: &[f32], pairs: &mut [Pair]) -> Header {
    vectorized(
        #[inline(always)]
        || {
            let mut widest = 0.0f32;
            for span in point.chunks(2 * SPAN) {
                widest = widest.max(sum_pairs(span, span, |a, b| a * b));
            }
            if widest < NEGLIGIBLE * NEGLIGIBLE {
                return Header::default();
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
            Header { step, squared_norm, error: (moved / norm as f32).sqrt() }
        },
    )
}
