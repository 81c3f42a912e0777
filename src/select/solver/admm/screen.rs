//! The dual scores of the rows outside the working set. Measuring one takes a pass over the
//! samples, so most are only bounded: any locality flows f within the capacities give
//! ‖Rᵀa − f‖ ≥ λ1 · score.
//!
//! - In a small component, flows along its tree move the residuals towards their mean. By
//!   Cauchy-Schwarz, how far the capacities allow depends only on the atom's norm. That turns R into
//!   R', and the bound into the quadratic form aᵀ(R'R'ᵀ)a.
//! - In a large one, an atom borrows the flows of one that was measured. That adds a term linear
//!   in a, and is tight to second order in the distance between the two. So on a smooth sequence
//!   the number measured does not grow with the number of samples.

use faer::{Mat, MatRef};

use super::variables::Variables;
use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::{self, column_dots, product, slice, slice_mut};
use crate::run::{Result, Run};
use crate::select::solver::components::Components;
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::tasks::{MIN_COLUMNS, map_blocks};
use crate::select::solver::tree_flows::TreeFlows;

/// A component of more nodes is large.
const SMALL_COMPONENT: usize = 8;
/// Atoms measured between two updates of the bounds.
const BATCH: usize = 64;
/// A bound will do if it passes 1 by no more than this multiple of what the highest score does.
const LOOSENESS: f64 = 1.5;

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
    scores.record(
        &flows.samples,
        dense.scores(flows.atoms.as_ref(), residual, outflows.as_ref(), run)?,
    );

    let no_outflows = outflows.subcols(0, 0);
    // The quadratic form costs as much as measuring this many rows.
    if open.len() > residual.nrows() + MIN_COLUMNS {
        let bounds = Bounds::new(dense, &open, residual, run)?;
        open.iter().for_each(|&i| scores.bounds[i] = bounds.score(bounds.squares[i]));
        let mut worst = scores.measured.iter().map(|&i| scores.bounds[i]).fold(1.0, f64::max);
        loop {
            let enough = 1.0 + slack.max(LOOSENESS * (worst - 1.0));
            open.retain(|&i| scores.bounds[i] > enough || scores.bounds[i].is_nan());
            if open.len() <= BATCH || !bounds.in_large.contains(&true) {
                break;
            }
            let batch: Vec<usize> =
                (0..BATCH).map(|at| open[(2 * at + 1) * open.len() / (2 * BATCH)]).collect();
            open.retain(|i| batch.binary_search(i).is_err());
            let correlations = product(residual.transpose(), dense.atoms(&batch).as_ref(), run)?;
            let net = dense.net(correlations.clone(), no_outflows, run)?;
            scores.record(&batch, dense.scores_of(net.as_ref()));
            worst = batch.iter().map(|&i| scores.bounds[i]).fold(worst, f64::max);
            for (&i, bound) in open.iter().zip(bounds.borrowing(correlations - net, &open, run)?) {
                scores.bounds[i] = scores.bounds[i].min(bound);
            }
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

struct Bounds<'a> {
    dense: &'a DenseProblem<'a>,
    /// R', with each column times the root of its weight.
    smoothed: Mat<f64>,
    /// By sample: aᵀ(R'R'ᵀ)a, and whether it lies in a large component, where R' is R.
    squares: Vec<f64>,
    in_large: Vec<bool>,
}

impl<'a> Bounds<'a> {
    /// They hold for these `samples`.
    fn new(
        dense: &'a DenseProblem<'a>,
        samples: &[usize],
        residual: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        let (dim, weights) = (residual.nrows(), dense.problem.weights);
        let components = Components::new(&dense.problem.similarity, run)?;
        let in_order = linalg::columns(residual, &components.nodes);
        let flows = TreeFlows::new(in_order, &components, 0..components.count(), Some(weights));
        let congestions = flows.peak_congestions();
        let mut squares = column_dots(dense.vectors.as_ref(), dense.vectors.as_ref());
        let max_norm = samples.iter().map(|&i| squares[i]).fold(0.0, f64::max).sqrt();
        let (mut smoothed, mut in_large) = (residual.to_owned(), vec![false; dense.count()]);
        for (j, &component) in components.labels.iter().enumerate() {
            let share = (dense.penalties.locality / (max_norm * congestions[component])).min(1.0);
            in_large[j] = share < 1.0 && components.members(component).len() > SMALL_COMPONENT;
            let share = if in_large[j] { 0.0 } else { share };
            let column = smoothed.col_as_slice_mut(j);
            scale(column, (1.0 - share) * weights[j].sqrt());
            add_scaled(column, share * weights[j].sqrt(), flows.means.col_as_slice(component));
        }
        let form = linalg::symmetric_product(smoothed.as_ref(), smoothed.transpose(), run)?;
        let forms = map_blocks(samples.len(), dim, dim, run, |block| {
            let atoms = dense.atoms(&samples[block]);
            Ok(column_dots(atoms.as_ref(), product(form.as_ref(), atoms.as_ref(), run)?.as_ref()))
        })?;
        // The terms of a bound cancel, so it allows for their rounding.
        let rounding = 16.0 * f64::EPSILON * (dense.count() as f64).sqrt() * form.norm_l2();
        samples.iter().zip(forms).for_each(|(&i, form)| squares[i] = form + rounding * squares[i]);
        Ok(Self { dense, smoothed, squares, in_large })
    }

    fn score(&self, square: f64) -> f64 {
        square.abs().sqrt() / self.dense.penalties.sparsity
    }

    /// Each sample's least bound from one of these flows f, scaled by the best t from −1 to 1:
    /// ‖R'ᵀa − t f‖² = aᵀ(R'R'ᵀ)a − 2t aᵀR'f + t² ‖f‖².
    fn borrowing(&self, mut flows: Mat<f64>, samples: &[usize], run: &Run) -> Result<Vec<f64>> {
        let weights = self.dense.problem.weights.iter().zip(&self.in_large);
        let roots: Vec<f64> = weights.map(|(weight, &is)| weight.sqrt() * f64::from(is)).collect();
        for flow in flows.col_iter_mut().map(slice_mut) {
            flow.iter_mut().zip(&roots).for_each(|(entry, root)| *entry *= root);
        }
        let squares = column_dots(flows.as_ref(), flows.as_ref());
        let mapped = product(self.smoothed.as_ref(), flows.as_ref(), run)?;
        map_blocks(samples.len(), mapped.nrows(), BATCH, run, |block| {
            let atoms = self.dense.atoms(&samples[block.clone()]);
            let products = product(mapped.transpose(), atoms.as_ref(), run)?;
            let fall = |(product, square): (&f64, &f64)| match product.abs() {
                product if product >= *square => 2.0 * product - square,
                product => product * product / square,
            };
            let most =
                |products| slice(products).iter().zip(&squares).map(fall).fold(0.0, f64::max);
            let falls = samples[block].iter().zip(products.col_iter().map(most));
            Ok(falls.map(|(&i, fall)| self.score(self.squares[i] - fall)).collect())
        })
    }
}
