//! Finishes from the fused solution when some edges break.
//!
//! Rounds alternate between accelerated ADMM on a working set of rows and the certificate on all
//! rows, which names those to add. A diversity component joins whole and never leaves, because its
//! flows are part of the certificate even where its rows are zero.

use faer::Mat;

use super::Explicit;
use super::anderson::Anderson;
use super::splitting::{Splitting, Strands};
use crate::data::dense::{self, slice};
use crate::graph::Graph;
use crate::run::{Report, Result, Run};
use crate::select::solver::groups::Groups;
use crate::select::solver::problem::{DualPoint, renumber};
use crate::select::solver::solution::Solution;

const MIN_GROWTH: usize = 16;

/// The certificate's findings on the working set.
struct Check {
    objective: f64,
    residual: Mat<f64>,
    dual: DualPoint,
    /// By position in the working set.
    pulls: Vec<f64>,
}

pub(in crate::select::solver) fn solve(
    explicit: &Explicit,
    start: &Solution,
    tol: f64,
    max_iter: usize,
    run: &Run,
) -> Result<Solution> {
    let problem = explicit.problem;
    let components = Groups::new(&problem.dissimilarity);
    let (mut strands, mut check) = begin(explicit, start, run)?;
    let mut iterations = start.report.iterations;
    let mut length = 20;
    loop {
        let pulls = all_pulls(explicit, &strands, &check, run)?;
        let bound = check.dual.value(pulls.iter().copied().fold(0.0, f64::max));
        let report = Report::from_bounds(check.objective, bound, iterations, tol);
        if report.converged || iterations >= max_iter {
            return Ok(explicit.solution(&strands.samples, strands.rows(), report));
        }
        run.progress("unfusing", report.gap.ln() / tol.ln())?;
        let samples = next_samples(explicit, &strands, &pulls, &components);
        let mut splitting =
            Splitting::new(explicit, carry_over(explicit, &strands, samples, &check, run)?, run)?;
        let goal = (0.1 * report.gap).max(0.8 * tol);
        let steps;
        (steps, check) =
            iterate(explicit, &mut splitting, goal, length.min(max_iter - iterations), run)?;
        if steps == length {
            length += length / 2;
        }
        (strands, iterations) = (splitting.strands, iterations + steps);
    }
}

/// Steps until the gap within the working set is `goal`, or `most` times.
fn iterate(
    explicit: &Explicit,
    splitting: &mut Splitting,
    goal: f64,
    most: usize,
    run: &Run,
) -> Result<(usize, Check)> {
    let mut state = splitting.state();
    let mut moves = vec![0.0; state.len()];
    let mut anderson = Anderson::new(state.len(), 5);
    let every = 5;
    for step in 1.. {
        splitting.step(&state, &mut moves, run)?;
        if step % every == 0 || step == most {
            let Splitting { strands, atoms, smooth_rows, .. } = &*splitting;
            let sparse = explicit.residual(atoms.as_ref(), strands.rows(), run)?;
            let objective = explicit.objective(sparse.as_ref(), strands.rows(), &strands.graph);
            // The least-squares half is the closer to dual feasibility.
            let residual = explicit.residual(atoms.as_ref(), smooth_rows.as_ref(), run)?;
            let pulls = explicit.pulls(
                atoms.as_ref(),
                residual.as_ref(),
                strands.outflows().as_ref(),
                run,
            )?;
            let check =
                Check { objective, dual: explicit.dual_point(residual.as_ref()), residual, pulls };
            if check.gap() <= goal || step == most {
                return Ok((step, check));
            }
        }
        anderson.advance(&mut state, &moves, run)?;
    }
    unreachable!("the loop returns by step `most`")
}

impl Check {
    fn gap(&self) -> f64 {
        1.0 - self.dual.value(self.pulls.iter().copied().fold(0.0, f64::max)) / self.objective
    }
}

/// The fused solution as a working set, with no flow on its edges.
fn begin(explicit: &Explicit, start: &Solution, run: &Run) -> Result<(Strands, Check)> {
    let problem = explicit.problem;
    let mut start = start.clone();
    let mut order: Vec<usize> = (0..start.support.len()).collect();
    order.sort_by_key(|&row| start.support[row]);
    start.reorder(&order);
    let mut values = start.to_columns(&problem.features, problem.weights, run)?;
    let (samples, graph) = (start.support.clone(), edges_among(explicit, &start.support)?);
    let atoms = dense::columns(explicit.vectors.as_ref(), &samples);
    let residual = explicit.residual(atoms.as_ref(), values.as_ref(), run)?;
    let objective = explicit.objective(residual.as_ref(), values.as_ref(), &graph);
    let pulls = explicit.pulls(atoms.as_ref(), residual.as_ref(), Mat::new().as_ref(), run)?;
    let mut multipliers = dense::product(residual.transpose(), atoms.as_ref(), run)?;
    for strands in [&mut values, &mut multipliers] {
        strands.resize_with(explicit.count(), samples.len() + graph.edges().len(), |_, _| 0.0);
    }
    let check = Check { objective, dual: explicit.dual_point(residual.as_ref()), residual, pulls };
    Ok((Strands { samples, graph, values, multipliers }, check))
}

