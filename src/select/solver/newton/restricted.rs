//! Projected Newton steps on the row norms of a working set.
//!
//! With atoms A, row norms η and the scatter C = Y Yᵀ of the fused columns, the fused problem is
//!
//! ```text
//! minimise over η ≥ 0   (λ/2) · φ(η),   φ = tr(M⁻¹C) + Σ ηᵢ,   M = A diag(η) Aᵀ + λI
//! ```
//!
//! The residual is R = λM⁻¹Y. The gradient of φ is 1 − r, where the *ratio* rᵢ = ‖aᵢᵀR‖² / λ² is the
//! squared dual score over λ². Its Hessian is 2 (AᵀM⁻¹A) ∘ (AᵀM⁻¹CM⁻¹A). A constraint's coordinate
//! has no λ on the diagonal of M, and so is matched exactly. The deviations in any
//! [`unfused`](super::unfused) components add their own terms to φ, the ratios and the Hessian.

use super::schedule::Goal;
use super::system::{Inverse, Solved, System};
use super::unfused::{DeviationTerms, UnfusedComponent};
use crate::linalg::simd::dot;
use crate::linalg::{self, Real, qp};
use crate::run::{Result, Run};
use crate::select::solver::problem::DualPoint;

/// Armijo's constant.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// Steps in a row that may make no progress before rounding is taken to prevent it.
const PATIENCE: usize = 3;

/// The fused problem on a working set.
pub(super) struct RestrictedProblem<'a, T> {
    pub system: &'a dyn System<T>,
    /// The part of ‖X‖² that lies within fused components.
    pub unreachable: f64,
    pub lambda: f64,
    pub unfused: &'a [UnfusedComponent],
    pub goal: Goal,
}

/// φ at one η, which is all that a line search needs.
pub(super) struct Point<T> {
    pub eta: Vec<f64>,
    pub inverse: Inverse<T>,
    pub deviations: DeviationTerms,
    phi: f64,
}

/// A point with its gradient and its duality gap.
pub(super) struct Iterate<T> {
    pub point: Point<T>,
    /// The norms of the rows that η gives, which equal η at the optimum.
    pub norms: Vec<f64>,
    /// Its ratios leave out the deviations' part.
    pub solved: Solved<T>,
    ratios: Vec<f64>,
    pub objective: f64,
    pub dual: DualPoint,
}

impl<T: Real> Point<T> {
    /// How far rounding may have moved φ.
    fn rounding(&self) -> f64 {
        4.0 * T::EPSILON * self.phi + self.inverse.rounding
    }
}

impl<T> Iterate<T> {
    /// The relative gap, if no atom has a greater ratio than this.
    pub fn gap(&self, ratio: f64) -> f64 {
        1.0 - self.dual.bound(&[ratio.sqrt()]) / self.objective
    }

    /// The relative gap within the working set.
    pub fn restricted_gap(&self) -> f64 {
        self.gap(self.ratios.iter().copied().fold(0.0, f64::max))
    }
}

