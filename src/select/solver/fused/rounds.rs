//! Grows and solves the working set of the fused problem.

use faer::{Mat, MatRef};

use super::Fused;
use super::newton::{Fit, Restricted};
use super::residual::{ResidualMap, Subspace};
use super::schedule::{Goal, Schedule};
use super::screen;
use crate::data::dense::{Real, columns, convert, product, slice_mut};
use crate::data::simd::scale;
use crate::run::{Error, ErrorKind, Report, Result, Run};
use crate::select::solver::problem::{NEAR, Penalties};
use crate::select::solver::solution::{Rows, Solution};

/// A round adds as many atoms as are active, and at least this many: the second if any atom pulls
/// [`HARD`] times λ.
const MIN_GROWTH: [usize; 2] = [16, 32];
const HARD: f64 = 3.0;
/// While this share of the atoms tried stays active, the support is far off and it adds twice that.
const EAGER_SHARE: f64 = 0.8;
/// Single precision is of no use once its error in the gains passes this.
const ROUGH_ERROR: f64 = 2.0;

pub(super) struct WorkingSet<'a> {
    fused: &'a Fused<'a>,
    /// In rising order.
    atoms: Vec<usize>,
    eta: Vec<f64>,
    subspace: Option<Subspace>,
    /// Every atom's squared pull, when last screened.
    pulls: Vec<f64>,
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
        })
    }

    /// The solution, and whether the edges between its rows hold.
    pub fn solve(
        &mut self,
        penalties: Penalties,
        tol: f64,
        max_iter: usize,
        run: &Run,
    ) -> Result<(Solution, bool)> {
        let lambda = penalties.sparsity;
        let worst_error = self.fused.screen.errors.iter().copied().fold(0.0, f64::max);
        let mut schedule = Schedule::new(tol, worst_error < ROUGH_ERROR * lambda * lambda);
        let mut steps_left = max_iter;
        loop {
            let goal = schedule.goal(self.renew(lambda, run)?);
            let vectors = self.coordinates(run)?;
            if schedule.rough {
                let goal = goal.rough();
                match self.descend::<f32>(vectors.as_ref(), lambda, goal, &mut steps_left, run)? {
                    Some(fit) if schedule.may_finish(fit.own_gap()) => {}
                    Some(fit) if goal.is_met(fit.own_gap(), true) => {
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
            let best_gain = self.screen(&fit, lambda, true, run)?;
            // The objective is a difference of terms as large as ‖X‖².
            let bound = fit.dual.value(best_gain.sqrt()) - 4.0 * f64::EPSILON * self.fused.energy();
            let report = Report::from_bounds(fit.objective, bound, max_iter - steps_left, tol);
            if report.converged || steps_left == 0 || !schedule.record(report.gap) {
                return Ok((
                    self.solution(&fit, report, run)?,
                    self.rows_hold(&fit, penalties, run)?,
                ));
            }
            run.progress("solving", report.gap.ln() / tol.ln())?;
        }
    }

    /// Swaps the idle atoms for those that pull hardest. True if none that pulls harder than λ is
    /// left out.
    fn renew(&mut self, lambda: f64, run: &Run) -> Result<bool> {
        let Fused { atoms, targets, problem, .. } = self.fused;
        let mut eta = vec![0.0; atoms.count()];
        self.atoms.iter().zip(&self.eta).for_each(|(&atom, &value)| eta[atom] = value);
        let mut next: Vec<usize> =
            self.atoms.iter().copied().filter(|&atom| eta[atom] > 0.0).collect();
        // An affine problem has no V = 0 to start from.
        let needs_start = problem.features.affine && next.is_empty();
        let floor = if needs_start { f64::NEG_INFINITY } else { (NEAR * lambda).powi(2) };
        let wanting =
            |&atom: &usize| atoms.distinct[atom] && eta[atom] == 0.0 && self.pulls[atom] > floor;
        let mut added: Vec<usize> = (0..atoms.count()).filter(wanting).collect();
        let eager = next.len() as f64 > EAGER_SHARE * self.atoms.len() as f64;
        let is_far = added.iter().any(|&atom| self.pulls[atom] > (HARD * lambda).powi(2));
        let room = MIN_GROWTH[usize::from(is_far)].max(next.len() * if eager { 2 } else { 1 });
        let mut complete = true;
        if added.len() > room {
            let harder =
                |a: &usize, b: &usize| self.pulls[*b].total_cmp(&self.pulls[*a]).then(a.cmp(b));
            complete = self.pulls[*added.select_nth_unstable_by(room, harder).1] <= lambda * lambda;
            added.truncate(room);
        }
        for &atom in added.iter().filter(|_| needs_start) {
            eta[atom] = (problem.features.count() as f64).sqrt() / added.len() as f64;
        }
        next.extend(added);
        next.sort_unstable();
        let new: Vec<usize> =
            next.iter().copied().filter(|atom| self.atoms.binary_search(atom).is_err()).collect();
        if let Some(subspace) = self.subspace.take() {
            self.subspace = subspace.spanning(
                atoms.load(&new, run)?.as_ref(),
                targets.between.as_ref(),
                run,
            )?;
        }
        self.eta = next.iter().map(|&atom| eta[atom]).collect();
        self.atoms = next;
        Ok(complete)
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
        };
        let fit = restricted.descend(&self.eta, goal, steps_left, run)?;
        fit.iter().for_each(|fit| self.eta.clone_from(&fit.eta));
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
                pulls[*atom] <= lambda * lambda || self.atoms.binary_search(atom).is_ok()
            };
            let doubtful: Vec<usize> =
                (0..atoms.count()).filter(|atom| atoms.eligible[*atom] && !cleared(atom)).collect();
            let exact = screen::exact(atoms, &doubtful, Some(&map), targets.between.as_ref(), run)?;
            doubtful.iter().zip(exact).for_each(|(&atom, pull)| pulls[atom] = pull);
        }
        self.atoms
            .iter()
            .zip(&fit.gains)
            .for_each(|(&atom, gain)| pulls[atom] = gain * lambda * lambda);
        self.pulls = pulls;
        let eligible = self.pulls.iter().zip(&atoms.eligible).filter(|(_, eligible)| **eligible);
        Ok(eligible.fold(0.0, |most, (pull, _)| pull.max(most)) / (lambda * lambda))
    }

    fn rows_hold(&self, fit: &Fit<f64>, penalties: Penalties, run: &Run) -> Result<bool> {
        let Fused { atoms, targets, problem, .. } = self.fused;
        if problem.dissimilarity.edges().is_empty() {
            return Ok(true);
        }
        let lambda = penalties.sparsity;
        let is_zero =
            |atom| !self.atoms.binary_search(&atom).is_ok_and(|slot| self.eta[slot] > 0.0);
        let at_rest = |atom: usize| is_zero(atom) && self.pulls[atom] <= lambda * lambda;
        atoms.hold(
            &self.residual_map(fit, lambda),
            at_rest,
            targets.reach(),
            penalties.diversity,
            run,
        )
    }

    fn solution(&self, fit: &Fit<f64>, report: Report, run: &Run) -> Result<Solution> {
        let (mut support, mut slots, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        for (slot, &atom) in
            self.atoms.iter().enumerate().filter(|&(slot, _)| fit.eta[slot] * fit.gains[slot] > 0.0)
        {
            let samples = self.fused.atoms.samples(atom);
            support.extend(samples);
            slots.resize(support.len(), slot);
            shares.resize(support.len(), fit.eta[slot] / samples.len() as f64);
        }
        let norms = slots
            .iter()
            .zip(&shares)
            .map(|(&slot, share)| share * fit.gains[slot].sqrt())
            .collect();
        let mut factors = columns(fit.solved.as_ref(), &slots);
        factors
            .col_iter_mut()
            .zip(shares)
            .for_each(|(factor, share)| scale(slice_mut(factor), share));
        if let Some(subspace) = &self.subspace {
            factors = product(subspace.vectors(), factors.as_ref(), run)?;
        }
        let rows = Rows::Factored { factors, fused: self.fused.targets.groups.clone() };
        Ok(Solution { support, norms, report, rows })
    }
}
