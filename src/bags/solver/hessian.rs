//! The objective's Hessian in the magnitudes of a face.

use faer::{Accum, Mat};

use super::active_set::Variable;
use super::loss::Fit;
use super::problem::Problem;
use super::sparsity::Sparsity;
use crate::data::dense::{multiply, multiply_lower, zeros};
use crate::data::simd::{dot, vectorized};
use crate::run::{Result, Run, memory};

/// The lower triangle, with the intercepts eliminated.
pub(super) fn face_hessian(
    problem: &mut Problem,
    fit: &Fit,
    face: &[Variable],
    run: &Run,
) -> Result<Mat<f64>> {
    let (size, purpose) = (face.len(), "the Newton step");
    memory::ensure::<f64>(&[3, size, size + problem.matrix().nrows()], purpose)?;
    let mut hessian = zeros(size, size, purpose)?;
    let of_column = |column| (0..size).filter(|&slot| face[slot].column == column).collect();
    let slots: Vec<Vec<usize>> = (0..problem.loss.columns()).map(of_column).collect();
    let features: Vec<Mat<f64>> = slots
        .iter()
        .enumerate()
        .map(|(column, slots)| {
            signed_features(problem, fit, column, slots.iter().map(|&slot| face[slot]))
        })
        .collect();
    let mut coupling = Mat::zeros(slots.len(), size);
    for (first, second) in
        (0..slots.len()).flat_map(|first| (0..slots.len()).map(move |second| (first, second)))
    {
        let curvature = fit.curvature(first, second);
        for (place, &slot) in slots[first].iter().enumerate() {
            coupling[(second, slot)] = dot(features[first].col_as_slice(place), &curvature);
        }
        if second > first {
            continue;
        }
        let (left, right) =
            (features[first].transpose(), scaled_rows(&features[second], &curvature));
        if slots.len() == 1 {
            multiply_lower(hessian.as_mut(), Accum::Replace, left, right.as_ref(), 1.0, run)?;
            continue;
        }
        let mut block = Mat::zeros(left.nrows(), right.ncols());
        multiply(block.as_mut(), Accum::Replace, left, right.as_ref(), 1.0, run)?;
        for (j, &b) in slots[second].iter().enumerate() {
            for (&a, &entry) in slots[first].iter().zip(block.col_as_slice(j)) {
                hessian[(a.max(b), a.min(b))] = entry;
            }
        }
    }
    // With one column, centring the features has already done this.
    if fit.has_intercept() && slots.len() > 1 {
        (0..size).for_each(|slot| fit.whiten_intercepts(coupling.col_as_slice_mut(slot)));
        multiply_lower(
            hessian.as_mut(),
            Accum::Add,
            coupling.transpose(),
            coupling.as_ref(),
            -1.0,
            run,
        )?;
    }
    if let Sparsity::Exclusive(mu) = problem.sparsity {
        for slots in &slots {
            let instances: Vec<usize> = slots.iter().map(|&slot| face[slot].instance).collect();
            let kernel =
                (problem.ridge > 0.0).then(|| problem.gram.among(&instances, run)).transpose()?;
            for (j, &b) in slots.iter().enumerate() {
                let (out, own) = (hessian.col_as_slice_mut(b), face[b]);
                for (i, &a) in slots.iter().enumerate().skip(j) {
                    let smooth = kernel
                        .as_ref()
                        .map_or(0.0, |kernel| kernel[(i, j)] * own.sign * face[a].sign);
                    out[a] += 2.0
                        * (problem.ridge * smooth
                            + if face[a].block == own.block { mu } else { 0.0 });
                }
            }
        }
    }
    Ok(hessian)
}

/// The variables' signed columns of B, less what an intercept absorbs, which keeps their digits.
fn signed_features(
    problem: &Problem,
    fit: &Fit,
    column: usize,
    variables: impl ExactSizeIterator<Item = Variable>,
) -> Mat<f64> {
    let (pooled, curvature) = (problem.matrix(), fit.curvature(column, column));
    let total = curvature.iter().sum::<f64>() + f64::MIN_POSITIVE;
    let mut features = Mat::zeros(pooled.nrows(), variables.len());
    for (slot, variable) in variables.enumerate() {
        let (own, out) = (pooled.col_as_slice(variable.instance), features.col_as_slice_mut(slot));
        let mean = if fit.has_intercept() { dot(own, &curvature) / total } else { 0.0 };
        vectorized(
            #[inline(always)]
            || out.iter_mut().zip(own).for_each(|(out, own)| *out = variable.sign * (own - mean)),
        );
    }
    features
}

fn scaled_rows(matrix: &Mat<f64>, factors: &[f64]) -> Mat<f64> {
    let mut scaled = matrix.clone();
    for column in 0..scaled.ncols() {
        scaled
            .col_as_slice_mut(column)
            .iter_mut()
            .zip(factors)
            .for_each(|(entry, factor)| *entry *= factor);
    }
    scaled
}
