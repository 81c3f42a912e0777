//! The outer loop: update the working set, solve on it, and screen the other atoms.

use faer::Mat;

use super::residual::ResidualMap;
use super::restricted::{Iterate, RestrictedProblem};
use super::schedule::{Goal, Schedule};
use super::unfused::Unfused;
use super::working_set::WorkingSet;
use super::{FusedProblem, diversity, screen};
use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::{self, Real, convert, product, slice_mut};
use crate::run::{Error, ErrorKind, Report, Result, Run};
use crate::select::solver::problem::Penalties;
use crate::select::solver::solution::{Rows, Solution};

/// Single precision is of no use once its error in the squared scores passes this multiple of λ².
const MAX_SINGLE_ERROR: f64 = 2.0;
/// The gap of the fused problem that will do for a start of ADMM.
const START_GAP: f64 = 0.05;

/// Solves at one λ after another, each from the last.
pub(in crate::select::solver) struct NewtonSolver<'a> {
    fused: &'a FusedProblem<'a>,
    working_set: WorkingSet,
    /// Every atom's squared dual score, when last screened.
    scores: Vec<f64>,
    unfused: Unfused,
}

impl<'a> NewtonSolver<'a> {
    pub fn new(fused: &'a FusedProblem<'a>, run: &Run) -> Result<Self> {
        let (working_set, scores) = (WorkingSet::new(fused, run)?, fused.screen.at_zero.clone());
        Ok(Self { fused, working_set, scores, unfused: Unfused::default() })
    }

    /// The solution, and whether its report holds for the whole problem.
    pub fn solve(
        &mut self,
        penalties: Penalties,
        tol: f64,
        max_iter: usize,
        run: &Run,
    ) -> Result<(Solution, bool)> {
        let (fused, lambda) = (self.fused, penalties.sparsity);
        let unfused = Unfused::find(fused, penalties.locality, run)?;
        let needs_admm = unfused.is_none();
        self.unfused = unfused.unwrap_or_default();
        self.unfused.add_scores(&mut self.scores);
        let worst_error = fused.screen.errors.iter().copied().fold(0.0, f64::max);
        let tol = if needs_admm { tol.max(START_GAP) } else { tol };
        let mut schedule = Schedule::new(tol, worst_error < MAX_SINGLE_ERROR * lambda * lambda);
        let mut steps_left = max_iter;
        loop {
            schedule.is_complete = self.working_set.update(fused, &self.scores, lambda, run)?;
            let WorkingSet { atoms, subspace, .. } = &self.working_set;
            run.for_each(&mut self.unfused.components, |own| own.update_atoms(fused, atoms, run))?;
            let mut atoms = fused.atoms.load(atoms, run)?;
            if let Some(subspace) = subspace {
                atoms = product(subspace.vectors().transpose(), atoms.as_ref(), run)?;
            }
            if schedule.single_precision {
                let goal = schedule.single_precision_goal();
                match self.solve_restricted::<f32>(&atoms, lambda, goal, &mut steps_left, run)? {
                    // A start for ADMM needs no certificate.
                    Some(iterate)
                        if schedule.may_finish(iterate.restricted_gap()) && needs_admm =>
                    {
                        let report =
                            Report::from_bounds(iterate.objective, 0.0, max_iter - steps_left, tol);
                        return Ok((self.solution(&iterate, report, run)?, false));
                    }
                    Some(iterate) if schedule.may_finish(iterate.restricted_gap()) => {}
                    Some(iterate) if goal.is_met(iterate.restricted_gap(), true) => {
                        // While the working set grows, older scores there choose atoms well enough.
                        if schedule.is_complete {
                            self.unfused.screen(fused, run)?;
                        }
                        let gap = iterate.gap(self.screen(&iterate, lambda, false, run)?);
                        run.progress("solving", gap.ln() / tol.ln())?;
                        schedule.record(gap);
                        continue;
                    }
                    _ => schedule.single_precision = false,
                }
            }
            let goal = schedule.double_precision_goal();
            let iterate =
                self.solve_restricted::<f64>(&atoms, lambda, goal, &mut steps_left, run)?;
            let singular = || Error::new(ErrorKind::Internal, "the Newton system was singular");
            let iterate = iterate.ok_or_else(singular)?;
            self.unfused.screen(fused, run)?;
            let ratio = self.screen(&iterate, lambda, true, run)?;
            // The objective is a difference of terms as large as ‖X‖².
            let rounding =
                4.0 * f64::EPSILON * (trace(&fused.columns.between) + trace(&fused.columns.within));
            let bound = iterate.dual.bound(&[ratio.sqrt()]) - rounding;
            let report = Report::from_bounds(iterate.objective, bound, max_iter - steps_left, tol);
            if report.converged || steps_left == 0 || !schedule.record(report.gap) {
                let is_final = !needs_admm
                    && (report.converged || self.unfused.components.is_empty())
                    && self.rows_stay_fused(&iterate, penalties, run)?;
                return Ok((self.solution(&iterate, report, run)?, is_final));
            }
            run.progress("solving", report.gap.ln() / tol.ln())?;
        }
    }

