//! The objective's Hessian in the magnitudes of a face.

use faer::{Accum, Mat};

use super::face::Variable;
use super::problem::Problem;
use crate::bags::solver::fit::Fit;
use crate::bags::solver::sparsity::Sparsity;
use crate::linalg::simd::{dot, vectorized};
use crate::linalg::{multiply_lower, product, zeros};
use crate::run::{Result, Run, memory};

/// The lower triangle, with the intercepts eliminated.
pub(super) fn face_hessian(
    problem: &Problem,
    fit: &Fit,
    face: &[Variable],
    run: &Run,
) -> Result<Mat<f64>> {
    let (size, columns) = (face.len(), problem.loss.columns());
    memory::ensure::<f64>(&[2, size, size + problem.matrix().nrows()], "the Newton step")?;
    if columns == 1 {
        // Centring the features has eliminated the only intercept.
        return own_block(problem, fit, 0, face, run);
    }
    let slots: Vec<Vec<usize>> = (0..columns)
        .map(|column| (0..size).filter(|&slot| face[slot].column == column).collect())
        .collect();
    let (mut hessian, mut coupling) = (Mat::zeros(size, size), Mat::zeros(columns, size));
    let (mut earlier, ones) = (Vec::<Mat<f64>>::new(), vec![1.0; problem.matrix().nrows()]);
    for first in 0..columns {
        let variables: Vec<Variable> = slots[first].iter().map(|&slot| face[slot]).collect();
        let own = features(problem, fit, first, &variables, &ones);
        for second in 0..columns {
            let curvature = fit.curvature(first, second);
            for (place, &slot) in slots[first].iter().enumerate() {
                coupling[(second, slot)] = dot(own.col_as_slice(place), &curvature);
            }
            let block = match earlier.get(second) {
                Some(other) => {
                    product(own.transpose(), scaled_rows(other, &curvature).as_ref(), run)?
                }
                None if second == first => own_block(problem, fit, first, &variables, run)?,
                None => continue,
            };
            for (j, &b) in slots[second].iter().enumerate() {
                let entries = slots[first].iter().zip(block.col_as_slice(j));
                entries
                    .skip(if second == first { j } else { 0 })
                    .for_each(|(&a, &entry)| hessian[(a.max(b), a.min(b))] = entry);
            }
        }
        earlier.push(own);
    }
    if fit.has_intercept() {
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
    Ok(hessian)
}

/// The lower triangle among the variables of one column.
fn own_block(
    problem: &Problem,
    fit: &Fit,
    column: usize,
    variables: &[Variable],
    run: &Run,
) -> Result<Mat<f64>> {
    let mut block = ridge_block(problem, variables, run)?;
    if let Sparsity::Exclusive(mu) = problem.sparsity {
        let mut order: Vec<usize> = (0..variables.len()).collect();
        order.sort_by_key(|&slot| variables[slot].block);
        for mates in order.chunk_by(|&a, &b| variables[a].block == variables[b].block) {
            for (place, &j) in mates.iter().enumerate() {
                mates[place..].iter().for_each(|&i| block[(i, j)] += 2.0 * mu);
            }
        }
    }
    let roots: Vec<f64> = fit.curvature(column, column).into_iter().map(f64::sqrt).collect();
    let features = features(problem, fit, column, variables, &roots);
    multiply_lower(block.as_mut(), Accum::Add, features.transpose(), features.as_ref(), 1.0, run)?;
    Ok(block)
}

/// The lower triangle of the ridge's Hessian: 2ρK among the variables, with their signs.
fn ridge_block(problem: &Problem, variables: &[Variable], run: &Run) -> Result<Mat<f64>> {
    if problem.ridge == 0.0 {
        return zeros(variables.len(), variables.len(), "the Newton step");
    }
    let chosen: Vec<usize> = variables.iter().map(|variable| variable.instance).collect();
    let signs: Vec<f64> = variables.iter().map(|variable| variable.sign).collect();
    let mut block: Mat<f64> = problem.design.kernel_among(&chosen, run)?;
    for (slot, own) in signs.iter().enumerate() {
        let entries = block.col_as_slice_mut(slot).iter_mut().zip(&signs).skip(slot);
        entries.for_each(|(entry, sign)| *entry *= 2.0 * problem.ridge * own * sign);
    }
    Ok(block)
}

/// The variables' signed columns of B, less what an intercept absorbs, times a factor for each bag.
fn features(
    problem: &Problem,
    fit: &Fit,
    column: usize,
    variables: &[Variable],
    factors: &[f64],
) -> Mat<f64> {
    let (pooled, curvature) = (problem.matrix(), fit.curvature(column, column));
    let total = curvature.iter().sum::<f64>() + f64::MIN_POSITIVE;
    let mut features = Mat::zeros(pooled.nrows(), variables.len());
    for (slot, variable) in variables.iter().enumerate() {
        let own = pooled.col_as_slice(variable.instance);
        let mean = if fit.has_intercept() { dot(own, &curvature) / total } else { 0.0 };
        let entries = features.col_as_slice_mut(slot).iter_mut().zip(own).zip(factors);
        let sign = variable.sign;
        vectorized(
            #[inline(always)]
            || entries.for_each(|((out, own), factor)| *out = sign * factor * (own - mean)),
        );
    }
    features
}

pub(super) fn scaled_rows(matrix: &Mat<f64>, factors: &[f64]) -> Mat<f64> {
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
