//! The model ΦᵀMΦ of the Hessian of the loss and the ridge, on a working set and the intercepts.
//!
//! Φ has one exact row for each of the loss's heaviest contrasts, and there M is the identity. The
//! other contrasts and K are seen through the landmarks: for each column, Φ has a row for each
//! landmark and one for the intercept, and M is dense among all of those.

use faer::{Accum, Mat};

use super::landmarks::Landmarks;
use super::working_set::Variable;
use crate::bags::solver::exact::problem::Problem;
use crate::bags::solver::fit::{Contrast, Fit};
use crate::linalg::simd::dot;
use crate::linalg::{invert_factored, mirror_lower, multiply_tile, zeros};
use crate::run::{Result, Run, memory};

/// Factoring costs the cube of the number of exact rows. Up to the first count, it costs nothing.
const EXACT_ROWS: [usize; 2] = [128, 400];
/// The lightest contrasts, which together have this share of the weight, get no exact row.
const LIGHT_SHARE: f64 = 0.01;
/// Keeps M invertible. It is a share of M's diagonal.
const RIDGE: f64 = 1e-9;
/// An intercept's δ, as a share of its curvature.
const INTERCEPT_DAMPING: f64 = 1e-7;

pub(super) struct Model<'a> {
    pub parts: Vec<Part<'a>>,
    exact_rows: usize,
    /// M among the landmarks' rows, and its inverse.
    coupling: Mat<f64>,
    inverse_coupling: Mat<f64>,
}

/// The columns of Φ for one column of α.
pub(super) struct Part<'a> {
    pub variables: &'a [Variable],
    /// The rows of Φ that are not zero here, rising.
    pub rows: Vec<usize>,
    /// Those rows × the variables, and then the intercept, in units that make its δ equal 1.
    pub features: Mat<f64>,
}

impl<'a> Model<'a> {
    pub fn new(
        problem: &Problem,
        fit: &Fit,
        variables: &'a [Variable],
        landmarks: &Landmarks,
        run: &Run,
    ) -> Result<Self> {
        let (columns, width) = (problem.loss.columns(), landmarks.of_bags.ncols() + 1);
        memory::ensure::<f64>(
            &[2, problem.matrix().nrows() + 2 * width * width, columns, columns],
            "the Newton step",
        )?;
        let mut contrasts = fit.contrasts();
        contrasts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (exact, light) = contrasts.split_at(exact_count(&contrasts));
        let mut coupling = coupling(problem, light, landmarks, run)?;
        let total = contrasts.iter().map(|contrast| contrast.weight).sum::<f64>() + 1e-200;
        let typical = 1e-100 + landmarks.of_bags[(0, 0)].powi(2);
        for row in 0..coupling.nrows() {
            let is_intercept = (row + 1) % width == 0;
            let least = 1e-3 * total * if is_intercept { 1.0 } else { typical };
            coupling[(row, row)] += RIDGE * coupling[(row, row)].max(least)
                + if is_intercept { 0.0 } else { 2.0 * problem.ridge };
        }
        let inverse_coupling = invert_factored(super::factor(|| Ok(coupling.clone()), run)?, run)?;
        let intercept_unit =
            if fit.has_intercept() { (INTERCEPT_DAMPING * total).powf(-0.5) } else { 0.0 };
        let parts = run.map(0..columns, |column| {
            let start = |column| variables.partition_point(|variable| variable.column < column);
            let variables = &variables[start(column)..start(column + 1)];
            let entry = |(row, contrast): (usize, &Contrast)| {
                let (_, share) = contrast.shares.iter().find(|(own, _)| *own == column)?;
                Some((row, (contrast.bag, share * contrast.weight.sqrt())))
            };
            let (mut rows, entries): (Vec<usize>, Vec<(usize, f64)>) =
                exact.iter().enumerate().filter_map(entry).unzip();
            rows.extend((0..width).map(|row| exact.len() + column * width + row));
            let mut features = zeros(rows.len(), variables.len() + 1, "the Newton step")?;
            for (slot, variable) in variables.iter().enumerate() {
                let pooled = problem.matrix().col_as_slice(variable.instance);
                let (own, shared) = features.col_as_slice_mut(slot).split_at_mut(entries.len());
                own.iter_mut()
                    .zip(&entries)
                    .for_each(|(out, &(bag, factor))| *out = factor * pooled[bag]);
                shared[..width - 1]
                    .copy_from_slice(landmarks.of_instances.col_as_slice(variable.instance));
            }
            let intercept = features.col_as_slice_mut(variables.len());
            intercept
                .iter_mut()
                .zip(&entries)
                .for_each(|(out, (_, factor))| *out = factor * intercept_unit);
            intercept[rows.len() - 1] = intercept_unit;
            Ok(Part { variables, rows, features })
        })?;
        Ok(Self { parts, exact_rows: exact.len(), coupling, inverse_coupling })
    }