impl<T: Real> RestrictedProblem<'_, T> {
    /// Steps from `eta` until the gap meets the goal, no steps are left, or rounding stops all
    /// progress. `None` if M is singular in this precision.
    pub fn solve(
        &self,
        eta: &[f64],
        steps_left: &mut usize,
        run: &Run,
    ) -> Result<Option<Iterate<T>>> {
        let Some(point) = self.evaluate(eta.to_vec(), None, run)? else { return Ok(None) };
        let mut iterate = self.differentiate(point, run)?;
        let (mut least_gap, mut stalls, budget) = (iterate.restricted_gap(), 0, *steps_left);
        while !self.goal.is_met(iterate.restricted_gap(), *steps_left < budget)
            && *steps_left > 0
            && stalls < PATIENCE
        {
            let Some(next) = self.step(&iterate, run)? else { break };
            *steps_left -= 1;
            let (gap, last) = (next.restricted_gap(), &iterate.point);
            let progressed = gap < 0.9 * least_gap || next.point.phi < last.phi - last.rounding();
            stalls = if progressed { 0 } else { stalls + 1 };
            (iterate, least_gap) = (next, least_gap.min(gap));
        }
        Ok(Some(iterate))
    }

    /// `None` if M is singular in this precision. The deviations start from those of `near`.
    fn evaluate(
        &self,
        eta: Vec<f64>,
        near: Option<&Point<T>>,
        run: &Run,
    ) -> Result<Option<Point<T>>> {
        let Some(inverse) = self.system.invert(&eta, run)? else { return Ok(None) };
        let (start, accuracy) = (near.map(|near| &near.deviations), self.goal.deviation_accuracy());
        let deviations =
            DeviationTerms::new(self.unfused, &eta, self.lambda, accuracy, start, run)?;
        let phi = inverse.trace + eta.iter().sum::<f64>() + deviations.phi(&eta, self.lambda);
        Ok(Some(Point { eta, inverse, deviations, phi }))
    }

    fn differentiate(&self, point: Point<T>, run: &Run) -> Result<Iterate<T>> {
        let Point { eta, inverse, deviations, .. } = &point;
        let mut solved = self.system.solve(inverse, eta, run)?;
        solved.ratios.iter_mut().for_each(|ratio| *ratio = ratio.max(0.0));
        let (fused_ratios, inner_product) =
            (&solved.ratios, self.unreachable + self.lambda * inverse.trace);
        let squared_norm = inner_product - self.lambda * dot(eta, fused_ratios);
        let dual = DualPoint {
            inner_product: inner_product + deviations.dual.inner_product,
            squared_norm: (squared_norm + deviations.dual.squared_norm).max(0.0),
        };
        let norm = |i: usize| (eta[i] * fused_ratios[i].sqrt()).hypot(deviations.squares[i].sqrt());
        let norms: Vec<f64> = (0..eta.len()).map(norm).collect();
        let penalty = self.lambda * norms.iter().sum::<f64>() + deviations.variation;
        let objective = 0.5 * dual.squared_norm + penalty;
        let ratios = fused_ratios.iter().zip(&deviations.ratios).map(|(a, b)| a + b).collect();
        Ok(Iterate { point, norms, solved, ratios, objective, dual })
    }

    /// One step with a backtracking line search; `None` if nothing lowers φ.
    fn step(&self, from: &Iterate<T>, run: &Run) -> Result<Option<Iterate<T>>> {
        let Iterate { point: Point { eta, phi, inverse, deviations }, ratios, solved, .. } = from;
        let [mut hessian, other] = self.system.hessian_factors(inverse, solved, run)?;
        linalg::multiply_entries(hessian.as_mut(), other.as_ref());
        drop(other);
        run.check()?;
        linalg::mirror_lower(hessian.as_mut());
        deviations.add_half_hessian(hessian.as_mut(), self.unfused, eta, self.lambda, run)?;
        // A lone atom's ratio falls as 1 / (a + bη)², so a step on the secular equation 1/√r = 1 is
        // exact for it. If that fails, the step on the true gradient always leads downhill.
        let secular: fn(f64) -> f64 = |ratio| ratio * (1.0 - ratio.sqrt());
        for (half_gradient, trials) in [(secular, 3), (|ratio| 0.5 * (1.0 - ratio), 30)] {
            let gradient: Vec<f64> = ratios.iter().copied().map(half_gradient).collect();
            let projected = |i: usize| if eta[i] > 0.0 { gradient[i].abs() } else { -gradient[i] };
            let steepest = (0..eta.len()).map(projected).fold(0.0, f64::max);
            let accuracy = steepest * steepest.clamp(1e-3, 0.03);
            let end = qp::minimize(hessian.as_ref(), &gradient, eta, accuracy, run)?;
            let slope: f64 = (0..eta.len()).map(|i| (1.0 - ratios[i]) * (end[i] - eta[i])).sum();
            for length in (0..trials).map(|trial| 0.4f64.powi(trial)).take_while(|_| slope < 0.0) {
                let between = |(from, to): (&f64, &f64)| (1.0 - length) * from + length * to;
                let trial = eta.iter().zip(&end).map(between).collect();
                let to_beat = phi + SUFFICIENT_DECREASE * length * slope + from.point.rounding();
                let point = self.evaluate(trial, Some(&from.point), run)?;
                if let Some(point) = point.filter(|point| point.phi <= to_beat) {
                    return self.differentiate(point, run).map(Some);
                }
            }
        }
        Ok(None)
    }
}
