//! Coordinate descent on one class's μ Σ ‖α_g‖₁² + ρ αᵀKα − tᵀα.
//!
//! In a random order its speed depends on K's diagonal and not on K's large eigenvalues, which
//! slow a gradient method down.

use faer::MatRef;

use crate::linalg::simd::vectorized;
use crate::linalg::slice;

/// A bag is passed over while its gap is below this share of the mean.
const SETTLED: f64 = 0.4;
/// Passes within a bag, which are cheap, before the other bags hear of the change.
const LOCAL_PASSES: usize = 3;
/// Columns of K that are read side by side, which memory serves faster.
const GROUP: usize = 4;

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
        // Up to a group of moves waits to be added to v.
        let (mut weights, mut pull, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        for bag in order {
            if self.gap_of(bag) <= settled {
                continue;
            }
            let span = self.starts[bag]..self.starts[bag + 1];
            self.weights[span.clone()].clone_into(&mut weights);
            self.pull[span.clone()].clone_into(&mut pull);
            for &(instance, factor) in &moves {
                add_column(&mut pull, factor, &slice(self.kernel.col(instance))[span.start..]);
            }
            self.improve_bag(span.start, &mut weights, &mut pull);
            for (instance, &new) in span.zip(&weights) {
                let old = std::mem::replace(&mut self.weights[instance], new);
                if new != old {
                    moves.push((instance, 2.0 * self.ridge * (old - new)));
                }
                if moves.len() == GROUP {
                    add_columns(self.pull, self.kernel, &moves);
                    moves.clear();
                }
            }
        }
        add_columns(self.pull, self.kernel, &moves);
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
                add_column(pull, 2.0 * self.ridge * (old - new), column);
            }
        }
    }
}

/// Adds to `out` a multiple of each instance's column.
pub(super) fn add_columns(out: &mut [f64], kernel: MatRef<f32>, moves: &[(usize, f64)]) {
    let (groups, rest) = moves.as_chunks::<GROUP>();
    for group in groups {
        let [a, b, c, d] = group.map(|(instance, _)| slice(kernel.col(instance)));
        let [p, q, r, s] = group.map(|(_, factor)| factor);
        let rows = out.iter_mut().zip(a.iter().zip(b)).zip(c.iter().zip(d));
        vectorized(
            #[inline(always)]
            move || {
                for ((out, (&a, &b)), (&c, &d)) in rows {
                    *out +=
                        p * f64::from(a) + q * f64::from(b) + r * f64::from(c) + s * f64::from(d);
                }
            },
        );
    }
    for &(instance, factor) in rest {
        add_column(out, factor, slice(kernel.col(instance)));
    }
}

fn add_column(out: &mut [f64], factor: f64, column: &[f32]) {
    out.iter_mut().zip(column).for_each(|(out, &k)| *out += factor * f64::from(k));
}
