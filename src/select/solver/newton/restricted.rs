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

use faer::{Accum, Mat};

use super::schedule::Goal;
use super::unfused::{DeviationTerms, UnfusedComponent};
use crate::linalg::simd::{dot, scale};
use crate::linalg::{self, Real, column_dots, product, qp, slice_mut, symmetric_product};
use crate::run::{Result, Run, memory};
use crate::select::solver::problem::DualPoint;

/// Armijo's constant.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// Steps in a row that may make no progress before rounding is taken to prevent it.
const PATIENCE: usize = 3;

/// The fused problem on a working set, in any orthonormal coordinates that span its atoms.
pub(super) struct RestrictedProblem<'a, T> {
    pub atoms: Mat<T>,
    pub scatter: Mat<T>,
    /// The part of ‖X‖² that lies outside these coordinates or within fused components.
    pub unreachable: f64,
    pub lambda: f64,
    pub constraints: usize,
    pub unfused: &'a [UnfusedComponent],
    pub goal: Goal,
}

/// φ at one η, which is all that a line search needs.
pub(super) struct Point<T> {
    pub eta: Vec<f64>,
    /// M⁻¹.
    pub inverse: Mat<T>,
    pub deviations: DeviationTerms,
    /// tr(M⁻¹C).
    trace: f64,
    phi: f64,
}

/// A point with its gradient and its duality gap.
pub(super) struct Iterate<T> {
    pub point: Point<T>,
    /// The norms of the rows that η gives, which equal η at the optimum.
    pub norms: Vec<f64>,
    /// M⁻¹A, and C M⁻¹A.
    pub solved: Mat<T>,
    scattered: Mat<T>,
    /// The ratios without the deviations' part, and with it.
    pub fused_ratios: Vec<f64>,
    ratios: Vec<f64>,
    pub objective: f64,
    pub dual: DualPoint,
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
        let (dim, size) = self.atoms.shape();
        memory::ensure::<T>(&[3, size, size + 2 * dim], "the working set")?;
        let Some(point) = self.evaluate(eta.to_vec(), None, run)? else { return Ok(None) };
        let mut iterate = self.differentiate(point, run)?;
        let (mut least_gap, mut stalls, budget) = (iterate.restricted_gap(), 0, *steps_left);
        while !self.goal.is_met(iterate.restricted_gap(), *steps_left < budget)
            && *steps_left > 0
            && stalls < PATIENCE
        {
            let Some(next) = self.step(&iterate, run)? else { break };
            *steps_left -= 1;
            let (gap, phi) = (next.restricted_gap(), iterate.point.phi);
            let progressed = gap < 0.9 * least_gap || next.point.phi < phi - self.rounding(phi);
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
        let active: Vec<usize> = (0..eta.len()).filter(|&i| eta[i] > 0.0).collect();
        let mut scaled = linalg::columns(self.atoms.as_ref(), &active);
        for (atom, &i) in scaled.col_iter_mut().zip(&active) {
            scale(slice_mut(atom), T::narrow(eta[i].sqrt()));
        }
        let (scaled, dim) = (scaled.as_ref(), self.atoms.nrows());
        let mut system = Mat::zeros(dim, dim);
        (self.constraints..dim).for_each(|i| system[(i, i)] = T::narrow(self.lambda));
        linalg::multiply_lower(system.as_mut(), Accum::Add, scaled, scaled.transpose(), 1.0, run)?;
        let Some(inverse) = linalg::invert_positive(system, run)? else { return Ok(None) };
        let (start, accuracy) = (near.map(|near| &near.deviations), self.goal.deviation_accuracy());
        let deviations =
            DeviationTerms::new(self.unfused, &eta, self.lambda, accuracy, start, run)?;
        let trace: f64 = column_dots(inverse.as_ref(), self.scatter.as_ref()).iter().sum();
        let phi = trace + eta.iter().sum::<f64>() + deviations.phi(&eta, self.lambda);
        Ok(Some(Point { eta, inverse, deviations, trace, phi }))
    }

    /// How far rounding may move φ.
    fn rounding(&self, phi: f64) -> f64 {
        let trace: f64 = (0..self.scatter.nrows()).map(|i| self.scatter[(i, i)].into()).sum();
        4.0 * T::EPSILON * (phi + trace / self.lambda)
    }

