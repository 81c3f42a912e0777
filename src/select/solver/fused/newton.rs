//! Projected Newton steps on the row norms of a few atoms.
//!
//! With atoms A, row norms η and the targets' scatter C = Y Yᵀ, the fused problem is
//!
//! ```text
//! minimise over η ≥ 0   (λ/2) · [tr(M⁻¹C) + Σ ηᵢ],   M = A diag(η) Aᵀ + λI
//! ```
//!
//! The residual is R = λM⁻¹Y. The bracket's gradient is 1 − g, where gᵢ = ‖aᵢᵀR‖² / λ² is called
//! the atom's gain, and its Hessian is 2 (AᵀM⁻¹A) ∘ (AᵀM⁻¹CM⁻¹A). A coordinate with no λ on the
//! diagonal of M is matched exactly, which gives SMRS. The offsets in any [`cracks`](super::cracks)
//! add their own terms to the bracket, the gains and the Hessian.

use faer::{Accum, Mat, MatRef};

use super::cracks::{Crack, Relief};
use super::schedule::Goal;
use crate::linalg::qp;
use crate::linalg::simd::{dot, scale};
use crate::linalg::{self, Real, column_dots, product, slice_mut, symmetric_product};
use crate::run::{Result, Run, memory};
use crate::select::solver::problem::DualPoint;

/// The share of the predicted fall that a step must reach.
const SUFFICIENT_FALL: f64 = 1e-4;
/// Steps in a row that may bring nothing before rounding is taken to have won.
const PATIENCE: usize = 3;

/// The fused problem on a working set, in any orthonormal coordinates that span its atoms.
pub(super) struct Restricted<'a, T> {
    pub atoms: Mat<T>,
    pub scatter: MatRef<'a, T>,
    /// The targets' squared norm that lies outside these coordinates or within fused groups.
    pub unreachable: f64,
    pub lambda: f64,
    pub affine: bool,
    pub cracks: &'a [Crack],
    /// The share of λ to which the forces in the cracks settle.
    pub accuracy: f64,
}

/// All that follows from one η.
pub(super) struct Fit<T> {
    pub eta: Vec<f64>,
    /// The norms that the rows come to, which equal η at the optimum.
    pub norms: Vec<f64>,
    /// M⁻¹.
    pub inverse: Mat<T>,
    /// M⁻¹A.
    pub solved: Mat<T>,
    /// C M⁻¹A.
    scattered: Mat<T>,
    /// The part of each gain that the groups' means give.
    pub fused_gains: Vec<f64>,
    gains: Vec<f64>,
    pub relief: Relief,
    /// The bracket above, with the offsets' part.
    value: f64,
    pub objective: f64,
    pub dual: DualPoint,
}

impl<T> Fit<T> {
    /// The relative gap, if no atom has a greater gain than this.
    pub fn gap(&self, gain: f64) -> f64 {
        1.0 - self.dual.value(gain.sqrt()) / self.objective
    }

    /// The relative gap among the atoms of the working set.
    pub fn own_gap(&self) -> f64 {
        self.gap(self.gains.iter().copied().fold(0.0, f64::max))
    }
}

