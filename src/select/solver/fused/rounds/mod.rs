//! Grows and solves the working set of the fused problem.

mod outcome;
mod renewal;

use faer::{Mat, MatRef};

use super::cracks::Cracks;
use super::newton::{Fit, Restricted};
use super::residual::{ResidualMap, Subspace};
use super::schedule::{Goal, Schedule};
use super::{Fused, screen};
use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::{Real, convert, product};
use crate::run::{Error, ErrorKind, Report, Result, Run};
use crate::select::solver::problem::Penalties;
use crate::select::solver::solution::Solution;

/// Single precision is of no use once its error in the gains passes this.
const ROUGH_ERROR: f64 = 2.0;
/// The gap of the fused problem that will do for a start of ADMM.
const START_GAP: f64 = 0.05;

/// Solves at one λ after another, each from the last.
pub(in crate::select::solver) struct WorkingSet<'a> {
    fused: &'a Fused<'a>,
    /// In rising order.
    atoms: Vec<usize>,
    eta: Vec<f64>,
    subspace: Option<Subspace>,
    /// Every atom's squared pull, when last screened.
    pulls: Vec<f64>,
    cracks: Cracks,
}

impl<'a> WorkingSet<'a> {
    pub fn new(fused: &'a Fused<'a>, run: &Run) -> Result<Self> {
        let subspace =
            Subspace::new(fused.targets.between.as_ref(), fused.problem.features.affine, run)?;
        Ok(Self {
            fused,
            atoms: Vec::new(),
            eta: Vec::new(),
            subspace,
            pulls: fused.screen.base.clone(),
            cracks: Cracks::default(),
        })
    }

    /// The solution, and whether its report holds for the whole problem.
    pub fn solve(
        &mut self,
        penalties: Penalties,
        tol: f64,
        max_iter: usize,
        run: &Run,
    ) -> Result<(Solution, bool)> {
        let cracks = Cracks::find(self.fused, penalties.locality, run)?;
        let columns_hold = cracks.is_some();
        self.cracks = cracks.unwrap_or_default();
        self.cracks.add_to(&mut self.pulls);
        let lambda = penalties.sparsity;
        let worst_error = self.fused.screen.errors.iter().copied().fold(0.0, f64::max);
        let tol = if columns_hold { tol } else { tol.max(START_GAP) };
        let mut schedule = Schedule::new(tol, worst_error < ROUGH_ERROR * lambda * lambda);
        let mut steps_left = max_iter;
        loop {
            let goal = schedule.goal(self.renew(lambda, run)?);
            let vectors = self.coordinates(run)?;
            if schedule.rough {
                let goal = goal.rough();
                match self.descend::<f32>(vectors.as_ref(), lambda, goal, &mut steps_left, run)? {
                    // A mere start for ADMM needs no certificate.
                    Some(fit) if schedule.may_finish(fit.own_gap()) && !columns_hold => {
                        let report =
                            Report::from_bounds(fit.objective, 0.0, max_iter - steps_left, tol);
                        return Ok((self.solution(&fit, report, run)?, false));
                    }
                    Some(fit) if schedule.may_finish(fit.own_gap()) => {}
                    Some(fit) if goal.is_met(fit.own_gap(), true) => {
                        // Until then, older pulls in the cracks choose atoms well enough.
                        if schedule.complete {
                            self.cracks.screen(self.fused, run)?;
                        }
                        let gap = fit.gap(self.screen(&fit, lambda, false, run)?);
                        run.progress("solving", gap.ln() / tol.ln())?;
                        schedule.record(gap);
                        continue;
                    }
                    _ => schedule.rough = false,
                }
            }
            let goal = schedule.confirming(goal);
            let fit = self.descend::<f64>(vectors.as_ref(), lambda, goal, &mut steps_left, run)?;
            let fit = fit
                .ok_or_else(|| Error::new(ErrorKind::Internal, "the Newton system was singular"))?;
            self.cracks.screen(self.fused, run)?;
            let best_gain = self.screen(&fit, lambda, true, run)?;
            // The objective is a difference of terms as large as ‖X‖².
            let bound = fit.dual.value(best_gain.sqrt()) - 4.0 * f64::EPSILON * self.fused.energy();
            let report = Report::from_bounds(fit.objective, bound, max_iter - steps_left, tol);
            if report.converged || steps_left == 0 || !schedule.record(report.gap) {
                let is_stuck = !(report.converged || self.cracks.all.is_empty());
                let holds = columns_hold && !is_stuck && self.rows_hold(&fit, penalties, run)?;
                return Ok((self.solution(&fit, report, run)?, holds));
            }
            run.progress("solving", report.gap.ln() / tol.ln())?;
        }
    }

