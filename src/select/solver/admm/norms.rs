//! The best norms for rows whose directions are held fixed, which is a quadratic programme.
//!
//! ADMM is slow to move weight between nearly equal atoms, and leaves some on all of them. This
//! moves it at once, and gives most of them none.

use faer::{Mat, MatRef};

use super::variables::{PURPOSE, Variables};
use crate::linalg::simd::{dot, scale};
use crate::linalg::{self, column_dots, convert, product, qp, slice, slice_mut, symmetric_product};
use crate::prox::tv::total_variation;
use crate::run::{Result, Run};
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::tasks::for_each_vector;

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
    let (directions, norms) = directions(dense, variables, rows, run)?;
    let (problem, penalties) = (dense.problem, dense.penalties);
    let mut atoms = linalg::columns(variables.atoms.as_ref(), rows);
    let mut weighted = residual.clone();
    for (column, &weight) in weighted.col_iter_mut().zip(problem.weights) {
        scale(slice_mut(column), weight);
    }
    let mapped = product(weighted.as_ref(), directions.as_ref(), run)?;
    let fits = column_dots(atoms.as_ref(), mapped.as_ref());
    let in_use = norms.iter().filter(|&&norm| norm > 0.0).count().max(1);
    let small = (SMALL_ROW * norms.iter().sum::<f64>() / in_use as f64).max(f64::MIN_POSITIVE);
    let gradient = run.map(0..rows.len(), |at| {
        let (direction, surcharge) =
            (directions.col_as_slice(at), margin / (1.0 + norms[at] / small));
        let variation = total_variation(&problem.similarity, |j| direction[j]);
        Ok(penalties.sparsity * (1.0 + surcharge) + penalties.locality * variation - fits[at])
    })?;
    let best =
        best_norms(dense, atoms.as_ref(), directions.as_ref(), &gradient, &norms, goal, run)?;

    let steps: Vec<f64> = best.iter().zip(&norms).map(|(new, old)| new - old).collect();
    atoms.col_iter_mut().zip(&steps).for_each(|(atom, &step)| scale(slice_mut(atom), step));
    let fitted = product(atoms.as_ref(), directions.transpose(), run)?;
    let descends = 0.5 * dense.dual_point(fitted.as_ref()).squared_norm <= -dot(&gradient, &steps);
    if descends {
        *residual -= fitted;
        for ((&row, norm), direction) in rows.iter().zip(best).zip(directions.col_iter()) {
            run.check()?;
            let entries = variables.values.col_as_slice_mut(row).iter_mut().zip(slice(direction));
            entries.for_each(|(entry, direction)| *entry = norm * direction);
        }
    }
    Ok(descends)
}

/// The unit direction and the norm of each of these `rows`.
fn directions(
    dense: &DenseProblem,
    variables: &Variables,
    rows: &[usize],
    run: &Run,
) -> Result<(Mat<f64>, Vec<f64>)> {
    let mut directions = linalg::zeros(dense.count(), rows.len(), PURPOSE)?;
    let mut norms = vec![0.0; rows.len()];
    let each = directions.col_iter_mut().map(slice_mut).zip(&mut norms).zip(rows);
    for_each_vector(each, dense.count(), run, |workspace, ((direction, norm), row)| {
        direction.copy_from_slice(variables.values.col_as_slice(**row));
        **norm = dense.norm(direction);
        if **norm == 0.0 {
            direction.copy_from_slice(variables.multipliers.col_as_slice(**row));
            dense.remove_flows(direction, workspace, run)?;
        }
        let length = dense.norm(direction);
        scale(direction, 1.0 / length.max(f64::MIN_POSITIVE));
        Ok(())
    })?;
    Ok((directions, norms))
}
