//! Anderson acceleration of a fixed-point iteration x ← x + f(x) whose moves f never grow.
//!
//! The next point mixes the last few so that its predicted move is least. A mix whose move turns
//! out much longer than the one before is undone. This is the bookkeeping: the caller holds each
//! step's changes in f and in x + f, in the slot that it is told.

use faer::Mat;

use crate::linalg;
use crate::linalg::simd::dot;
use crate::run::{Result, Run};

/// Changes remembered.
pub(super) const DEPTH: usize = 5;
/// Keeps the mix modest when the remembered changes are nearly parallel.
const DAMPING: f64 = 1e-6;
/// A larger mix would leave its rounding errors behind, even once undone.
const MAX_MIX: f64 = 1e3;
/// How much longer than the shortest move so far a mixed point's move may be.
const MAX_GROWTH: f64 = 1.7;

/// Inner products after a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Products {
    /// Of each slot's change in f: with the latest one, and with f.
    pub with_latest: [f64; DEPTH],
    pub with_move: [f64; DEPTH],
    /// Of f with itself.
    pub square: f64,
}

pub(super) struct Anderson {
    /// The next step is f less this much of each slot's change in x + f.
    pub mix: Vec<f64>,
    /// Inner products of the changes in f.
    gram: Mat<f64>,
    /// Points seen since the last restart.
    seen: usize,
    shortest: f64,
}

impl Anderson {
    pub fn new() -> Self {
        Self { mix: Vec::new(), gram: Mat::zeros(DEPTH, DEPTH), seen: 0, shortest: f64::INFINITY }
    }

    /// Where the next step's changes go, and how many slots then count.
    pub fn slots(&self) -> (usize, usize) {
        (self.seen.saturating_sub(1) % DEPTH, self.seen.min(DEPTH))
    }

    /// Chooses the next mix.
    pub fn record(&mut self, products: &Products, run: &Run) -> Result<()> {
        let ((slot, held), length) = (self.slots(), products.square.sqrt());
        if self.seen > 1 && length > MAX_GROWTH * self.shortest {
            // This leads to the x + f of the point before.
            (self.mix, self.seen) = ((0..=slot).map(|old| f64::from(old == slot)).collect(), 0);
            return Ok(());
        }
        (self.seen, self.shortest) = (self.seen + 1, self.shortest.min(length));
        for (old, &product) in products.with_latest[..held].iter().enumerate() {
            (self.gram[(old, slot)], self.gram[(slot, old)]) = (product, product);
        }
        let mut system = self.gram.get(..held, ..held).to_owned();
        (0..held).for_each(|i| system[(i, i)] *= 1.0 + DAMPING);
        let inverse = linalg::invert_positive(system, run)?;
        let rows = inverse.iter().flat_map(Mat::col_iter).map(linalg::slice);
        self.mix = rows.map(|row| dot(row, &products.with_move[..held])).collect();
        if !self.mix.iter().all(|share| share.abs() <= MAX_MIX) {
            self.mix.clear();
        }
        Ok(())
    }
}
