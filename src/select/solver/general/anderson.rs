//! Anderson acceleration of a fixed-point iteration x ← x + f(x) whose moves never grow.
//!
//! The next point mixes the last few so that the predicted move is least. A mix that moves more
//! than the point before it is undone.

use faer::Mat;

use crate::data::dense;
use crate::data::simd::dot;
use crate::run::{Result, Run};

/// Entries that one task takes.
const CHUNK: usize = 1 << 13;
/// Keeps the mix modest when the remembered moves are nearly parallel.
const DAMPING: f64 = 1e-6;

pub(super) struct Anderson {
    depth: usize,
    parts: Vec<Part>,
    /// Inner products of the remembered changes in f.
    gram: Mat<f64>,
    /// Points seen since the last restart.
    seen: usize,
    last_size: f64,
}

/// The history of one chunk of the vector. Changes need few digits, so they are held as f32.
struct Part {
    last_move: Vec<f64>,
    /// The last x + f(x).
    last_image: Vec<f64>,
    move_changes: Vec<Vec<f32>>,
    image_changes: Vec<Vec<f32>>,
}

impl Anderson {
    pub fn new(length: usize, depth: usize) -> Self {
        let part = |range: std::ops::Range<usize>| Part {
            last_move: vec![0.0; range.len()],
            last_image: vec![0.0; range.len()],
            move_changes: vec![Vec::new(); depth],
            image_changes: vec![Vec::new(); depth],
        };
        let parts = crate::run::blocks(length, CHUNK).map(part).collect();
        Self { depth, parts, gram: Mat::zeros(depth, depth), seen: 0, last_size: f64::INFINITY }
    }

    /// Moves `point` on, given f(point).
    pub fn advance(&mut self, point: &mut [f64], moves: &[f64], run: &Run) -> Result<()> {
        let (held, slot) = (self.seen.min(self.depth), (self.seen + self.depth - 1) % self.depth);
        let size = dot(moves, moves);
        if held > 0 && size > 1.0 * self.last_size && self.seen > 1 {
            point
                .chunks_mut(CHUNK)
                .zip(&self.parts)
                .for_each(|(x, part)| x.copy_from_slice(&part.last_image));
            self.seen = 0;
            return Ok(());
        }
        let chunks = self.parts.iter_mut().zip(point.chunks(CHUNK).zip(moves.chunks(CHUNK)));
        let products =
            run.map(chunks, |(part, (point, moves))| Ok(part.record(point, moves, slot, held)))?;
        let total =
            |old: usize, which: usize| products.iter().map(|part| part[old][which]).sum::<f64>();
        for old in 0..held {
            self.gram[(old, slot)] = total(old, 0);
            self.gram[(slot, old)] = total(old, 0);
        }
        let mut system = self.gram.get(..held, ..held).to_owned();
        (0..held).for_each(|i| system[(i, i)] *= 1.0 + DAMPING);
        let mix: Vec<f32> = match dense::invert_positive(system, run)? {
            Some(inverse) => (0..held)
                .map(|i| (0..held).map(|j| inverse[(i, j)] * total(j, 1)).sum::<f64>() as f32)
                .collect(),
            None => Vec::new(),
        };
        (self.seen, self.last_size) = (self.seen + 1, size);
        run.for_each(self.parts.iter().zip(point.chunks_mut(CHUNK)), |(part, point)| {
            Ok(part.extrapolate(point, &mix))
        })
    }
}

impl Part {
    /// Notes a point. Returns each held change's inner products with the new one and with f.
    fn record(&mut self, point: &[f64], moves: &[f64], slot: usize, held: usize) -> Vec<[f64; 2]> {
        let (move_change, image_change) =
            (&mut self.move_changes[slot], &mut self.image_changes[slot]);
        let length = moves.len();
        move_change.resize(length, 0.0);
        image_change.resize(length, 0.0);
        let mut short = vec![0.0f32; length];
        let (last_move, last_image, point) =
            (&mut self.last_move[..length], &mut self.last_image[..length], &point[..length]);
        crate::data::simd::vectorized(
            #[inline(always)]
            || {
                for i in 0..length {
                    let image = point[i] + moves[i];
                    move_change[i] = (moves[i] - last_move[i]) as f32;
                    image_change[i] = (image - last_image[i]) as f32;
                    (last_move[i], last_image[i], short[i]) = (moves[i], image, moves[i] as f32);
                }
            },
        );
        let newest = &self.move_changes[slot];
        self.move_changes[..held]
            .iter()
            .map(|old| [dot(old, newest).into(), dot(old, &short).into()])
            .collect()
    }

    fn extrapolate(&self, point: &mut [f64], mix: &[f32]) {
        let mut shift = vec![0.0f32; point.len()];
        for (change, &share) in self.image_changes.iter().zip(mix) {
            crate::data::simd::add_scaled(&mut shift, share, change);
        }
        for ((point, image), shift) in point.iter_mut().zip(&self.last_image).zip(shift) {
            *point = image - f64::from(shift);
        }
    }
}
