//! Chooses the penalties, and runs the right solver at each.

use faer::Mat;

use super::dense::DenseProblem;
use super::newton::{FusedProblem, NewtonSolver};
use super::problem::{Penalties, Problem};
use super::solution::Solution;
use super::{admm, fista};
use crate::run::{Error, Report, Result, Run, Solver};
use crate::select::options::MAX_ALPHA;
use crate::select::{Ranking, SelectOptions};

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

/// `ranking = coverage` also draws on a sample of the data, and its picks stop improving once the
/// support has this many rows for each pick that can add to the span...
const ROWS_A_PICK: usize = 2;
/// ...or a row for every so many samples, within these limits.
const SAMPLES_A_ROW: usize = 64;
const ENOUGH_ROWS: (usize, usize) = (20, 300);
/// Up to this many samples, ADMM is quick enough to be worth a support that is not empty.
const SMALL: usize = 256;

/// Where the path ended.
pub(in crate::select) struct Optimum {
    pub solution: Solution,
    /// In the caller's units.
    pub lambda1: f64,
    /// Σ weight · x xᵀ, which the solver needed, and so does the ranking.
    pub scatter: Mat<f64>,
}

/// Solves at the caller's λ, or at one that suits `wanted` picks.
/// `unit` is what the caller's unit of λ measures here.
pub(in crate::select) fn solve(
    problem: &Problem,
    wanted: Option<usize>,
    unit: f64,
    options: &SelectOptions,
    run: &Run,
) -> Result<Optimum> {
    let fused = FusedProblem::new(problem, run)?;
    let lambda_max = fused.lambda_max(run)?;
    if options.lambda1.is_some_and(|lambda| lambda * unit * MAX_ALPHA < lambda_max) {
        let least = lambda_max / (unit * MAX_ALPHA);
        return Err(Error::option(format!(
            "option 'lambda1' must be at least {least:.3e} for this data"
        )));
    }
    let (solver, objective_at_zero) = (NewtonSolver::new(&fused), fused.unexplained());
    let mut path = Path { problem, options, unit, lambda_max, objective_at_zero, solver, run };
    let alpha = options.alpha.unwrap_or(DEFAULT_ALPHA);
    let is_fixed = options.alpha.is_some() || options.lambda1.is_some();
    let (solution, lambda1) =
        if path.penalties(alpha).sparsity == 0.0 || !problem.candidates.contains(&true) {
            (path.zero(), 0.0)
        } else {
            let (solution, alpha) = match wanted {
                _ if is_fixed => (path.solve_at(alpha)?, alpha),
                Some(wanted) if options.stops_early() => path.stop_early(wanted)?,
                _ if options.ranking == Ranking::Coverage => path.search(None)?,
                _ => path.search(wanted)?,
            };
            (solution, path.penalties(alpha).sparsity / unit)
        };
    Ok(Optimum { solution, lambda1, scatter: fused.scatter() })
}

struct Path<'a, 'run> {
    problem: &'a Problem<'a>,
    options: &'a SelectOptions,
    unit: f64,
    lambda_max: f64,
    objective_at_zero: f64,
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

    /// V = 0, where that is known to be the optimum.
    fn zero(&self) -> Solution {
        let objective = self.objective_at_zero;
        let report = Report::from_bounds(objective, objective, 0, self.options.tol);
        Solution::empty(self.problem.features.count(), report)
    }

    /// A rough solution's number of rows.
    fn scout(&mut self, alpha: f64) -> Result<usize> {
        let (penalties, max_iter) = (self.penalties(alpha), self.options.max_iter);
        self.solver.count_rows(penalties, SCOUTING_TOL, max_iter, self.run)
    }

    /// Raises α while a larger support would improve `ranking = coverage`, and stops short of an α
    /// that needs ADMM. That may leave α = 1, where nothing is selected.
    fn stop_early(&mut self, wanted: usize) -> Result<(Solution, f64)> {
        let (count, dim) = (self.problem.features.count(), self.problem.features.dim());
        let enough = (count / SAMPLES_A_ROW).clamp(ENOUGH_ROWS.0, ENOUGH_ROWS.1);
        let enough = enough.min(ROWS_A_PICK * wanted.clamp(1, dim));
        let alphas = LOW_ALPHAS.into_iter().chain([DEFAULT_ALPHA]);
        let (mut tried, mut rows) = (Vec::new(), 0);
        for alpha in alphas.filter(|&alpha| count > LARGE || alpha >= 1.2) {
            let allows_admm = !self.has_edges() || (rows == 0 && count <= SMALL);
            if !(allows_admm || self.solver.few_edges_break(self.penalties(alpha), self.run)?) {
                break;
            }
            tried.push((alpha, allows_admm));
            rows = self.scout(alpha)?;
            if rows >= enough {
                break;
            }
        }
        // Only a full solve shows whether the edges between rows hold.
        let SelectOptions { tol, max_iter, .. } = *self.options;
        for (alpha, allows_admm) in tried.into_iter().rev() {
            if allows_admm {
                return Ok((self.solve_at(alpha)?, alpha));
            }
            let solved = self.solver.solve(self.penalties(alpha), tol, max_iter, self.run)?;
            if let (solution, true) = solved {
                return Ok((solution, alpha));
            }
        }
        Ok((self.zero(), 1.0))
    }

    fn has_edges(&self) -> bool {
        let Problem { similarity, dissimilarity, .. } = self.problem;
        !(similarity.edges().is_empty() && dissimilarity.edges().is_empty())
    }

    /// Lowers λ until there are enough rows. If there never are, the first α with the most wins.
    fn search(&mut self, wanted: Option<usize>) -> Result<(Solution, f64)> {
        let count = self.problem.features.count();
        let ample = wanted.map(|wanted| AMPLE.1.max(AMPLE.0.saturating_mul(wanted)));
        if let Some(ample) = ample.filter(|_| count > LARGE && self.options.solver == Solver::Auto)
        {
            for alpha in LOW_ALPHAS {
                if self.scout(alpha)? >= ample {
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
