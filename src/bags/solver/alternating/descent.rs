//! Coordinate descent on one class's μ Σ ‖α_g‖₁² + ρ αᵀKα − tᵀα.
//!
//! In a random order its speed depends on K's diagonal and not on K's large eigenvalues, which
//! slow a gradient method down.

use faer::MatRef;

use crate::data::dense::slice;
use crate::data::simd::vectorized;

/// A bag is passed over while its gap is below this share of the mean.
const SETTLED: f64 = 0.4;
/// Passes within a bag, which are cheap, before the other bags hear of the change.
const LOCAL_PASSES: usize = 3;

/// Some of the instances, bag after bag, with the others held as they are.
pub(super) struct Descent<'a> {
    /// K among them.
    pub kernel: MatRef<'a, f32>,
    /// Each bag's first instance, and then their number.
    pub starts: &'a [usize],
    pub mu: f64,
    pub ridge: f64,
    /// α.
    pub weights: &'a mut [f64],
    /// v = t − 2ρKα.
    pub pull: &'a mut [f64],
}

impl Descent<'_> {
    /// The duality gap.
    pub fn gap(&self) -> f64 {
        (0..self.starts.len() - 1).map(|bag| self.gap_of(bag)).sum()
    }

    fn gap_of(&self, bag: usize) -> f64 {
        let span = self.starts[bag]..self.starts[bag + 1];
        let (mut total, mut peak, mut gain) = (0.0, 0.0, 0.0);
        for (weight, pull) in self.weights[span.clone()].iter().zip(&self.pull[span]) {
            (total, gain) = (total + weight.abs(), gain + weight * pull);
            peak = if pull.abs() > peak { pull.abs() } else { peak };
        }
        self.mu * total * total + peak * peak / (4.0 * self.mu) - gain
    }

    /// Visits each bag once, given the gap as it is now.
    pub fn sweep(&mut self, gap: f64, random: &mut fastrand::Rng) {
        let mut order: Vec<usize> = (0..self.starts.len() - 1).collect();
        random.shuffle(&mut order);
        let settled = SETTLED * gap / order.len() as f64;
        let (mut weights, mut pull) = (Vec::new(), Vec::new());
        for bag in order {
            if self.gap_of(bag) <= settled {
                continue;
            }
            let span = self.starts[bag]..self.starts[bag + 1];
            self.weights[span.clone()].clone_into(&mut weights);
            self.pull[span.clone()].clone_into(&mut pull);
            self.improve_bag(span.start, &mut weights, &mut pull);
            for (instance, &new) in span.zip(&weights) {
                let old = std::mem::replace(&mut self.weights[instance], new);
                if new != old {
                    let column = slice(self.kernel.col(instance));
                    add_column(self.pull, 2.0 * self.ridge * (old - new), column);
                }
            }
        }
    }

    /// Minimises over each weight of a bag in turn, on copies of its α and v.
    fn improve_bag(&self, first: usize, weights: &mut [f64], pull: &mut [f64]) {
        let mut total: f64 = weights.iter().map(|weight| weight.abs()).sum();
        for _ in 0..LOCAL_PASSES.min(weights.len()) {
            for slot in 0..weights.len() {
                let old = weights[slot];
                let level = 2.0 * self.mu * (total - old.abs());
                if old == 0.0 && pull[slot].abs() <= level {
                    continue;
                }
                let column = &slice(self.kernel.col(first + slot))[first..];
                let curvature = 2.0 * self.ridge * f64::from(column[slot]);
                let force = pull[slot] + curvature * old;
                let new =
                    (force.abs() - level).max(0.0).copysign(force) / (curvature + 2.0 * self.mu);
                (weights[slot], total) = (new, total + new.abs() - old.abs());
                let factor = 2.0 * self.ridge * (old - new);
                pull.iter_mut().zip(column).for_each(|(pull, &k)| *pull += factor * f64::from(k));
            }
        }
    }
}

/// out += factor · column.
pub(super) fn add_column(out: &mut [f64], factor: f64, column: &[f32]) {
    vectorized(
        #[inline(always)]
        || out.iter_mut().zip(column).for_each(|(out, &k)| *out += factor * f64::from(k)),
    );
}
