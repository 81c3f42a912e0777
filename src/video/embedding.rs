//! The stored frames as points, close together when they show the same kind of thing.
//!
//! A picture is described four ways, which count equally: its layout, its colour histogram, its
//! texture and the directions of its edges. The last coordinate of every point is its time.

use super::features::FeatureSpace;
use super::scale::{Scale, ValueRange};
use super::store::Entry;
use super::thumbnail::{BLOCKS, FINE, Thumbnail};
use crate::data::Matrix;
use crate::run::{ENTRY_WORK, Result, Run, memory, task_size};
use crate::space::Samples;

/// Histogram bins of luma and of each chroma.
const BINS: [usize; 3] = [5, 7, 7];
/// Regions along each side in which edges are counted.
const REGIONS: usize = 4;
/// The lengths of the four descriptions.
const PARTS: [usize; 4] =
    [BLOCKS * BLOCKS, BINS[0] * BINS[1] * BINS[2], BLOCKS * BLOCKS, 4 * REGIONS * REGIONS];
/// The variance of time, where that of the content is 1.
const TIME_VARIANCE: f64 = 0.125;
/// A card, such as a title, has at least this share of its cells in one flat colour.
const CARD_AREA: f32 = 0.85;
/// How far cards are set apart from pictures, so that neither stands for the other.
const CARD_DISTANCE: f32 = 1.5;

/// One row for each entry. The content has a total variance of about 1.
pub(super) struct Embedding {
    values: Vec<f32>,
    dim: usize,
    has_cards: bool,
}

impl Embedding {
    /// Every time is 0 until `set_times`.
    pub(super) fn new(entries: &[Entry], scale: &Scale, run: &Run) -> Result<Self> {
        match scale {
            Scale::Pictures(range) => Self::of_pictures(entries, *range, run),
            Scale::Features(space) => Self::of_features(entries, space, run),
        }
    }

    fn of_features(entries: &[Entry], space: &FeatureSpace, run: &Run) -> Result<Self> {
        Self::filled(entries, entries[0].record.descriptor.vector().len(), run, |entry, row| {
            let values = space.transform(entry.record.descriptor.vector());
            row.iter_mut().zip(values).for_each(|(out, value)| *out = value as f32);
        })
    }

    fn of_pictures(entries: &[Entry], range: ValueRange, run: &Run) -> Result<Self> {
        // The chroma of grey depends on the format, so the video's mean takes its place.
        let pictures = || entries.iter().filter_map(|entry| entry.record.descriptor.picture());
        let total = |channel: usize| pictures().map(|picture| picture.color[channel]).sum::<f64>();
        let neutral = [1, 2].map(|channel| total(channel) / entries.len() as f64);
        let mut embedding =
            Self::filled(entries, PARTS.iter().sum::<usize>() + 1, run, |entry, row| {
                if let Some(picture) = entry.record.descriptor.picture() {
                    describe(picture, range, neutral, row);
                }
            })?;
        let mut start = 0;
        for length in PARTS {
            embedding.set_variance(start..start + length, 1.0 / PARTS.len() as f64);
            start += length;
        }
        Ok(Self { has_cards: true, ..embedding })
    }

    fn filled(
        entries: &[Entry],
        content_dim: usize,
        run: &Run,
        fill: impl Fn(&Entry, &mut [f32]) + Sync,
    ) -> Result<Self> {
        let dim = content_dim + 1;
        let task = task_size(ENTRY_WORK * dim);
        let mut values = memory::filled(0.0, entries.len() * dim, "choosing keyframes")?;
        let tasks = entries.chunks(task).zip(values.chunks_mut(task * dim));
        run.for_each(tasks, |(entries, rows)| {
            for (entry, row) in entries.iter().zip(rows.chunks_mut(dim)) {
                fill(entry, &mut row[..content_dim]);
            }
            Ok(())
        })?;
        Ok(Self { values, dim, has_cards: false })
    }

    /// Takes one time for each entry, in any unit.
    pub(super) fn set_times(&mut self, times: impl Iterator<Item = f64>, duration: f64) {
        // A uniform spread over the duration has a twelfth of its square as its variance.
        let factor = (12.0 * TIME_VARIANCE).sqrt() / duration;
        for (row, time) in self.values.chunks_mut(self.dim).zip(times) {
            row[self.dim - 1] = (time * factor) as f32;
        }
    }

    /// Scales some coordinates to a total variance, unless they hardly vary.
    fn set_variance(&mut self, columns: std::ops::Range<usize>, wanted: f64) {
        const LEAST_VARIANCE: f64 = 1e-4;
        let (mut sums, mut squares) = (vec![0.0; columns.len()], 0.0);
        for row in self.values.chunks(self.dim) {
            let part = row[columns.clone()].iter().map(|&value| f64::from(value));
            sums.iter_mut().zip(part.clone()).for_each(|(sum, value)| *sum += value);
            squares += part.map(|value| value * value).sum::<f64>();
        }
        let count = (self.values.len() / self.dim) as f64;
        let variance = squares / count - sums.iter().map(|sum| (sum / count).powi(2)).sum::<f64>();
        let factor = (wanted / variance.max(LEAST_VARIANCE)).sqrt() as f32;
        for row in self.values.chunks_mut(self.dim) {
            row[columns.clone()].iter_mut().for_each(|value| *value *= factor);
        }
    }