    /// `atoms` are those of the working set, in the coordinates of its subspace.
    fn solve_restricted<T: Real>(
        &mut self,
        atoms: &Mat<f64>,
        lambda: f64,
        goal: Goal,
        steps_left: &mut usize,
        run: &Run,
    ) -> Result<Option<Iterate<T>>> {
        let (FusedProblem { problem, columns, .. }, set) = (self.fused, &mut self.working_set);
        let scatter = set.subspace.as_ref().map_or(&columns.between, |subspace| &subspace.scatter);
        let restricted = RestrictedProblem {
            atoms: convert(atoms.as_ref()),
            scatter: convert(scatter.as_ref()),
            unreachable: trace(&columns.within)
                + (trace(&columns.between) - trace(scatter)).max(0.0),
            lambda,
            constraints: problem.features.constraints,
            unfused: &self.unfused.components,
            goal,
        };
        let iterate = restricted.solve(&set.eta, steps_left, run)?;
        if let Some(Iterate { point, .. }) = &iterate {
            set.eta.clone_from(&point.eta);
            let each = self.unfused.components.iter_mut().zip(&point.deviations.by_component);
            each.for_each(|(component, deviations)| component.accept(deviations, lambda));
        }
        Ok(iterate)
    }

    fn residual_map<T: Real>(&self, iterate: &Iterate<T>, lambda: f64) -> ResidualMap<'_> {
        let mut explained = convert::<f64, _>(iterate.point.inverse.as_ref());
        for col in 0..explained.ncols() {
            scale(explained.col_as_slice_mut(col), -lambda);
            explained[(col, col)] += 1.0;
        }
        ResidualMap { subspace: self.working_set.subspace.as_ref(), explained }
    }

    /// Measures every atom's score, and returns the greatest ratio. If it `must_certify`, rounding
    /// cannot have hidden a ratio above 1.
    fn screen<T: Real>(
        &mut self,
        iterate: &Iterate<T>,
        lambda: f64,
        must_certify: bool,
        run: &Run,
    ) -> Result<f64> {
        let FusedProblem { atoms, columns, screen, problem } = self.fused;
        let map = self.residual_map(iterate, lambda);
        let (mut scores, mut unfused) =
            (screen.estimate(atoms, &map, run)?, vec![0.0; atoms.count()]);
        self.unfused.add_scores(&mut unfused);
        if must_certify {
            // Only a constraint's coordinate can make T longer than 1.
            let diagonal = (0..problem.features.constraints).map(|i| 1.0 - map.explained[(i, i)]);
            add_scaled(&mut scores, diagonal.fold(1.0, f64::max).powi(2), &screen.errors);
            let is_clear = |atom: usize| {
                scores[atom] + unfused[atom] <= lambda * lambda
                    || self.working_set.slot(atom).is_some()
            };
            let doubtful: Vec<usize> = (0..atoms.count())
                .filter(|&atom| atoms.eligible[atom] && !is_clear(atom))
                .collect();
            let exact = screen::exact(atoms, &doubtful, Some(&map), columns.between.as_ref(), run)?;
            doubtful.iter().zip(exact).for_each(|(&atom, score)| scores[atom] = score);
        }
        for (&atom, ratio) in self.working_set.atoms.iter().zip(&iterate.fused_ratios) {
            scores[atom] = ratio * lambda * lambda;
        }
        add_scaled(&mut scores, 1.0, &unfused);
        self.scores = scores;
        let eligible = self.scores.iter().zip(&atoms.eligible).filter(|(_, eligible)| **eligible);
        Ok(eligible.fold(0.0, |most, (score, _)| score.max(most)) / (lambda * lambda))
    }

    fn rows_stay_fused(
        &self,
        iterate: &Iterate<f64>,
        penalties: Penalties,
        run: &Run,
    ) -> Result<bool> {
        let (fused, set, lambda) = (self.fused, &self.working_set, penalties.sparsity);
        // A zero component whose samples all meet their constraints needs no flows.
        let is_inactive = |&atom: &usize| {
            set.slot(atom).is_none_or(|slot| set.eta[slot] == 0.0)
                && self.scores[atom] <= lambda * lambda
        };
        let needs_flows = |mean: &usize| {
            !(is_inactive(mean) && fused.atoms.samples(*mean).iter().all(is_inactive))
        };
        let means: Vec<usize> =
            (fused.problem.features.count()..fused.atoms.count()).filter(needs_flows).collect();
        if means.is_empty() {
            return Ok(true);
        }
        let (map, unfused) = (self.residual_map(iterate, lambda), &self.unfused.components);
        diversity::stay_fused(fused, &means, &map, unfused, penalties.diversity, run)
    }

    fn solution<T: Real>(
        &self,
        iterate: &Iterate<T>,
        report: Report,
        run: &Run,
    ) -> Result<Solution> {
        let (FusedProblem { atoms, columns, .. }, set) = (self.fused, &self.working_set);
        // A fused component's row is shared equally among its samples.
        let share = |slot: usize| 1.0 / atoms.samples(set.atoms[slot]).len() as f64;
        let mut deviations = vec![Vec::new(); set.atoms.len()];
        for own in &self.unfused.components {
            for (row, &slot) in own.deviations.row_iter().zip(&own.slots) {
                let entries = columns.components.members(own.component).iter().zip(row.iter());
                deviations[slot]
                    .extend(entries.map(|(&column, value)| (column, share(slot) * value)));
            }
        }
        let (mut support, mut slots) = (Vec::new(), Vec::new());
        for slot in (0..set.atoms.len()).filter(|&slot| iterate.norms[slot] > 0.0) {
            support.extend(atoms.samples(set.atoms[slot]));
            slots.resize(support.len(), slot);
        }
        let norms = slots.iter().map(|&slot| share(slot) * iterate.norms[slot]).collect();
        let mut factors =
            convert::<f64, _>(linalg::columns(iterate.solved.as_ref(), &slots).as_ref());
        for (factor, &slot) in factors.col_iter_mut().zip(&slots) {
            scale(slice_mut(factor), share(slot) * set.eta[slot]);
        }
        if let Some(subspace) = &set.subspace {
            factors = product(subspace.vectors(), factors.as_ref(), run)?;
        }
        let deviations = slots.iter().map(|&slot| deviations[slot].clone()).collect();
        let rows = Rows::Factored { factors, fused: columns.components.clone(), deviations };
        Ok(Solution { support, norms, report, rows })
    }
}

fn trace(matrix: &Mat<f64>) -> f64 {
    matrix.diagonal().column_vector().sum()
}
