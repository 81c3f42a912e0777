//! The outer loop: update the working set, solve on it, and screen the other atoms.

use super::residual::ResidualMap;
use super::restricted::{Iterate, RestrictedProblem};
use super::schedule::{Goal, Schedule};
use super::system::{ByAtom, ByFeature, System, trace};
use super::unfused::Unfused;
use super::working_set::WorkingSet;
use super::{FusedProblem, diversity, screen};
use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::{self, Real, convert, product, slice_mut};
use crate::run::{Error, ErrorKind, Report, Result, Run, memory};
use crate::select::solver::problem::Penalties;
use crate::select::solver::solution::{Rows, Solution};

/// The gap of the fused problem that will do for a start of ADMM.
const START_GAP: f64 = 0.05;

/// Solves at one λ after another, each from the last.
pub(in crate::select::solver) struct NewtonSolver<'a> {
    fused: &'a FusedProblem<'a>,
    working_set: WorkingSet,
    /// Every atom's squared dual score, when last screened.
    scores: Vec<f64>,
    unfused: Unfused,
    /// The capacity that `unfused` was found for, and whether it has every component that breaks.
    searched: Option<(f64, bool)>,
}

impl<'a> NewtonSolver<'a> {
    pub fn new(fused: &'a FusedProblem<'a>) -> Self {
        let scores = fused.screen.at_zero.clone();
        Self {
            fused,
            working_set: WorkingSet::default(),
            scores,
            unfused: Unfused::default(),
            searched: None,
        }
    }

    /// Whether so few edges between columns break that this solver can follow them.
    pub fn few_edges_break(&mut self, penalties: Penalties, run: &Run) -> Result<bool> {
        if self.searched.is_none_or(|(capacity, _)| capacity != penalties.locality) {
            let unfused = Unfused::find(self.fused, penalties.locality, run)?;
            self.searched = Some((penalties.locality, unfused.is_some()));
            self.unfused = unfused.unwrap_or_default();
            self.unfused.add_scores(&mut self.scores);
        }
        Ok(self.searched.is_some_and(|(_, is_whole)| is_whole))
    }

    /// The solution, and whether its report holds for the whole problem.
    pub fn solve(
        &mut self,
        penalties: Penalties,
        tol: f64,
        max_iter: usize,
        run: &Run,
    ) -> Result<(Solution, bool)> {
        let certifies = self.few_edges_break(penalties, run)?;
        let tol = if certifies { tol } else { tol.max(START_GAP) };
        self.iterate(penalties, tol, max_iter, certifies, run)
    }

    /// The size of the support at about this gap, which nothing certifies.
    pub fn count_rows(
        &mut self,
        penalties: Penalties,
        tol: f64,
        max_iter: usize,
        run: &Run,
    ) -> Result<usize> {
        let tol = if self.few_edges_break(penalties, run)? { tol } else { START_GAP };
        Ok(self.iterate(penalties, tol, max_iter, false, run)?.0.support.len())
    }

    /// Unless it `certifies`, it may end in single precision and without a last screen.
    fn iterate(
        &mut self,
        penalties: Penalties,
        tol: f64,
        max_iter: usize,
        certifies: bool,
        run: &Run,
    ) -> Result<(Solution, bool)> {
        let (fused, lambda) = (self.fused, penalties.sparsity);
        let worst_error = fused.screen.errors.iter().copied().fold(0.0, f64::max) / lambda.powi(2);
        let mut schedule = Schedule::new(tol, worst_error);
        let mut steps_left = max_iter;
        loop {
            let allows_gram = schedule.allows_by_atom();
            schedule.is_complete =
                self.working_set.update(fused, &self.scores, lambda, allows_gram, run)?;
            schedule.by_atom = self.working_set.gram.is_some();
            let atoms = &self.working_set.atoms;
            run.for_each(&mut self.unfused.components, |own| own.update_atoms(fused, atoms, run))?;
            if schedule.single_precision {
                let goal = schedule.single_precision_goal();
                match self.solve_restricted::<f32>(lambda, goal, &mut steps_left, run)? {
                    Some(iterate)
                        if schedule.may_finish(iterate.restricted_gap()) && !certifies =>
                    {
                        let report =
                            Report::from_bounds(iterate.objective, 0.0, max_iter - steps_left, tol);
                        return Ok((self.solution(&iterate, lambda, report, run)?, false));
                    }
                    Some(iterate) if schedule.may_finish(iterate.restricted_gap()) => {}
                    Some(iterate) if goal.is_met(iterate.restricted_gap(), true) => {
                        // While the working set grows, older scores there choose atoms well enough.
                        if schedule.is_complete {
                            self.unfused.screen(fused, run)?;
                        }
                        let map = self.residual_map(&iterate, lambda);
                        let gap = iterate.gap(self.screen(&iterate, &map, None, lambda, run)?);
                        run.progress("solving", gap.ln() / tol.ln())?;
                        schedule.record(gap);
                        continue;
                    }
                    _ => schedule.single_precision = false,
                }
            }
            let goal = schedule.double_precision_goal();
            let iterate = self.solve_restricted::<f64>(lambda, goal, &mut steps_left, run)?;
            let singular = || Error::new(ErrorKind::Internal, "the Newton system was singular");
            let iterate = iterate.ok_or_else(singular)?;
            self.unfused.screen(fused, run)?;
            let map = self.residual_map(&iterate, lambda);
            let ratio = self.screen(&iterate, &map, Some(&map), lambda, run)?;
            // The objective is a difference of terms as large as ‖X‖².
            let rounding =
                4.0 * f64::EPSILON * (trace(&fused.columns.between) + trace(&fused.columns.within));
            let bound = iterate.dual.bound(&[ratio.sqrt()]) - rounding;
            let report = Report::from_bounds(iterate.objective, bound, max_iter - steps_left, tol);
            if report.converged || steps_left == 0 || !schedule.record(report.gap) {
                let is_final = certifies
                    && (report.converged || self.unfused.components.is_empty())
                    && self.rows_stay_fused(&map, penalties, run)?;
                return Ok((self.solution(&iterate, lambda, report, run)?, is_final));
            }
            run.progress("solving", report.gap.ln() / tol.ln())?;
        }
    }

