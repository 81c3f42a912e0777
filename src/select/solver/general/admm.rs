//! Finishes from the fused solution when some edges break.
//!
//! Rounds alternate between accelerated ADMM on a working set of rows and the certificate on all
//! rows, which names those to add. A diversity component joins whole and never leaves, because its
//! flows are part of the certificate even where its rows are zero.

use super::Explicit;
use super::check::{Check, Dual};
use super::outside;
use super::round::Rounds;
use super::strands::Strands;
use crate::linalg::{self, slice};
use crate::run::{Report, Result, Run};
use crate::select::solver::groups::Groups;
use crate::select::solver::problem::NEAR;
use crate::select::solver::solution::Solution;

/// A round adds at least this many rows, or twice as many as are in use.
const MIN_GROWTH: usize = 16;
/// A round aims at this share of the last gap: a small one once no row is left waiting.
const GROWING: f64 = 0.3;
const COMPLETE: f64 = 0.002;

pub(in crate::select::solver) fn solve(
    explicit: &Explicit,
    mut start: Solution,
    tol: f64,
    max_iter: usize,
    run: &Run,
) -> Result<Solution> {
    let components = Groups::new(&explicit.problem.dissimilarity);
    let (mut strands, mut check) = begin(explicit, &mut start, tol, run)?;
    let mut rounds = Rounds::new(max_iter - start.report.iterations);
    loop {
        let Dual { residual, pulls: inside, .. } = &check.dual;
        let mut pulls =
            outside::pulls(explicit, &strands.samples, residual.as_ref(), &components, run)?;
        strands.samples.iter().zip(inside).for_each(|(&sample, &pull)| pulls[sample] = pull);
        let (bound, steps) = (check.dual.bound(&pulls), max_iter - rounds.steps_left);
        let report = Report::from_bounds(check.objective, bound, steps, tol);
        if report.converged || steps == max_iter {
            return Ok(explicit.solution(&strands.samples, strands.rows(), report));
        }
        run.progress("unfusing", report.gap.ln() / tol.ln())?;
        let (samples, complete) = next_samples(explicit, &strands, &pulls, &components);
        strands = strands.renewed(explicit, samples, residual.as_ref(), run)?;
        let goal = (if complete { COMPLETE } else { GROWING } * report.gap).max(0.9 * tol);
        (strands, check) = rounds.run(explicit, strands, check, goal, run)?;
    }
}

/// The fused solution as a working set.
fn begin(
    explicit: &Explicit,
    start: &mut Solution,
    tol: f64,
    run: &Run,
) -> Result<(Strands, Check)> {
    let mut order: Vec<usize> = (0..start.support.len()).collect();
    order.sort_by_key(|&row| start.support[row]);
    start.reorder(&order);
    let rows = start.to_columns(&explicit.problem.features, explicit.problem.weights, run)?;
    let atoms = linalg::columns(explicit.vectors.as_ref(), &start.support);
    let residual = explicit.residual(atoms.as_ref(), rows.as_ref(), run)?;
    let mut strands = Strands::at_zero(explicit, start.support.clone(), residual.as_ref(), run)?;
    strands.values.subcols_mut(0, rows.ncols()).copy_from(&rows);
    let check = Check::new(explicit, &strands, residual.clone(), residual, tol, run)?;
    Ok((strands, check))
}

/// The rows in use and those that pull hardest, with their whole components; and whether that is
/// all that pull.
fn next_samples(
    explicit: &Explicit,
    strands: &Strands,
    pulls: &[f64],
    components: &Groups,
) -> (Vec<usize>, bool) {
    let is_linked = |sample: usize| components.around(sample).len() > 1;
    let rows = strands.samples.iter().zip(strands.rows().col_iter());
    let in_use =
        rows.filter(|&(&sample, row)| is_linked(sample) || explicit.norm(slice(row)) > 0.0);
    let mut samples: Vec<usize> = in_use.map(|(&sample, _)| sample).collect();

    let mut added: Vec<usize> = (0..pulls.len())
        .filter(|i| pulls[*i] > NEAR && samples.binary_search(i).is_err())
        .collect();
    added.sort_by(|&a, &b| pulls[b].total_cmp(&pulls[a]));
    // A copy would only split its original's row.
    let (originals, mut covered) = (&explicit.problem.originals, vec![false; pulls.len()]);
    samples.iter().filter(|&&i| !is_linked(i)).for_each(|&i| covered[originals[i]] = true);
    added.retain(|&i| is_linked(i) || !std::mem::replace(&mut covered[originals[i]], true));
    let room = MIN_GROWTH.max(2 * samples.len());
    let complete = added.get(room).is_none_or(|&first_left_out| pulls[first_left_out] <= 1.0);
    let mut joining: Vec<usize> = added.iter().take(room).map(|&i| components.of[i]).collect();
    joining.sort_unstable();
    joining.dedup();
    samples.extend(joining.into_iter().flat_map(|group| components.members(group)));
    samples.sort_unstable();
    (samples, complete)
}
