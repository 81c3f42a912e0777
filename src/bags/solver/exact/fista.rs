//! The paper's method: accelerated proximal gradient steps on α.

use faer::{Mat, MatRef};

use super::newton::Stop;
use super::problem::{Point, Problem};
use crate::bags::solver::fit::Fit;
use crate::prox::fista::{self, Composite, Step};
use crate::run::{Report, Result, Run};

pub(super) fn minimize(
    problem: &mut Problem,
    point: &mut Point,
    stop: Stop,
    run: &Run,
) -> Result<Report> {
    let mut flat: Vec<f64> =
        point.weights.col_iter().flat_map(|column| column.iter().copied()).collect();
    // Backtracking shortens a step fast and lengthens it slowly, so this errs on the long side.
    let size = problem.matrix().norm_max();
    let step = Step::Backtracking(
        (100.0 / (size * size / problem.loss.lambda + problem.ridge * size)).min(1e100),
    );
    fista::minimize(
        &mut Flat { problem, latest: point },
        &mut flat,
        step,
        stop.tol,
        stop.max_iter,
        run,
    )
}

/// The problem on α as one vector, column after column.
struct Flat<'a, 'b> {
    problem: &'b mut Problem<'a>,
    latest: &'b mut Point,
}

impl Flat<'_, '_> {
    fn move_to(&mut self, flat: &[f64], run: &Run) -> Result<Fit> {
        let (rows, columns) = self.latest.weights.shape();
        let weights = MatRef::from_column_major_slice(flat, rows, columns);
        if weights != self.latest.weights.as_ref() {
            *self.latest = self.problem.point(weights.to_owned(), &self.latest.intercepts, run)?;
        }
        Ok(self.problem.fit(self.latest))
    }
}

impl Composite for Flat<'_, '_> {
    fn smooth(&mut self, flat: &[f64], gradient: Option<&mut [f64]>, run: &Run) -> Result<f64> {
        let fit = self.move_to(flat, run)?;
        if let Some(gradient) = gradient {
            let dual_scores: Mat<f64> = self.problem.dual_scores(self.latest, &fit, run)?;
            for (column, out) in gradient.chunks_mut(dual_scores.nrows()).enumerate() {
                out.iter_mut()
                    .zip(dual_scores.col_as_slice(column))
                    .for_each(|(out, dual_scores)| *out = -dual_scores);
            }
        }
        Ok(fit.value + self.problem.ridge_value(self.latest))
    }

    fn prox(&mut self, flat: &mut [f64], step: f64, _: &Run) -> Result<()> {
        let height = self.latest.weights.nrows();
        for (column, rows) in self.problem.blocks() {
            self.problem.sparsity.shrink(&mut flat[column * height..][rows], step);
        }
        Ok(())
    }

    fn certificate(&mut self, flat: &[f64], run: &Run) -> Result<(f64, f64)> {
        let fit = self.move_to(flat, run)?;
        Ok(self.problem.bounds(
            self.latest,
            &fit,
            &self.problem.dual_scores(self.latest, &fit, run)?,
        ))
    }
}