    fn solve_restricted<T: Real>(
        &mut self,
        lambda: f64,
        goal: Goal,
        steps_left: &mut usize,
        run: &Run,
    ) -> Result<Option<Iterate<T>>> {
        let (FusedProblem { problem, atoms, columns, .. }, set) =
            (self.fused, &mut self.working_set);
        let size = set.atoms.len();
        memory::ensure::<T>(&[4, size, size + 2 * atoms.dim()], "the working set")?;
        let system: &dyn System<T> = match &set.gram {
            Some(gram) => &ByAtom {
                products: convert(gram.products.as_ref()),
                scatter: convert(gram.scatter.as_ref()),
                variance: trace(&columns.between),
                lambda,
            },
            None => &ByFeature {
                atoms: atoms.load(&set.atoms, run)?,
                scatter: convert(columns.between.as_ref()),
                lambda,
                constraints: problem.features.constraints,
            },
        };
        let restricted = RestrictedProblem {
            system,
            unreachable: trace(&columns.within),
            lambda,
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

    fn residual_map<T: Real>(&self, iterate: &Iterate<T>, lambda: f64) -> ResidualMap<T> {
        iterate.point.inverse.residual_map(self.working_set.gram.as_ref(), lambda)
    }

    /// Measures every atom's score, and returns the greatest ratio. Given the `exact` map too,
    /// rounding cannot have hidden a ratio above 1.
    fn screen<T: Real>(
        &mut self,
        iterate: &Iterate<T>,
        map: &ResidualMap<T>,
        exact: Option<&ResidualMap>,
        lambda: f64,
        run: &Run,
    ) -> Result<f64> {
        let FusedProblem { atoms, columns, screen, .. } = self.fused;
        let (mut scores, mut unfused) = (vec![0.0; atoms.count()], vec![0.0; atoms.count()]);
        self.unfused.add_scores(&mut unfused);
        let mut inside = self.working_set.atoms.iter().peekable();
        let outside: Vec<usize> =
            (0..atoms.count()).filter(|atom| inside.next_if_eq(&atom).is_none()).collect();
        let (estimates, spread) = screen.estimate(atoms, &outside, map, run)?;
        outside.iter().zip(estimates).for_each(|(&atom, score)| scores[atom] = score);
        if exact.is_some() {
            add_scaled(&mut scores, spread, &screen.errors);
            let is_clear = |atom: usize| scores[atom] + unfused[atom] <= lambda * lambda;
            let doubtful: Vec<usize> = outside
                .into_iter()
                .filter(|&atom| atoms.eligible[atom] && !is_clear(atom))
                .collect();
            let exact = screen::exact(atoms, &doubtful, exact, columns.between.as_ref(), run)?;
            doubtful.iter().zip(exact).for_each(|(&atom, score)| scores[atom] = score);
        }
        for (&atom, ratio) in self.working_set.atoms.iter().zip(&iterate.solved.ratios) {
            scores[atom] = ratio * lambda * lambda;
        }
        add_scaled(&mut scores, 1.0, &unfused);
        self.scores = scores;
        let eligible = self.scores.iter().zip(&atoms.eligible).filter(|(_, eligible)| **eligible);
        Ok(eligible.fold(0.0, |most, (score, _)| score.max(most)) / (lambda * lambda))
    }

    fn rows_stay_fused(&self, map: &ResidualMap, penalties: Penalties, run: &Run) -> Result<bool> {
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
        diversity::stay_fused(
            fused,
            &means,
            map,
            &self.unfused.components,
            penalties.diversity,
            run,
        )
    }

    fn solution<T: Real>(
        &self,
        iterate: &Iterate<T>,
        lambda: f64,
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
        let mut factors = linalg::columns(iterate.solved.coordinates.as_ref(), &slots);
        for (factor, &slot) in factors.col_iter_mut().zip(&slots) {
            scale(slice_mut(factor), T::narrow(share(slot) * set.eta[slot]));
        }
        if let Some(span) = self.residual_map(iterate, lambda).span {
            factors = product(span.vectors.as_ref(), factors.as_ref(), run)?;
        }
        let factors = convert(factors.as_ref());
        let deviations = slots.iter().map(|&slot| deviations[slot].clone()).collect();
        let rows = Rows::Factored { factors, fused: columns.components.clone(), deviations };
        Ok(Solution { support, norms, report, rows })
    }
}