impl<T: Real> Restricted<'_, T> {
    /// Steps from `eta` until the gap among these atoms meets `goal`, no steps are left, or rounding
    /// stops all progress. `None` if this precision cannot even start.
    pub fn descend(
        &self,
        eta: &[f64],
        goal: Goal,
        steps_left: &mut usize,
        run: &Run,
    ) -> Result<Option<Fit<T>>> {
        memory::ensure::<T>(
            &[3, eta.len(), eta.len() + 2 * self.atoms.nrows()],
            "the working set",
        )?;
        let Some((inverse, value)) = self.value(eta, run)? else { return Ok(None) };
        let relief = self.relief(eta, None, run)?;
        let mut fit = self.fit(eta.to_vec(), inverse, value, relief, run)?;
        let (mut least_gap, mut idle_steps, budget) = (fit.own_gap(), 0, *steps_left);
        while !goal.is_met(fit.own_gap(), *steps_left < budget)
            && *steps_left > 0
            && idle_steps < PATIENCE
        {
            let Some(next) = self.step(&fit, run)? else { break };
            *steps_left -= 1;
            let gap = next.own_gap();
            let progressed =
                gap < 0.9 * least_gap || next.value < fit.value - self.noise(fit.value);
            idle_steps = if progressed { 0 } else { idle_steps + 1 };
            (fit, least_gap) = (next, least_gap.min(gap));
        }
        Ok(Some(fit))
    }

    /// M⁻¹ and the bracket, unless M is singular in this precision.
    fn value(&self, eta: &[f64], run: &Run) -> Result<Option<(Mat<T>, f64)>> {
        let active: Vec<usize> = (0..eta.len()).filter(|&i| eta[i] > 0.0).collect();
        let mut scaled = linalg::columns(self.atoms.as_ref(), &active);
        for (atom, &i) in scaled.col_iter_mut().zip(&active) {
            scale(slice_mut(atom), T::narrow(eta[i].sqrt()));
        }
        let dim = self.atoms.nrows();
        let mut system = Mat::zeros(dim, dim);
        (usize::from(self.affine)..dim).for_each(|i| system[(i, i)] = T::narrow(self.lambda));
        linalg::multiply_lower(
            system.as_mut(),
            Accum::Add,
            scaled.as_ref(),
            scaled.transpose(),
            1.0,
            run,
        )?;
        Ok(linalg::invert_positive(system, run)?.map(|inverse| {
            let value = column_dots(inverse.as_ref(), self.scatter).iter().chain(eta).sum();
            (inverse, value)
        }))
    }

    fn relief(&self, eta: &[f64], from: Option<&Relief>, run: &Run) -> Result<Relief> {
        Relief::new(self.cracks, eta, self.lambda, self.accuracy, from, run)
    }

    /// How far rounding may move the bracket.
    fn noise(&self, value: f64) -> f64 {
        let energy: f64 = (0..self.scatter.nrows()).map(|i| self.scatter[(i, i)].into()).sum();
        4.0 * T::EPSILON * (value + energy / self.lambda)
    }

    fn fit(
        &self,
        eta: Vec<f64>,
        inverse: Mat<T>,
        value: f64,
        relief: Relief,
        run: &Run,
    ) -> Result<Fit<T>> {
        let solved = product(inverse.as_ref(), self.atoms.as_ref(), run)?;
        let scattered = product(self.scatter, solved.as_ref(), run)?;
        let mut fused_gains = column_dots(solved.as_ref(), scattered.as_ref());
        fused_gains.iter_mut().for_each(|gain| *gain = gain.max(0.0));
        let alignment = self.unreachable + self.lambda * (value - eta.iter().sum::<f64>());
        let energy = (alignment - self.lambda * dot(&eta, &fused_gains) + relief.energy).max(0.0);
        let dual = DualPoint { alignment: alignment + relief.alignment, energy };
        let norms: Vec<f64> = (0..eta.len())
            .map(|i| (eta[i] * fused_gains[i].sqrt()).hypot(relief.squares[i].sqrt()))
            .collect();
        let objective = 0.5 * energy + self.lambda * norms.iter().sum::<f64>() + relief.variation;
        let gains =
            fused_gains.iter().zip(&relief.gains).map(|(fused, more)| fused + more).collect();
        let value = value + relief.value(&eta, self.lambda);
        Ok(Fit {
            eta,
            norms,
            inverse,
            solved,
            scattered,
            fused_gains,
            gains,
            relief,
            value,
            objective,
            dual,
        })
    }

    /// One step with a line search; `None` if nothing lowers the objective.
    fn step(&self, fit: &Fit<T>, run: &Run) -> Result<Option<Fit<T>>> {
        let free: Vec<usize> =
            (0..fit.eta.len()).filter(|&i| fit.eta[i] > 0.0 || fit.gains[i] > 1.0).collect();
        let hessian = self.half_hessian(fit, &free, run)?;
        let start: Vec<f64> = free.iter().map(|&i| fit.eta[i]).collect();
        // A lone atom's gain falls as 1 / (a + bη)², so the first slope, which aims at 1/√g = 1,
        // is exact for it. The second is Newton's own, which always leads downhill.
        let secular: fn(f64) -> f64 = |gain| gain * (gain.sqrt() - 1.0);
        for (slope, trials) in [(secular, 3), (|gain| 0.5 * (gain - 1.0), 30)] {
            let slope: Vec<f64> = free.iter().map(|&i| -slope(fit.gains[i])).collect();
            let steepest = slope.iter().fold(0.0, |most, slope| slope.abs().max(most));
            let accuracy = steepest * steepest.clamp(1e-3, 0.03);
            let end = qp::minimize(hessian.as_ref(), &slope, &start, accuracy, run)?;
            let fall: f64 = free
                .iter()
                .zip(&end)
                .map(|(&i, end)| (fit.gains[i] - 1.0) * (end - fit.eta[i]))
                .sum();
            for length in (0..trials).map(|trial| 0.4f64.powi(trial)).take_while(|_| fall > 0.0) {
                let mut eta = fit.eta.clone();
                free.iter()
                    .zip(&end)
                    .for_each(|(&i, end)| eta[i] = (1.0 - length) * eta[i] + length * end);
                let ceiling = fit.value - SUFFICIENT_FALL * length * fall + self.noise(fit.value);
                let Some((inverse, value)) = self.value(&eta, run)? else { continue };
                let relief = self.relief(&eta, Some(&fit.relief), run)?;
                if value + relief.value(&eta, self.lambda) <= ceiling {
                    return self.fit(eta, inverse, value, relief, run).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn half_hessian(&self, fit: &Fit<T>, free: &[usize], run: &Run) -> Result<Mat<T>> {
        let [atoms, solved, scattered] = [&self.atoms, &fit.solved, &fit.scattered]
            .map(|all| linalg::columns(all.as_ref(), free));
        let mut hessian = symmetric_product(solved.transpose(), atoms.as_ref(), run)?;
        let other = symmetric_product(solved.transpose(), scattered.as_ref(), run)?;
        linalg::multiply_entries(hessian.as_mut(), other.as_ref());
        fit.relief.add_half_hessian(
            hessian.as_mut(),
            free,
            self.cracks,
            &fit.eta,
            self.lambda,
            run,
        )?;
        Ok(hessian)
    }
}
