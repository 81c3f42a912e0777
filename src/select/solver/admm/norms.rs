//! The best norms for rows whose directions are held fixed, which is a quadratic programme.
//!
//! ADMM is slow to move weight between nearly equal atoms, and leaves some on all of them. This
//! moves it at once, and gives most of them none.

use faer::{Mat, MatRef};

use super::variables::Variables;
use crate::linalg::simd::{dot, scale};
use crate::linalg::{self, column_dots, convert, product, qp, slice, slice_mut, symmetric_product};
use crate::prox::tv::total_variation;
use crate::run::{Result, Run};
use crate::select::solver::dense::DenseProblem;

/// A row is small below this share of the mean norm.
const SMALL_ROW: f64 = 0.3;

/// The norms for rows along these unit `directions`, where the objective has this `gradient` at
/// these `norms`. They are exact enough for a gap of `goal`.
pub(super) fn best_norms(
    dense: &DenseProblem,
    atoms: MatRef<f64>,
    directions: MatRef<f64>,
    gradient: &[f64],
    norms: &[f64],
    goal: f64,
    run: &Run,
) -> Result<Vec<f64>> {
    let gram = |matrix: Mat<f32>| symmetric_product(matrix.transpose(), matrix.as_ref(), run);
    let mut hessian = gram(convert(atoms))?;
    linalg::multiply_entries(hessian.as_mut(), gram(dense.weighted(directions))?.as_ref());
    qp::minimize(hessian.as_ref(), gradient, norms, 0.3 * goal * dense.penalties.sparsity, run)
}

/// Gives these `rows`, which have no diversity edge, their best norms, and updates their `residual`.
/// False if rounding prevents that, and nothing changed.
///
/// A zero row takes the direction of its multiplier. It gets no share unless its dual score passes
/// 1 by the `margin`, and a small row keeps its share only on nearly the same terms.
pub(super) fn rescale(
    dense: &DenseProblem,
    variables: &mut Variables,
    rows: &[usize],
    residual: &mut Mat<f64>,
    margin: f64,
    goal: f64,
    run: &Run,
) -> Result<bool> {
    let mut directions = linalg::columns(variables.rows(), rows);
    let norms = dense.norms(directions.as_ref());
    let zero: Vec<usize> = (0..rows.len()).filter(|&at| norms[at] == 0.0).collect();
    let zero_rows: Vec<usize> = zero.iter().map(|&at| rows[at]).collect();
    let multipliers = linalg::columns(variables.multipliers.as_ref(), &zero_rows);
    let net = dense.net(multipliers, Mat::new().as_ref(), run)?;
    zero.iter().zip(net.col_iter()).for_each(|(&at, net)| directions.col_mut(at).copy_from(net));
    for direction in directions.col_iter_mut().map(slice_mut) {
        scale(direction, 1.0 / dense.norm(direction).max(f64::MIN_POSITIVE));
    }

    let (problem, penalties) = (dense.problem, dense.penalties);
    let (mut atoms, mut weighted) =
        (linalg::columns(variables.atoms.as_ref(), rows), residual.clone());
    weighted
        .col_iter_mut()
        .zip(problem.weights)
        .for_each(|(column, &w)| scale(slice_mut(column), w));
    let fits =
        column_dots(atoms.as_ref(), product(weighted.as_ref(), directions.as_ref(), run)?.as_ref());
    let small = SMALL_ROW * norms.iter().sum::<f64>() / (rows.len() - zero.len()).max(1) as f64;
    let slope = |(direction, norm): (&[f64], &f64)| {
        let surcharge = margin / (1.0 + norm / small.max(f64::MIN_POSITIVE));
        let variation = total_variation(&problem.similarity, |j| direction[j]);
        penalties.sparsity * (1.0 + surcharge) + penalties.locality * variation
    };
    let slopes = directions.col_iter().map(slice).zip(&norms).map(slope);
    let gradient: Vec<f64> = slopes.zip(fits).map(|(slope, fit)| slope - fit).collect();
    let best =
        best_norms(dense, atoms.as_ref(), directions.as_ref(), &gradient, &norms, goal, run)?;

    let steps: Vec<f64> = best.iter().zip(&norms).map(|(new, old)| new - old).collect();
    atoms.col_iter_mut().zip(&steps).for_each(|(atom, &step)| scale(slice_mut(atom), step));
    let fitted = product(atoms.as_ref(), directions.transpose(), run)?;
    let descends = 0.5 * dense.dual_point(fitted.as_ref()).squared_norm <= -dot(&gradient, &steps);
    if descends {
        *residual -= fitted;
        for ((&row, norm), direction) in rows.iter().zip(best).zip(directions.col_iter()) {
            let entries = variables.values.col_as_slice_mut(row).iter_mut().zip(slice(direction));
            entries.for_each(|(entry, direction)| *entry = norm * direction);
        }
    }
    Ok(descends)
}
