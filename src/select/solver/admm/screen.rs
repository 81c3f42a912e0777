//! The dual scores of the rows outside the working set.
//!
//! Measuring one takes a pass over the samples, so most only get one of the [`Bounds`]. Evenly
//! spaced batches of those whose bound is too high are measured, and lend their flows to the rest.

use faer::MatRef;

use super::bounds::Bounds;
use super::variables::Variables;
use crate::linalg::product;
use crate::run::{Result, Run};
use crate::select::solver::components::Components;
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::tasks::MIN_COLUMNS;

const BATCH: usize = 32;
/// Batches lend their flows until they have this many rows for each one inside, and this many more.
const MAX_LENDERS: (usize, usize) = (4, 512);
/// A bound will do if it passes 1 by no more than this multiple of what the highest score does.
const LOOSENESS: f64 = 1.1;

pub(super) struct Scores {
    /// By sample: its dual score or a bound on it, and 0 if it is no candidate.
    pub bounds: Vec<f64>,
    /// The samples outside the working set that were measured.
    pub measured: Vec<usize>,
}

/// The scores at `residual`, given those `inside` the working set. No bound passes 1 by more than
/// `slack`, or by much more than some score does. `components` are those of the diversity graph.
pub(super) fn scores(
    dense: &DenseProblem,
    (inside, known): (&[usize], &[f64]),
    residual: MatRef<f64>,
    components: &Components,
    slack: f64,
    run: &Run,
) -> Result<Scores> {
    let is_outside = |i: &usize| dense.problem.candidates[*i] && inside.binary_search(i).is_err();
    let (mut open, linked): (Vec<usize>, Vec<usize>) =
        (0..dense.count()).filter(is_outside).partition(|&i| components.is_isolated(i));
    let mut scores = Scores { bounds: vec![0.0; dense.count()], measured: Vec::new() };
    inside.iter().zip(known).for_each(|(&sample, &score)| scores.bounds[sample] = score);
    let flows = Variables::at_zero(dense, linked, residual, run)?;
    let outflows = flows.outflows();
    let measured = dense.scores(flows.atoms.as_ref(), residual, outflows.as_ref(), run)?;
    scores.record(&flows.samples, measured);

    let no_outflows = outflows.subcols(0, 0);
    // The quadratic form costs as much as measuring this many rows.
    if open.len() > residual.nrows() + MIN_COLUMNS {
        let mut bounds = Bounds::new(dense, &open, residual, run)?;
        let mut worst = scores.bounds.iter().copied().fold(1.0, f64::max);
        for lenders in (0..).step_by(BATCH) {
            let enough = 1.0 + slack.max(LOOSENESS * (worst - 1.0));
            for part in open.chunks(MIN_COLUMNS) {
                run.check()?;
                part.iter().for_each(|&i| scores.bounds[i] = bounds.score(i));
            }
            open.retain(|&i| scores.bounds[i] > enough || scores.bounds[i].is_nan());
            let has_room = lenders < MAX_LENDERS.0 * inside.len() + MAX_LENDERS.1;
            if open.len() <= BATCH || !(has_room && bounds.can_borrow()) {
                break;
            }
            let spaced = |at: usize| open[(2 * at + 1) * open.len() / (2 * BATCH)];
            let batch: Vec<usize> = (0..BATCH).map(spaced).collect();
            open.retain(|i| batch.binary_search(i).is_err());
            let correlations = product(residual.transpose(), dense.atoms(&batch).as_ref(), run)?;
            let net = dense.net(correlations.clone(), no_outflows, run)?;
            scores.record(&batch, dense.scores_of(net.as_ref()));
            worst = batch.iter().map(|&i| scores.bounds[i]).fold(worst, f64::max);
            bounds.lend(correlations - net, &open, run)?;
        }
    }
    scores.record(&open, dense.scores(dense.atoms(&open).as_ref(), residual, no_outflows, run)?);
    Ok(scores)
}

impl Scores {
    fn record(&mut self, samples: &[usize], scores: Vec<f64>) {
        samples.iter().zip(scores).for_each(|(&sample, score)| self.bounds[sample] = score);
        self.measured.extend(samples);
    }
}
