//! ADMM on a working set of rows, from Newton's solution, for when edges do not all fuse.
//!
//! With A the atoms of the working set, and D the map from rows to those rows and to their
//! differences across the diversity edges:
//!
//! ```text
//! minimise   ½‖X − AV‖² + g(Z)   such that   DV = Z
//! ```
//!
//! g holds every penalty, and its prox acts on each row of Z alone. Each [`round`] of steps is
//! followed by the [`certificate`] and a [`screen`] of all other rows, which gives the duality gap
//! and the rows that could join. Those stay that get a share when all rows take their best
//! [`norms`]. A diversity component joins whole and never leaves, because its flows are part of the
//! certificate even where its rows are zero.

mod bounds;
mod certificate;
mod iteration;
mod norms;
mod penalty;
mod round;
mod screen;
mod variables;

use self::certificate::{Certificate, Dual};
use self::round::Rounds;
use self::screen::Scores;
use self::variables::Variables;
use super::components::Components;
use super::dense::DenseProblem;
use super::solution::Solution;
use crate::run::{Report, Result, Run};

/// A round may add this many rows, or twice as many as are in use.
const MIN_GROWTH: usize = 16;
/// A round aims at this share of the last gap: the second once every violating row has joined.
const GAP_SHARES: [f64; 2] = [0.3, 0.05];
/// A dual score may pass 1 by this share of `tol` for good...
const TOLERATED: f64 = 0.5;
/// ...and for one round by this share of the last gap.
const POSTPONED: f64 = 0.05;

pub(super) fn solve(
    dense: &DenseProblem,
    mut start: Solution,
    tol: f64,
    max_iter: usize,
    run: &Run,
) -> Result<Solution> {
    let components = Components::new(&dense.problem.dissimilarity, run)?;
    let (mut variables, residual) = Variables::from_solution(dense, &mut start, run)?;
    let mut certificate =
        Certificate::new(dense, &variables, residual.clone(), residual, tol, run)?;
    let mut rounds = Rounds::new(max_iter - start.report.iterations);
    loop {
        let Dual { residual, point, scores: inside } = &certificate.dual;
        let inside = (variables.samples.as_slice(), inside.as_slice());
        let scores =
            screen::scores(dense, inside, residual.as_ref(), &components, TOLERATED * tol, run)?;
        let steps = max_iter - rounds.steps_left;
        let report =
            Report::from_bounds(certificate.objective, point.bound(&scores.bounds), steps, tol);
        if report.converged || steps == max_iter {
            return Ok(dense.solution(&variables.samples, variables.rows(), report));
        }
        run.progress("unfusing", report.gap.ln() / tol.ln())?;
        let (samples, is_complete) = next_working_set(dense, &variables, &scores, &components);
        variables = variables.with_samples(dense, samples, residual.as_ref(), run)?;
        let goal = (GAP_SHARES[usize::from(is_complete)] * report.gap).max(0.9 * tol);
        let is_isolated = |&row: &usize| components.is_isolated(variables.samples[row]);
        let rows: Vec<usize> = (0..variables.samples.len()).filter(is_isolated).collect();
        let margin = (TOLERATED * tol).max(POSTPONED * report.gap);
        let primal = &mut certificate.residual;
        if norms::rescale(dense, &mut variables, &rows, primal, margin, goal, run)? {
            let samples = in_use(dense, &variables, &components);
            variables = variables.with_samples(dense, samples, residual.as_ref(), run)?;
        }
        certificate = rounds.run(dense, &mut variables, certificate, goal, run)?;
    }
}

/// The samples whose rows are not zero, or have a diversity edge.
fn in_use(dense: &DenseProblem, variables: &Variables, components: &Components) -> Vec<usize> {
    let rows = variables.samples.iter().copied().zip(dense.norms(variables.rows()));
    let in_use = rows.filter(|&(sample, norm)| norm > 0.0 || !components.is_isolated(sample));
    in_use.map(|(sample, _)| sample).collect()
}

/// The rows in use and those with the highest dual scores, with their whole components; and whether
/// they include every row that violates its constraint.
fn next_working_set(
    dense: &DenseProblem,
    variables: &Variables,
    Scores { bounds: scores, measured }: &Scores,
    components: &Components,
) -> (Vec<usize>, bool) {
    let is_isolated = |sample: usize| components.is_isolated(sample);
    let mut samples = in_use(dense, variables, components);

    let is_wanted = |i: &usize| scores[*i] > 1.0 && samples.binary_search(i).is_err();
    let mut added: Vec<usize> =
        measured.iter().chain(&variables.samples).copied().filter(is_wanted).collect();
    added.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]).then(a.cmp(&b)));
    // A copy would only split its original's row.
    let (originals, mut seen) = (&dense.problem.originals, vec![false; scores.len()]);
    samples.iter().filter(|&&i| is_isolated(i)).for_each(|&i| seen[originals[i]] = true);
    added.retain(|&i| !(is_isolated(i) && std::mem::replace(&mut seen[originals[i]], true)));
    let growth = MIN_GROWTH.max(2 * samples.len());
    let is_complete = added.len() <= growth;
    for component in components.of(added.into_iter().take(growth)) {
        samples.extend(components.members(component));
    }
    samples.sort_unstable();
    (samples, is_complete)
}
