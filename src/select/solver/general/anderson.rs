//! Anderson acceleration of a fixed-point iteration x ← x + f(x) whose moves never grow.
//!
//! The next point mixes the last few so that its predicted move is least. A mix whose move turns
//! out much longer than the one before is undone.

use std::ops::Range;

use faer::Mat;

use crate::data::dense;
use crate::data::simd::{add_scaled, dot, vectorized};
use crate::run::{Result, Run, blocks};

/// Changes remembered.
const DEPTH: usize = 5;
/// Entries that one task takes.
const CHUNK: usize = 1 << 13;
/// Keeps the mix modest when the remembered changes are nearly parallel.
const DAMPING: f64 = 1e-6;
/// How much longer than the shortest move so far a mixed point's move may be.
const MAX_GROWTH: f64 = 1.7;

pub(super) struct Anderson {
    parts: Vec<History>,
    /// Inner products of the remembered changes in f.
    gram: Mat<f64>,
    /// Points seen since the last restart.
    seen: usize,
    shortest: f64,
}

/// The past of one chunk of the vector. Changes need few digits, so they are held as f32.
struct History {
    last_move: Vec<f32>,
    /// The last x + f(x).
    last_image: Vec<f64>,
    move_changes: [Vec<f32>; DEPTH],
    image_changes: [Vec<f32>; DEPTH],
}

impl Anderson {
    pub fn new(length: usize) -> Self {
        let history = |range: Range<usize>| History {
            last_move: vec![0.0; range.len()],
            last_image: vec![0.0; range.len()],
            move_changes: Default::default(),
            image_changes: Default::default(),
        };
        let parts = blocks(length, CHUNK).map(history).collect();
        Self { parts, gram: Mat::zeros(DEPTH, DEPTH), seen: 0, shortest: f64::INFINITY }
    }

    /// Moves `point` on, given f(point). Returns the length of that.
    pub fn advance(&mut self, point: &mut [f64], moves: &[f64], run: &Run) -> Result<f64> {
        let length = dot(moves, moves).sqrt();
        if self.seen > 1 && (length.is_nan() || length > MAX_GROWTH * self.shortest) {
            point
                .chunks_mut(CHUNK)
                .zip(&self.parts)
                .for_each(|(x, part)| x.copy_from_slice(&part.last_image));
            self.seen = 0;
            return Ok(length);
        }
        let (held, slot) = (self.seen.min(DEPTH), self.seen.saturating_sub(1) % DEPTH);
        (self.seen, self.shortest) = (self.seen + 1, self.shortest.min(length));
        let chunks = self.parts.iter_mut().zip(point.chunks(CHUNK).zip(moves.chunks(CHUNK)));
        let products =
            run.map(chunks, |(part, (point, moves))| Ok(part.record(point, moves, slot, held)))?;
        let total =
            |old: usize, which: usize| products.iter().map(|part| part[old][which]).sum::<f64>();
        for old in 0..held {
            (self.gram[(old, slot)], self.gram[(slot, old)]) = (total(old, 0), total(old, 0));
        }
        let mix = self.mix(&(0..held).map(|old| total(old, 1)).collect::<Vec<_>>(), run)?;
        run.for_each(self.parts.iter().zip(point.chunks_mut(CHUNK)), |(part, point)| {
            part.extrapolate(point, &mix);
            Ok(())
        })?;
        Ok(length)
    }

    /// The combination of changes nearest to f, given its inner product with each.
    fn mix(&self, products: &[f64], run: &Run) -> Result<Vec<f64>> {
        let mut system = self.gram.get(..products.len(), ..products.len()).to_owned();
        (0..products.len()).for_each(|i| system[(i, i)] *= 1.0 + DAMPING);
        let inverse = dense::invert_positive(system, run)?;
        Ok(inverse
            .iter()
            .flat_map(Mat::col_iter)
            .map(|row| dot(dense::slice(row), products))
            .collect())
    }
}

impl History {
    /// Notes a point. Returns each held change's inner products with the new one and with f.
    fn record(&mut self, point: &[f64], moves: &[f64], slot: usize, held: usize) -> Vec<[f64; 2]> {
        let length = moves.len();
        let [move_change, image_change] =
            [&mut self.move_changes[slot], &mut self.image_changes[slot]].map(|change| {
                change.resize(length, 0.0);
                &mut change[..length]
            });
        let (last_move, last_image, point) =
            (&mut self.last_move[..length], &mut self.last_image[..length], &point[..length]);
        vectorized(
            #[inline(always)]
            || {
                for i in 0..length {
                    let (moved, image) = (moves[i] as f32, point[i] + moves[i]);
                    (move_change[i], image_change[i]) =
                        (moved - last_move[i], (image - last_image[i]) as f32);
                    (last_move[i], last_image[i]) = (moved, image);
                }
            },
        );
        let products = |old: &Vec<f32>| {
            [&self.move_changes[slot], &self.last_move].map(|new| dot(old, new).into())
        };
        self.move_changes[..held].iter().map(products).collect()
    }

    fn extrapolate(&self, point: &mut [f64], mix: &[f64]) {
        let mut shift = vec![0.0f32; point.len()];
        self.image_changes
            .iter()
            .zip(mix)
            .for_each(|(change, &share)| add_scaled(&mut shift, share as f32, change));
        let entries = point.iter_mut().zip(self.last_image.iter().zip(&shift));
        vectorized(
            #[inline(always)]
            || entries.for_each(|(point, (image, &shift))| *point = image - f64::from(shift)),
        );
    }
}