    /// 1 for a card, 0 for any other frame, or between them.
    pub(super) fn card_share(&self, entry: usize) -> f64 {
        if self.has_cards { f64::from(self.row(entry)[self.dim - 2] / CARD_DISTANCE) } else { 0.0 }
    }

    pub(super) fn row(&self, entry: usize) -> &[f32] {
        &self.values[entry * self.dim..][..self.dim]
    }

    pub(super) fn matrix<'a>(&'a self, entries: &'a [usize]) -> Result<Matrix<'a>> {
        let all = Matrix::from_rows(&self.values, self.values.len() / self.dim, self.dim)?;
        Ok(all.with_rows(entries))
    }

    pub(super) fn samples<'a>(&'a self, entries: &'a [usize], run: &Run) -> Result<Samples<'a>> {
        Ok(Samples::new(self.matrix(entries)?, "frames", run)?.centered())
    }
}

/// Writes the four descriptions, and then whether the picture is a card.
fn describe(picture: &Thumbnail, range: ValueRange, neutral: [f64; 2], row: &mut [f32]) {
    const SPAN: usize = FINE / BLOCKS;
    let fine = picture.fine(range.low, range.span());
    let mut luma = [0.0; BLOCKS * BLOCKS];
    for (cell, value) in fine.iter().enumerate() {
        luma[cell / FINE / SPAN * BLOCKS + cell % FINE / SPAN] += value / (SPAN * SPAN) as f32;
    }
    let (layout, rest) = row.split_at_mut(PARTS[0]);
    let (histogram, rest) = rest.split_at_mut(PARTS[1]);
    let (texture, rest) = rest.split_at_mut(PARTS[2]);
    let (edges, card) = rest.split_at_mut(PARTS[3]);

    let mean = luma.iter().sum::<f32>() / luma.len() as f32;
    let variance = luma.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / luma.len() as f32;
    let spread = (variance + 0.04 * 0.04).sqrt();
    for block in 0..BLOCKS * BLOCKS {
        layout[block] = (luma[block] - mean) / spread;
        texture[block] = (picture.texture[block] / range.span()).sqrt() as f32;
        let chroma = picture.chroma(block);
        let [u, v] = [0, 1].map(|c| 0.5 + 2.0 * ((chroma[c] - neutral[c]) / range.span()) as f32);
        add_to_histogram(histogram, [luma[block], u, v]);
    }
    // With roots, the Euclidean distance between histograms is Hellinger's.
    histogram.iter_mut().for_each(|count| *count = (*count / luma.len() as f32).sqrt());
    edge_directions(&fine, edges);
    card[0] = CARD_DISTANCE * ((flat_area(fine) - CARD_AREA) / 0.05).clamp(0.0, 1.0);
}

/// Shares a colour, with channels from 0 to 1, among the eight bins about it.
fn add_to_histogram(histogram: &mut [f32], color: [f32; 3]) {
    let [ys, us, vs] = std::array::from_fn(|channel| {
        let place = color[channel].clamp(0.0, 1.0) * (BINS[channel] - 1) as f32;
        let bin = (place as usize).min(BINS[channel] - 2);
        [(bin, (bin + 1) as f32 - place), (bin + 1, place - bin as f32)]
    });
    for (y, y_share) in ys {
        for (u, u_share) in us {
            for (v, v_share) in vs {
                histogram[(y * BINS[1] + u) * BINS[2] + v] += y_share * u_share * v_share;
            }
        }
    }
}

/// The strength of the gradient in four directions, normalised within each region.
fn edge_directions(fine: &[f32; FINE * FINE], out: &mut [f32]) {
    const SPAN: usize = FINE / REGIONS;
    let regions = out.as_chunks_mut::<4>().0;
    for row in 1..FINE - 1 {
        for col in 1..FINE - 1 {
            let cell = row * FINE + col;
            let (x, y) = (fine[cell + 1] - fine[cell - 1], fine[cell + FINE] - fine[cell - FINE]);
            let sums = &mut regions[row / SPAN * REGIONS + col / SPAN];
            for (sum, gradient) in sums.iter_mut().zip([x, y, 0.7 * (x + y), 0.7 * (x - y)]) {
                *sum += gradient.abs();
            }
        }
    }
    for sums in regions {
        // The added 1 damps the directions of a nearly flat region.
        let strength = 0.5 * sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt() + 1.0;
        sums.iter_mut().for_each(|sum| *sum /= strength);
    }
}

/// The share of the cells that have the median luma.
fn flat_area(mut fine: [f32; FINE * FINE]) -> f32 {
    let median = *fine.select_nth_unstable_by(FINE * FINE / 2, f32::total_cmp).1;
    fine.iter().filter(|&&value| (value - median).abs() < 0.02).count() as f32 / fine.len() as f32
}