fn edges_among(explicit: &Explicit, samples: &[usize]) -> Result<Graph> {
    renumber(&explicit.problem.dissimilarity, samples.len(), |i| samples.binary_search(&i).ok())
}

/// Each sample's pull; 0 if it is no candidate.
fn all_pulls(explicit: &Explicit, strands: &Strands, check: &Check, run: &Run) -> Result<Vec<f64>> {
    let is_outside =
        |i: &usize| explicit.problem.candidates[*i] && strands.samples.binary_search(i).is_err();
    let outside: Vec<usize> = (0..explicit.count()).filter(is_outside).collect();
    let atoms = dense::columns(explicit.vectors.as_ref(), &outside);
    let measured =
        explicit.pulls(atoms.as_ref(), check.residual.as_ref(), Mat::new().as_ref(), run)?;
    let mut pulls = vec![0.0; explicit.count()];
    for (&sample, &pull) in
        outside.iter().zip(&measured).chain(strands.samples.iter().zip(&check.pulls))
    {
        pulls[sample] = pull;
    }
    Ok(pulls)
}

/// The rows in use and those that pull hardest, with their whole components.
fn next_samples(
    explicit: &Explicit,
    strands: &Strands,
    pulls: &[f64],
    components: &Groups,
) -> Vec<usize> {
    let component = |sample: usize| components.members(components.of[sample]);
    let in_use = |&(&sample, row): &(&usize, _)| {
        component(sample).len() > 1 || explicit.norm(slice(row)) > 0.0
    };
    let mut samples: Vec<usize> = strands
        .samples
        .iter()
        .zip(strands.rows().col_iter())
        .filter(in_use)
        .map(|(&i, _)| i)
        .collect();
    // A copy would only split its original's row.
    let mut covered = vec![false; pulls.len()];
    let mut is_first = |sample: usize| {
        component(sample).len() > 1
            || !std::mem::replace(&mut covered[explicit.problem.originals[sample]], true)
    };
    samples.iter().for_each(|&sample| _ = is_first(sample));
    let near = 0.98;
    let wanting = |&i: &usize| pulls[i] > near && samples.binary_search(&i).is_err() && is_first(i);
    let mut added: Vec<usize> = (0..pulls.len()).filter(wanting).collect();
    added.sort_by(|&a, &b| pulls[b].total_cmp(&pulls[a]));
    added.truncate(MIN_GROWTH.max(samples.len()));
    let mut joining: Vec<usize> = added.iter().map(|&sample| components.of[sample]).collect();
    joining.sort_unstable();
    joining.dedup();
    samples.extend(joining.into_iter().flat_map(|group| components.members(group)));
    samples.sort_unstable();
    samples
}

/// Strands for a new working set. A new row starts at zero, with its pull as its multiplier.
fn carry_over(
    explicit: &Explicit,
    old: &Strands,
    samples: Vec<usize>,
    check: &Check,
    run: &Run,
) -> Result<Strands> {
    let graph = edges_among(explicit, &samples)?;
    let position = |row: u32| old.samples.binary_search(&samples[row as usize]).ok();
    let edge_position = |from: u32, to: u32| {
        let ends = (position(from)? as u32, position(to)? as u32);
        let at = old.graph.edges().binary_search_by_key(&ends, |edge| (edge.from, edge.to)).ok()?;
        Some(old.samples.len() + at)
    };
    let rows = (0..samples.len() as u32).map(position);
    let sources: Vec<Option<usize>> =
        rows.chain(graph.edges().iter().map(|e| edge_position(e.from, e.to))).collect();
    let mut values = dense::zeros(explicit.count(), sources.len(), "a solve with unfused edges")?;
    let mut multipliers =
        dense::zeros(explicit.count(), sources.len(), "a solve with unfused edges")?;
    for (strand, source) in
        sources.iter().enumerate().filter_map(|(at, source)| Some((at, (*source)?)))
    {
        values.col_mut(strand).copy_from(old.values.col(source));
        multipliers.col_mut(strand).copy_from(old.multipliers.col(source));
    }
    let new: Vec<usize> = (0..samples.len()).filter(|&row| sources[row].is_none()).collect();
    let atoms = dense::columns(
        explicit.vectors.as_ref(),
        &new.iter().map(|&row| samples[row]).collect::<Vec<_>>(),
    );
    let pulls = dense::product(check.residual.transpose(), atoms.as_ref(), run)?;
    new.iter()
        .zip(pulls.col_iter())
        .for_each(|(&row, pull)| multipliers.col_mut(row).copy_from(pull));
    Ok(Strands { samples, graph, values, multipliers })
}
