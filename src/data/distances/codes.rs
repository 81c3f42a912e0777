//! Samples rounded to 16-bit integers, with a bound on what the rounding does to a distance.
//!
//! A sample is `origin + step · code`. Each has its own step and the origin is a median, so the
//! error is a small share of that sample's own distance from the bulk, however wild the others are.

use std::ops::Range;

use super::products::{Pair, SPAN};
use super::{Side, fingerprint};
use crate::data::Samples;
use crate::data::simd::{sum_pairs, vectorized};
use crate::run::{Result, Run, blocks, memory};

/// The greatest norm of a span of codes. By Cauchy-Schwarz no product then overflows.
const SPAN_NORM: f32 = 32_700.0;
/// Lifts the scaled samples so that f32 can square a wide range of them.
const LIFT: f64 = (1u64 << 40) as f64;
/// A lifted span whose norm is below this is not worth a code.
const NEGLIGIBLE: f32 = 1e-12;
/// Adding this leaves the nearest integer in the low bits of an f32.
const ROUNDER: f32 = 12_582_912.0;
/// The origin is the median of this many samples.
const PROBES: usize = 9;
/// Entries that one task converts.
const TASK_ENTRIES: usize = 1 << 17;
const STRIP: usize = 16;

/// What goes with a sample's codes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub(crate) step: f32,
    /// Of the rounded sample.
    pub(crate) squared_norm: f32,
    /// How far rounding moved the sample, as a share of its norm.
    error: f32,
}

/// Some samples, rounded.
pub(crate) struct Codes {
    /// Pairs of features in a sample.
    width: usize,
    pub(super) pairs: Vec<Pair>,
    pub(crate) headers: Vec<Header>,
}

/// Where codes are measured from. Only those in one frame can be compared.
pub(super) struct Frame {
    origin: Vec<f64>,
    scale: f64,
}

impl Frame {
    pub(super) fn new(samples: &Samples) -> Self {
        let (count, dim) = (samples.count(), samples.dim());
        let mut rows = vec![0.0; PROBES * dim];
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
        Self { origin: rows[PROBES / 2 * dim..][..dim].to_vec(), scale: samples.scale() }
    }

    /// Rounds rows of the caller's own values.
    pub(super) fn encode(&self, rows: &[f64]) -> Result<Codes> {
        let dim = self.origin.len();
        let mut codes = Codes::zeros(rows.len() / dim, dim)?;
        let mut point = vec![0.0; dim];
        let slots = codes.pairs.chunks_mut(codes.width).zip(&mut codes.headers);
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
    fn zeros(count: usize, dim: usize) -> Result<Self> {
        let width = dim.div_ceil(2);
        memory::ensure::<Pair>(&[count, width + 8], "the search for neighbours")?;
        let headers = vec![Header::default(); count];
        Ok(Self { width, pairs: vec![[0; 2]; count * width], headers })
    }

    /// Rounds every sample, and takes its [`fingerprint`] while it is at hand.
    pub(crate) fn new(samples: &Samples, run: &Run) -> Result<(Self, Vec<u64>)> {
        let (count, dim, matrix) = (samples.count(), samples.dim(), samples.matrix());
        let mut codes = Self::zeros(count, dim)?;
        let mut prints = vec![0; count];
        let (frame, width) = (Frame::new(samples), codes.width);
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

    /// How far estimates between these samples can be off.
    pub(crate) fn tolerance(&self) -> Tolerance {
        let spans = self.width.div_ceil(SPAN) as f32;
        let arithmetic = (spans + 8.0) * f32::EPSILON;
        let rounding = self.headers.iter().fold(0.0, |worst, header| header.error.max(worst));
        let share = 1.01 * rounding + 2.0 * arithmetic + 2e-6;
        Tolerance { share, arithmetic, floor: 4.0 * NEGLIGIBLE * spans.sqrt() }
    }
}

#[inline(always)]
fn dot(a: &[i16], b: &[i16]) -> i32 {
    a.iter().zip(b).fold(0, |sum, (&a, &b)| sum + i32::from(a) * i32::from(b))
}

fn round(point: &[f32], pairs: &mut [Pair]) -> Header {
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

/// The error of an estimate D of the squared distance d² between samples of norms a and b:
///
/// |D − r²| ≤ `arithmetic` · (a² + b²), where |r − d| ≤ `share` · (a + b) + `floor` / 2.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub(super) share: f32,
    arithmetic: f32,
    floor: f32,
}

impl Tolerance {
    /// The tolerance between samples of two sets in one frame.
    pub(super) fn or(self, other: Self) -> Self {
        if self.share >= other.share { self } else { other }
    }

    /// The worst key that a sample can have if it truly ties with or beats one that has this key,
    /// both seen from a sample of this squared norm. The other norms are bounded by b ≤ a + r.
    #[inline]
    pub(super) fn limit(self, side: Side, key: f32, squared_norm: f32) -> f32 {
        let noise = 3.0 * self.arithmetic * squared_norm;
        let spread = 4.0 * self.share * squared_norm.sqrt() + self.floor;
        let growth = (1.0 + self.share) / (1.0 - self.share).max(f32::EPSILON);
        match side {
            Side::Nearest => (growth * ((key + noise).max(0.0).sqrt() + spread)).powi(2) + noise,
            Side::Farthest => {
                noise - ((-key - noise).max(0.0).sqrt() / growth - spread).max(0.0).powi(2)
            }
        }
    }
}