    fn differentiate(&self, point: Point<T>, run: &Run) -> Result<Iterate<T>> {
        let Point { eta, inverse, deviations, trace, .. } = &point;
        let solved = product(inverse.as_ref(), self.atoms.as_ref(), run)?;
        let scattered = product(self.scatter.as_ref(), solved.as_ref(), run)?;
        let mut fused_ratios = column_dots(solved.as_ref(), scattered.as_ref());
        fused_ratios.iter_mut().for_each(|ratio| *ratio = ratio.max(0.0));
        let inner_product = self.unreachable + self.lambda * trace;
        let squared_norm = inner_product - self.lambda * dot(eta, &fused_ratios);
        let dual = DualPoint {
            inner_product: inner_product + deviations.dual.inner_product,
            squared_norm: (squared_norm + deviations.dual.squared_norm).max(0.0),
        };
        let norm = |i: usize| (eta[i] * fused_ratios[i].sqrt()).hypot(deviations.squares[i].sqrt());
        let norms: Vec<f64> = (0..eta.len()).map(norm).collect();
        let penalty = self.lambda * norms.iter().sum::<f64>() + deviations.variation;
        let objective = 0.5 * dual.squared_norm + penalty;
        let ratios = fused_ratios.iter().zip(&deviations.ratios).map(|(a, b)| a + b).collect();
        Ok(Iterate { point, norms, solved, scattered, fused_ratios, ratios, objective, dual })
    }

    /// One step with a backtracking line search; `None` if nothing lowers φ.
    fn step(&self, from: &Iterate<T>, run: &Run) -> Result<Option<Iterate<T>>> {
        let Iterate { point: Point { eta, phi, .. }, ratios, .. } = from;
        let free: Vec<usize> =
            (0..eta.len()).filter(|&i| eta[i] > 0.0 || ratios[i] > 1.0).collect();
        let hessian = self.half_hessian(from, &free, run)?;
        let start: Vec<f64> = free.iter().map(|&i| eta[i]).collect();
        // A lone atom's ratio falls as 1 / (a + bη)², so a step on the secular equation 1/√r = 1 is
        // exact for it. If that fails, the step on the true gradient always leads downhill.
        let secular: fn(f64) -> f64 = |ratio| ratio * (1.0 - ratio.sqrt());
        for (half_gradient, trials) in [(secular, 3), (|ratio| 0.5 * (1.0 - ratio), 30)] {
            let gradient: Vec<f64> = free.iter().map(|&i| half_gradient(ratios[i])).collect();
            let steepest = gradient.iter().fold(0.0, |most, entry| entry.abs().max(most));
            let accuracy = steepest * steepest.clamp(1e-3, 0.03);
            let end = qp::minimize(hessian.as_ref(), &gradient, &start, accuracy, run)?;
            let moves = || free.iter().copied().zip(&end);
            let slope: f64 = moves().map(|(i, end)| (1.0 - ratios[i]) * (end - eta[i])).sum();
            for length in (0..trials).map(|trial| 0.4f64.powi(trial)).take_while(|_| slope < 0.0) {
                let mut trial = eta.clone();
                moves().for_each(|(i, end)| trial[i] = (1.0 - length) * eta[i] + length * end);
                let to_beat = phi + SUFFICIENT_DECREASE * length * slope + self.rounding(*phi);
                let point = self.evaluate(trial, Some(&from.point), run)?;
                if let Some(point) = point.filter(|point| point.phi <= to_beat) {
                    return self.differentiate(point, run).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn half_hessian(&self, at: &Iterate<T>, free: &[usize], run: &Run) -> Result<Mat<T>> {
        let [atoms, solved, scattered] =
            [&self.atoms, &at.solved, &at.scattered].map(|all| linalg::columns(all.as_ref(), free));
        let mut hessian = symmetric_product(solved.transpose(), atoms.as_ref(), run)?;
        let other = symmetric_product(solved.transpose(), scattered.as_ref(), run)?;
        linalg::multiply_entries(hessian.as_mut(), other.as_ref());
        let Point { eta, deviations, .. } = &at.point;
        deviations.add_half_hessian(hessian.as_mut(), free, self.unfused, eta, self.lambda, run)?;
        Ok(hessian)
    }
}