    /// The number of rows of Φ.
    pub fn size(&self) -> usize {
        self.exact_rows + self.coupling.nrows()
    }

    /// wᵀMw.
    pub fn energy(&self, values: &[f64]) -> f64 {
        dot(values, &self.apply(&self.coupling, values))
    }

    /// M⁻¹ · values.
    pub fn comply(&self, values: &[f64]) -> Vec<f64> {
        self.apply(&self.inverse_coupling, values)
    }

    /// M⁻¹.
    pub fn inverse_coupling(&self) -> Mat<f64> {
        let mut matrix = Mat::identity(self.size(), self.size());
        matrix.get_mut(self.exact_rows.., self.exact_rows..).copy_from(&self.inverse_coupling);
        matrix
    }

    fn apply(&self, matrix: &Mat<f64>, values: &[f64]) -> Vec<f64> {
        let (exact, shared) = values.split_at(self.exact_rows);
        exact
            .iter()
            .copied()
            .chain((0..shared.len()).map(|row| dot(matrix.col_as_slice(row), shared)))
            .collect()
    }
}

/// How many of the contrasts, heaviest first, get an exact row.
fn exact_count(contrasts: &[Contrast]) -> usize {
    let mut allowed = LIGHT_SHARE * contrasts.iter().map(|contrast| contrast.weight).sum::<f64>();
    let light = contrasts.iter().rev().take_while(|contrast| {
        allowed -= contrast.weight;
        allowed >= 0.0
    });
    let [least, most] = EXACT_ROWS;
    (contrasts.len() - light.count()).clamp(least, most).min(contrasts.len())
}

/// The light contrasts' Hessian in each column's landmarks and intercept.
fn coupling(
    problem: &Problem,
    light: &[Contrast],
    landmarks: &Landmarks,
    run: &Run,
) -> Result<Mat<f64>> {
    let (columns, (bags, rank)) = (problem.loss.columns(), landmarks.of_bags.shape());
    let mut curvatures = Mat::<f64>::zeros(bags, columns * columns);
    for contrast in light {
        run.check()?;
        for &(first, a) in &contrast.shares {
            for &(second, b) in contrast.shares.iter().filter(|(second, _)| *second <= first) {
                curvatures[(contrast.bag, first * columns + second)] += contrast.weight * a * b;
            }
        }
    }
    let basis =
        Mat::from_fn(
            bags,
            rank + 1,
            |bag, j| if j < rank { landmarks.of_bags[(bag, j)] } else { 1.0 },
        );
    let strips = run.map(0..columns, |first| {
        let mut strip = Mat::zeros(rank + 1, columns * (rank + 1));
        for second in 0..=first {
            let scaled = curvatures.col(first * columns + second).as_diagonal() * &basis;
            let block = strip.subcols_mut(second * (rank + 1), rank + 1);
            multiply_tile(block, Accum::Replace, basis.transpose(), scaled.as_ref(), 1.0);
        }
        Ok(strip)
    })?;
    let size = columns * (rank + 1);
    let mut coupling = Mat::from_fn(size, size, |i, j| strips[i / (rank + 1)][(i % (rank + 1), j)]);
    mirror_lower(coupling.as_mut());
    Ok(coupling)
}
