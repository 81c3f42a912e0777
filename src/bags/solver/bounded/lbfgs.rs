//! Limited-memory BFGS for a smooth function plus a penalty h with kinks at zero.
//!
//! Non-zero variables take the quasi-Newton step, and stop at zero. Zeros take a scaled step along
//! the shortest subgradient (Schmidt's projected scaled subgradient method). Without h it is plain
//! L-BFGS. The function need not be convex.

use std::collections::VecDeque;
use std::ops::Range;

use crate::bags::solver::sparsity::Sparsity;
use crate::linalg::simd::{add_scaled, dot, scale};
use crate::run::{Result, Run};

const MEMORY: usize = 10;
/// A step must win this share of what the slope at its start promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
const MAX_TRIALS: usize = 20;

pub(super) trait Smooth {
    /// The value at `x`.
    fn value(&mut self, x: &[f64], run: &Run) -> Result<f64>;
    /// The gradient at the `x` whose value was taken last.
    fn gradient(&mut self, run: &Run) -> Result<Vec<f64>>;
    /// Multiplies by a fixed guess at the inverse Hessian, up to a factor.
    fn precondition(&self, vector: &mut [f64], run: &Run) -> Result<()>;
    /// The share of the value that rounding can hide.
    fn rounding(&self) -> f64;
}

pub(super) struct Lbfgs<'a> {
    pub x: Vec<f64>,
    /// The objective at `x`, with h.
    pub value: f64,
    /// The gradient at `x`, without h.
    pub gradient: Vec<f64>,
    subgradient: Vec<f64>,
    sparsity: Sparsity,
    blocks: &'a [Range<usize>],
    /// The latest steps and the changes that they made in the gradient, newest first.
    history: VecDeque<[Vec<f64>; 2]>,
}

impl<'a> Lbfgs<'a> {
    /// h is the sum of `sparsity` over the `blocks` of `x`.
    pub fn new(
        smooth: &mut impl Smooth,
        x: Vec<f64>,
        sparsity: Sparsity,
        blocks: &'a [Range<usize>],
        run: &Run,
    ) -> Result<Self> {
        let (gradient, subgradient, history) = Default::default();
        let mut solver = Self { x, value: 0.0, gradient, subgradient, sparsity, blocks, history };
        solver.value = smooth.value(&solver.x, run)? + solver.penalty(&solver.x);
        solver.differentiate(smooth, run).map(|()| solver)
    }

    /// h(x).
    pub fn penalty(&self, x: &[f64]) -> f64 {
        self.blocks.iter().map(|block| self.sparsity.value(&x[block.clone()])).sum()
    }

    /// Takes a step, unless none lowers the objective. `smooth` is left at the new `x`.
    pub fn step(&mut self, smooth: &mut impl Smooth, run: &Run) -> Result<bool> {
        let direction = self.direction(smooth, run)?;
        let slope = dot(&direction, &self.subgradient);
        let mut length =
            if self.history.is_empty() { (0.2 * self.value / -slope).min(1e100) } else { 1.0 };
        for _ in (0..MAX_TRIALS).take_while(|_| slope < 0.0) {
            run.check()?;
            let mut trial = self.x.clone();
            add_scaled(&mut trial, length, &direction);
            for block in self.blocks {
                self.sparsity.stop_at_zero(&self.x[block.clone()], &mut trial[block.clone()]);
            }
            let value = smooth.value(&trial, run)? + self.penalty(&trial);
            let rise = value - self.value;
            if rise <= SUFFICIENT_DECREASE * length * slope + smooth.rounding() * self.value {
                return self.accept(smooth, trial, value, run).map(|()| true);
            }
            // The least of the parabola through what is known.
            let share = -0.5 * length * slope / (rise - length * slope);
            length *= if share > 0.1 { share.min(0.5) } else { 0.1 };
        }
        smooth.value(&self.x, run)?;
        let had_history = !std::mem::take(&mut self.history).is_empty();
        if had_history { self.step(smooth, run) } else { Ok(false) }
    }

    fn accept(
        &mut self,
        smooth: &mut impl Smooth,
        x: Vec<f64>,
        value: f64,
        run: &Run,
    ) -> Result<()> {
        let old = std::mem::replace(&mut self.x, x);
        let (old_gradient, old_subgradient) = (self.gradient.clone(), self.subgradient.clone());
        self.value = value;
        self.differentiate(smooth, run)?;
        // Across a kink, the jump in h's gradient is no measure of curvature.
        let change = |j: usize| match old[j] * self.x[j] > 0.0 {
            true => self.subgradient[j] - old_subgradient[j],
            false => self.gradient[j] - old_gradient[j],
        };
        let step = self.x.iter().zip(&old).map(|(new, old)| new - old).collect();
        self.history.push_front([step, (0..old.len()).map(change).collect()]);
        self.history.truncate(MEMORY);
        Ok(())
    }

    fn differentiate(&mut self, smooth: &mut impl Smooth, run: &Run) -> Result<()> {
        self.gradient = smooth.gradient(run)?;
        self.subgradient.clone_from(&self.gradient);
        for block in self.blocks {
            let (own, slopes) = (&self.x[block.clone()], &mut self.subgradient[block.clone()]);
            self.sparsity.add_subgradient(own, slopes);
        }
        Ok(())
    }

    /// The two-loop recursion, among the variables that are not at a kink.
    fn direction(&self, smooth: &impl Smooth, run: &Run) -> Result<Vec<f64>> {
        let is_smooth = self.sparsity == Sparsity::None;
        let free: Vec<bool> = self.x.iter().map(|&x| is_smooth || x != 0.0).collect();
        let restricted = |all: &[f64]| -> Vec<f64> {
            all.iter().zip(&free).map(|(&entry, &free)| if free { entry } else { 0.0 }).collect()
        };
        let pairs =
            self.history.iter().map(|[step, change]| (restricted(step), restricted(change)));
        let pairs = pairs.map(|(step, change)| (dot(&step, &change), step, change));
        let pairs: Vec<_> = pairs.filter(|&(curvature, ..)| curvature > 0.0).collect();

        let (mut direction, mut shares) = (self.subgradient.clone(), Vec::new());
        for (curvature, step, change) in &pairs {
            let share = dot(step, &direction) / curvature;
            add_scaled(&mut direction, -share, change);
            shares.push(share);
        }
        smooth.precondition(&mut direction, run)?;
        if let Some((curvature, _, change)) = pairs.first() {
            let mut image = change.clone();
            smooth.precondition(&mut image, run)?;
            scale(&mut direction, curvature / dot(change, &image));
        }
        for ((curvature, step, change), share) in pairs.iter().zip(shares).rev() {
            let correction = share - dot(change, &direction) / curvature;
            add_scaled(&mut direction, correction, step);
        }
        scale(&mut direction, -1.0);
        Ok(direction)
    }
}
