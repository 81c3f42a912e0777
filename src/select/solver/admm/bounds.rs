//! Upper bounds on dual scores. Any locality flows f within the capacities give ‖Rᵀa − f‖ ≥ λ1 · score.
//!
//! - In a small component, flows along its tree move the residuals towards their mean. By
//!   Cauchy-Schwarz, how far the capacities allow depends only on the atom's norm. That turns R into
//!   R', and the squared bound into the quadratic form aᵀ(R'R'ᵀ)a.
//! - In a large one, an atom borrows a mixture of the flows of two atoms that were measured. That
//!   is tight to third order in their spacing, so on a smooth sequence the number that must be
//!   measured does not grow with the number of samples.

use std::collections::HashMap;

use faer::{Mat, MatRef};

use super::variables::PURPOSE;
use crate::linalg::simd::{add_scaled, squared_distance};
use crate::linalg::{self, column_dots, product, slice, slice_mut};
use crate::run::{Result, Run, memory};
use crate::select::solver::components::Components;
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::tasks::map_blocks;

/// A component of more nodes is large.
const SMALL_COMPONENT: usize = 8;

/// Vectors along the samples are held times the root of each weight.
pub(super) struct Bounds<'a> {
    dense: &'a DenseProblem<'a>,
    /// R'.
    smoothed: Mat<f64>,
    /// By sample: aᵀ(R'R'ᵀ)a, and whether it lies in a large component, where R' is R.
    forms: Vec<f64>,
    in_large: Vec<bool>,
    /// The flows to borrow, of which the first is zero; and squared distances between some.
    flows: Vec<Vec<f64>>,
    distances: HashMap<[usize; 2], f64>,
    /// By sample: the two least squared bounds from a single flow, each with that flow.
    best: Vec<[(f64, usize); 2]>,
}

impl<'a> Bounds<'a> {
    /// They hold for these `samples`.
    pub fn new(
        dense: &'a DenseProblem<'a>,
        samples: &[usize],
        residual: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        let (dim, weights) = (residual.nrows(), dense.problem.weights);
        let components = Components::new(&dense.problem.similarity, run)?;
        let mut forms = column_dots(dense.vectors.as_ref(), dense.vectors.as_ref());
        let max_norm = samples.iter().map(|&i| forms[i]).fold(0.0, f64::max).sqrt();
        let mut smoothed = linalg::zeros(dim, dense.count(), PURPOSE)?;
        let mut in_large = vec![false; dense.count()];
        for component in 0..components.count() {
            run.check()?;
            let members = components.members(component);
            let flows =
                components.flows(component, linalg::columns(residual, members), Some(weights));
            let share =
                (dense.penalties.locality / (max_norm * flows.peak_congestions()[0])).min(1.0);
            let is_large = share < 1.0 && members.len() > SMALL_COMPONENT;
            let share = if is_large { 0.0 } else { share };
            for &j in members {
                let (column, root) = (smoothed.col_as_slice_mut(j), weights[j].sqrt());
                add_scaled(column, (1.0 - share) * root, slice(residual.col(j)));
                add_scaled(column, share * root, flows.means.col_as_slice(0));
                in_large[j] = is_large;
            }
        }
        let mut form = linalg::symmetric_product(smoothed.as_ref(), smoothed.transpose(), run)?;
        // The terms of a bound cancel, so it allows for their rounding.
        let rounding = 16.0 * f64::EPSILON * (dense.count() as f64).sqrt() * form.norm_l2();
        // With its diagonal halved, the lower triangle gives half the form.
        (0..dim).for_each(|i| form[(i, i)] *= 0.5);
        let halves = map_blocks(samples.len(), dim, dim / 2, run, |block| {
            let atoms = dense.atoms(&samples[block]);
            let mapped = linalg::lower_product(form.as_ref(), atoms.as_ref());
            Ok(column_dots(atoms.as_ref(), mapped.as_ref()))
        })?;
        samples
            .iter()
            .zip(halves)
            .for_each(|(&i, half)| forms[i] = 2.0 * half + rounding * forms[i]);
        let (flows, best) =
            (vec![vec![0.0; dense.count()]], forms.iter().map(|&form| [(form, 0); 2]).collect());
        Ok(Self { dense, smoothed, forms, in_large, flows, distances: HashMap::new(), best })
    }

    /// Whether borrowing flows could lower a bound.
    pub fn can_borrow(&self) -> bool {
        self.in_large.contains(&true)
    }

    /// Offers more flows to these `samples`: ‖R'ᵀa − f‖² = aᵀ(R'R'ᵀ)a − 2 aᵀR'f + ‖f‖².
    pub fn lend(&mut self, mut flows: Mat<f64>, samples: &[usize], run: &Run) -> Result<()> {
        memory::ensure::<f64>(&[flows.nrows(), flows.ncols()], PURPOSE)?;
        let weights = self.dense.problem.weights.iter().zip(&self.in_large);
        let roots: Vec<f64> = weights.map(|(weight, &is)| weight.sqrt() * f64::from(is)).collect();
        for flow in flows.col_iter_mut().map(slice_mut) {
            flow.iter_mut().zip(&roots).for_each(|(entry, root)| *entry *= root);
        }
        let (first, squares) = (self.flows.len(), column_dots(flows.as_ref(), flows.as_ref()));
        let mapped = product(self.smoothed.as_ref(), flows.as_ref(), run)?;
        let best = map_blocks(samples.len(), mapped.nrows(), mapped.ncols(), run, |block| {
            let atoms = self.dense.atoms(&samples[block.clone()]);
            let products = product(mapped.transpose(), atoms.as_ref(), run)?;
            let two_least = |(&i, products): (&usize, &[f64])| {
                let mut best = self.best[i];
                for (flow, (product, square)) in (first..).zip(products.iter().zip(&squares)) {
                    let offer = (self.forms[i] - 2.0 * product + square, flow);
                    if offer.0 < best[1].0 {
                        best =
                            if offer.0 < best[0].0 { [offer, best[0]] } else { [best[0], offer] };
                    }
                }
                best
            };
            Ok(samples[block].iter().zip(products.col_iter().map(slice)).map(two_least).collect())
        })?;
        samples.iter().zip(best).for_each(|(&i, best)| self.best[i] = best);
        self.flows.extend(flows.col_iter().map(|flow| slice(flow).to_vec()));
        Ok(())
    }

    /// A sample's bound from the best mixture of its two flows. If they alone give U and V, and lie
    /// √D apart, then a share t of the second gives (1 − t) U + t V − t (1 − t) D.
    pub fn score(&mut self, sample: usize) -> f64 {
        let [(least, first), (next, second)] = self.best[sample];
        let apart = *(self.distances.entry([first.min(second), first.max(second)]))
            .or_insert_with(|| squared_distance(&self.flows[first], &self.flows[second]));
        let slope = apart - (next - least);
        let square = if slope > 0.0 { least - slope * slope / (4.0 * apart) } else { least };
        square.abs().sqrt() / self.dense.penalties.sparsity
    }
}
