//! The dual scores of the rows outside the working set, most of them bounded without forming aᵀR.
//!
//! Flows along a similarity component's tree can move its residuals towards their mean. By
//! Cauchy-Schwarz, how far the capacities allow depends only on the atom's norm. With R' the result,
//! aᵀ(R'R'ᵀ)a bounds the squared score of every atom up to that norm.

use faer::MatRef;

use super::variables::Variables;
use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::{self, column_dots, product};
use crate::run::{Result, Run};
use crate::select::solver::components::Components;
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::problem::{ENTRY_SCORE, Penalties};
use crate::select::solver::tasks::{MIN_COLUMNS, map_blocks};
use crate::select::solver::tree_flows::TreeFlows;

/// Each pass of the bound serves atoms this many times shorter than the last.
const NORM_RATIO: f64 = 2.5;

/// Each sample's dual score, or below [`ENTRY_SCORE`] a bound on it; 0 if it is `inside` or no
/// candidate. `components` are those of the diversity graph.
pub(super) fn scores(
    dense: &DenseProblem,
    inside: &[usize],
    residual: MatRef<f64>,
    components: &Components,
    run: &Run,
) -> Result<Vec<f64>> {
    let is_outside = |i: &usize| dense.problem.candidates[*i] && inside.binary_search(i).is_err();
    let (mut isolated, linked): (Vec<usize>, Vec<usize>) =
        (0..dense.count()).filter(is_outside).partition(|&i| components.is_isolated(i));
    let mut scores = vec![0.0; dense.count()];
    discard_by_bound(dense, &mut isolated, residual, &mut scores, run)?;

    let rest = [linked.as_slice(), &isolated].concat();
    let outflows = Variables::at_zero(dense, linked, residual, run)?.outflows();
    let measured = dense.scores(dense.atoms(&rest).as_ref(), residual, outflows.as_ref(), run)?;
    rest.iter().zip(measured).for_each(|(&sample, score)| scores[sample] = score);
    Ok(scores)
}

/// Removes the `samples` whose score has a bound below [`ENTRY_SCORE`], and records that bound.
fn discard_by_bound(
    dense: &DenseProblem,
    samples: &mut Vec<usize>,
    residual: MatRef<f64>,
    scores: &mut [f64],
    run: &Run,
) -> Result<()> {
    // A pass costs as much as measuring this many rows.
    let (dim, weights) = (residual.nrows(), dense.problem.weights);
    let break_even = 2 * dim + MIN_COLUMNS;
    if samples.len() < break_even {
        return Ok(());
    }
    let Penalties { sparsity, locality, .. } = dense.penalties;
    let components = Components::new(&dense.problem.similarity, run)?;
    let in_order = linalg::columns(residual, &components.nodes);
    let flows = TreeFlows::new(in_order, &components, 0..components.count(), Some(weights));
    let congestions = flows.peak_congestions();
    let squares = column_dots(dense.vectors.as_ref(), dense.vectors.as_ref());
    let mut max_norm = samples.iter().map(|&i| squares[i].sqrt()).fold(0.0, f64::max);
    loop {
        let served: Vec<usize> =
            samples.iter().copied().filter(|&i| squares[i].sqrt() <= max_norm).collect();
        if served.len() < break_even {
            return Ok(());
        }
        let mut smoothed = residual.to_owned();
        for (j, &component) in components.labels.iter().enumerate() {
            let share = (locality / (max_norm * congestions[component])).min(1.0);
            let (column, mean) =
                (smoothed.col_as_slice_mut(j), flows.means.col_as_slice(component));
            scale(column, (1.0 - share) * weights[j].sqrt());
            add_scaled(column, share * weights[j].sqrt(), mean);
        }
        let form = linalg::symmetric_product(smoothed.as_ref(), smoothed.transpose(), run)?;
        let bounds = map_blocks(served.len(), dim, dim, run, |block| {
            let atoms = dense.atoms(&served[block]);
            Ok(column_dots(atoms.as_ref(), product(form.as_ref(), atoms.as_ref(), run)?.as_ref()))
        })?;
        for (&sample, square) in served.iter().zip(bounds) {
            scores[sample] = square.max(f64::MIN_POSITIVE).sqrt() / sparsity;
        }
        samples.retain(|&sample| scores[sample] >= ENTRY_SCORE);
        if congestions.iter().all(|congestion| max_norm * congestion <= locality) {
            return Ok(());
        }
        max_norm /= NORM_RATIO;
    }
}
