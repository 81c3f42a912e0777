//! Whether the edges between rows stay fused.
//!
//! They do if flows can equalise the correlations aᵀR of a component's samples. Only the flows along
//! a spanning tree are tried, which nearly always fit if any do.

use faer::Mat;

use super::FusedProblem;
use super::residual::ResidualMap;
use super::unfused::UnfusedComponent;
use super::violations::violating_atoms;
use crate::linalg::simd::add_scaled;
use crate::linalg::{product, slice, slice_mut};
use crate::run::{Result, Run};

/// Whether the components with these atoms as their `means` stay fused, if a unit of edge weight
/// carries `capacity`.
pub(super) fn stay_fused(
    fused: &FusedProblem,
    means: &[usize],
    map: &ResidualMap,
    unfused: &[UnfusedComponent],
    capacity: f64,
    run: &Run,
) -> Result<bool> {
    let residual_of_mean = |component| map.apply(fused.column_flows(component, run)?.means, run);
    let unfused_residuals = run.map(unfused, |own| {
        let (mut residual, mean) = (own.residual(fused, run)?, residual_of_mean(own.component)?);
        residual
            .col_iter_mut()
            .for_each(|column| add_scaled(slice_mut(column), 1.0, slice(mean.col(0))));
        Ok(residual)
    })?;
    // The flow in column j is fᵀTxⱼ, and T is symmetric, so the samples can be screened as atoms are.
    let congestions = run.map(means, |&atom| Ok(fused.atoms.flows(atom, run)?.congestions()))?;
    let mapped = congestions.iter().map(|congestions| map.apply(congestions.clone(), run));
    let samples: Vec<usize> = (0..fused.problem.weights.len()).collect();
    let suspects = violating_atoms(fused, &samples, mapped, capacity, usize::MAX, run)?;
    for (congestions, suspects) in congestions.iter().zip(suspects.unwrap_or_default()) {
        let fits = |residual: &Mat<f64>| -> Result<bool> {
            let flows = product(residual.transpose(), congestions.as_ref(), run)?;
            Ok(flows.col_iter().flat_map(slice).all(|flow| flow.abs() <= capacity))
        };
        // A mean violates no capacity unless one of its members does.
        for component in fused.columns.components.of(suspects) {
            let is_fused = unfused.iter().all(|other| other.component != component);
            if is_fused && !fits(&residual_of_mean(component)?)? {
                return Ok(false);
            }
        }
        for residual in &unfused_residuals {
            if !fits(residual)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