    fn coordinates(&self, run: &Run) -> Result<Mat<f64>> {
        let vectors = self.fused.atoms.load(&self.atoms, run)?;
        match &self.subspace {
            Some(subspace) => product(subspace.vectors().transpose(), vectors.as_ref(), run),
            None => Ok(vectors),
        }
    }

    fn descend<T: Real>(
        &mut self,
        atoms: MatRef<f64>,
        lambda: f64,
        goal: Goal,
        steps_left: &mut usize,
        run: &Run,
    ) -> Result<Option<Fit<T>>> {
        let Fused { problem, targets, .. } = self.fused;
        let scatter = self.subspace.as_ref().map_or(&targets.between, |subspace| &subspace.scatter);
        let trace = |matrix: &Mat<f64>| (0..matrix.nrows()).map(|i| matrix[(i, i)]).sum::<f64>();
        let unreachable =
            trace(&targets.within) + (trace(&targets.between) - trace(scatter)).max(0.0);
        let (atoms, scatter) = (convert(atoms), convert::<T, _>(scatter.as_ref()));
        let restricted = Restricted {
            atoms,
            scatter: scatter.as_ref(),
            unreachable,
            lambda,
            affine: problem.features.affine,
            cracks: &self.cracks.all,
            accuracy: goal.accuracy(),
        };
        let fit = restricted.descend(&self.eta, goal, steps_left, run)?;
        if let Some(fit) = &fit {
            self.eta.clone_from(&fit.eta);
            let each = self.cracks.all.iter_mut().zip(&fit.relief.offsets);
            each.for_each(|(crack, offsets)| crack.accept(offsets, lambda));
        }
        Ok(fit)
    }

    fn residual_map<T: Real>(&self, fit: &Fit<T>, lambda: f64) -> ResidualMap<'_> {
        let mut explained = convert::<f64, _>(fit.inverse.as_ref());
        for col in 0..explained.ncols() {
            scale(explained.col_as_slice_mut(col), -lambda);
            explained[(col, col)] += 1.0;
        }
        ResidualMap { subspace: self.subspace.as_ref(), explained }
    }

    /// Measures every atom's pull, and returns the best gain. If `certain`, rounding cannot have
    /// hidden a gain above 1.
    fn screen<T: Real>(
        &mut self,
        fit: &Fit<T>,
        lambda: f64,
        certain: bool,
        run: &Run,
    ) -> Result<f64> {
        let Fused { atoms, targets, screen, problem } = self.fused;
        let mut in_cracks = vec![0.0; atoms.count()];
        self.cracks.add_to(&mut in_cracks);
        let map = self.residual_map(fit, lambda);
        let mut pulls = screen.estimate(atoms, &map, run)?;
        if certain {
            // Only the affine coordinate can make T longer than 1.
            let stretch = if problem.features.affine {
                (1.0 - map.explained[(0, 0)]).max(1.0).powi(2)
            } else {
                1.0
            };
            pulls.iter_mut().zip(&screen.errors).for_each(|(pull, error)| *pull += stretch * error);
            let cleared = |atom: &usize| {
                pulls[*atom] + in_cracks[*atom] <= lambda * lambda
                    || self.atoms.binary_search(atom).is_ok()
            };
            let doubtful: Vec<usize> =
                (0..atoms.count()).filter(|atom| atoms.eligible[*atom] && !cleared(atom)).collect();
            let exact = screen::exact(atoms, &doubtful, Some(&map), targets.between.as_ref(), run)?;
            doubtful.iter().zip(exact).for_each(|(&atom, pull)| pulls[atom] = pull);
        }
        self.atoms
            .iter()
            .zip(&fit.fused_gains)
            .for_each(|(&atom, gain)| pulls[atom] = gain * lambda * lambda);
        add_scaled(&mut pulls, 1.0, &in_cracks);
        self.pulls = pulls;
        let eligible = self.pulls.iter().zip(&atoms.eligible).filter(|(_, eligible)| **eligible);
        Ok(eligible.fold(0.0, |most, (pull, _)| pull.max(most)) / (lambda * lambda))
    }
}
