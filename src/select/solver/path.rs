//! Chooses the penalties, and runs the right solver at each.

use super::dense::DenseProblem;
use super::newton::{FusedProblem, NewtonSolver};
use super::problem::{Penalties, Problem};
use super::solution::Solution;
use super::{admm, fista};
use crate::run::{Error, Report, Result, Run, Solver};
use crate::select::SelectOptions;
use crate::select::options::MAX_ALPHA;

const DEFAULT_ALPHA: f64 = 10.0;
/// Where the default gives too few, α doubles this many times at most.
const DOUBLINGS: i32 = 7;
/// Large data can have a huge support at the default, so its path starts lower.
const LARGE: usize = 2048;
const LOW_ALPHAS: [f64; 7] = [1.02, 1.07, 1.2, 1.5, 2.0, 3.2, 5.6];
/// That path may stop at a support of this many a pick, and no fewer than this.
const AMPLE: (usize, usize) = (3, 300);
/// A gap that tells the size of the support well enough.
const SCOUTING_TOL: f64 = 3e-3;

/// The solution and its λ1, in the caller's units, with at least `wanted` rows if λ is free to fall.
/// `unit` is what the caller's unit of λ measures here.
pub(in crate::select) fn solve(
    problem: &Problem,
    wanted: Option<usize>,
    unit: f64,
    options: &SelectOptions,
    run: &Run,
) -> Result<(Solution, f64)> {
    let fused = FusedProblem::new(problem, run)?;
    let lambda_max = fused.lambda_max(run)?;
    if options.lambda1.is_some_and(|lambda| lambda * unit * MAX_ALPHA < lambda_max) {
        let least = lambda_max / (unit * MAX_ALPHA);
        return Err(Error::option(format!(
            "option 'lambda1' must be at least {least:.3e} for this data"
        )));
    }
    let mut path =
        Path { problem, options, unit, lambda_max, solver: NewtonSolver::new(&fused, run)?, run };
    let alpha = options.alpha.unwrap_or(DEFAULT_ALPHA);
    if path.penalties(alpha).sparsity == 0.0 || !problem.candidates.contains(&true) {
        let objective = fused.unexplained();
        let report = Report::from_bounds(objective, objective, 0, options.tol);
        return Ok((Solution::empty(problem.features.count(), report), 0.0));
    }
    let (solution, alpha) = match options.alpha.is_some() || options.lambda1.is_some() {
        true => (path.solve_at(alpha)?, alpha),
        false => path.search(wanted)?,
    };
    Ok((solution, path.penalties(alpha).sparsity / unit))
}

struct Path<'a, 'run> {
    problem: &'a Problem<'a>,
    options: &'a SelectOptions,
    unit: f64,
    lambda_max: f64,
    solver: NewtonSolver<'a>,
    run: &'a Run<'run>,
}

impl Path<'_, '_> {
    fn penalties(&self, alpha: f64) -> Penalties {
        // Far above anything that changes the solution, and low enough to be squared in f32.
        const CEILING: f64 = 1e17;
        let lambda = |given: Option<f64>| {
            given.map_or(self.lambda_max / alpha, |lambda| lambda * self.unit).min(CEILING)
        };
        let SelectOptions { lambda1, lambda2, lambda3, .. } = *self.options;
        Penalties {
            sparsity: lambda(lambda1),
            diversity: 2.0 * lambda(lambda2),
            locality: 2.0 * lambda(lambda3),
        }
    }

    fn solve_at(&mut self, alpha: f64) -> Result<Solution> {
        let (penalties, run) = (self.penalties(alpha), self.run);
        let SelectOptions { tol, max_iter, .. } = *self.options;
        let dense = || DenseProblem::new(self.problem, penalties, run);
        if self.options.solver == Solver::Fista {
            return fista::solve(&dense()?, tol, max_iter, run);
        }
        match self.solver.solve(penalties, tol, max_iter, run)? {
            (solution, true) => Ok(solution),
            (start, false) => admm::solve(&dense()?, start, tol, max_iter, run),
        }
    }

    /// Lowers λ until there are enough rows. If there never are, the first α with the most wins.
    fn search(&mut self, wanted: Option<usize>) -> Result<(Solution, f64)> {
        let count = self.problem.features.count();
        let ample = wanted.map(|wanted| AMPLE.1.max(AMPLE.0.saturating_mul(wanted)));
        if let Some(ample) = ample.filter(|_| count > LARGE && self.options.solver == Solver::Auto)
        {
            for alpha in LOW_ALPHAS {
                let scouted = self
                    .solver
                    .solve(self.penalties(alpha), SCOUTING_TOL, self.options.max_iter, self.run)?
                    .0;
                if scouted.support.len() >= ample {
                    return Ok((self.solve_at(alpha)?, alpha));
                }
            }
        }
        let wanted = wanted.unwrap_or(1).min(self.distinct_candidates());
        let mut best = (self.solve_at(DEFAULT_ALPHA)?, DEFAULT_ALPHA);
        for alpha in (1..=DOUBLINGS).map(|doublings| DEFAULT_ALPHA * 2f64.powi(doublings)) {
            if best.0.support.len() >= wanted {
                break;
            }
            let solution = self.solve_at(alpha)?;
            if solution.support.len() > best.0.support.len() {
                best = (solution, alpha);
            }
        }
        Ok(best)
    }

    fn distinct_candidates(&self) -> usize {
        let Problem { candidates, originals, .. } = self.problem;
        let mut seen = vec![false; originals.len()];
        (0..originals.len())
            .filter(|&i| candidates[i] && !std::mem::replace(&mut seen[originals[i]], true))
            .count()
    }
}
