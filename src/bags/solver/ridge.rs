//! Newton's method for the l2 penalty, in one unknown β a bag and class.
//!
//! A step d solves (2I + WG) d = θ − 2β, where W is the loss's Hessian. That operator is symmetric
//! in the inner product xᵀGy, so conjugate gradients apply, at one product with G an iteration.

use faer::Mat;

use super::fit::Fit;
use super::newton::{Method, Step};
use super::problem::{Point, Problem, add_multiple, inner};
use crate::run::{Result, Run};

pub(super) struct Ridge;

impl Method for Ridge {
    fn step(
        &mut self,
        problem: &mut Problem,
        point: &Point,
        fit: &Fit,
        pull: &Mat<f64>,
        gap: f64,
        run: &Run,
    ) -> Result<Step> {
        // The gap is the residual's squared length, so this converges faster than linearly.
        let change = newton_step(problem, point, fit, pull, 0.01 * gap.sqrt(), run)?;
        Ok(Step { slope: -inner(pull, &change.weights), change })
    }
}

/// Iterates until the residual's squared length has fallen to `reduction` of what it was.
fn newton_step(
    problem: &Problem,
    point: &Point,
    fit: &Fit,
    pull: &Mat<f64>,
    reduction: f64,
    run: &Run,
) -> Result<Point> {
    let mut step = problem.origin()?;
    let mut residual = fit.residuals.clone();
    add_multiple(&mut residual, -2.0, &point.weights);
    let (mut direction, mut direction_image) = (residual.clone(), pull.clone());
    let mut length = inner(&residual, pull);
    let goal = reduction * length;
    for _ in 0..50 + 4 * residual.nrows() * residual.ncols() {
        run.check()?;
        let mut response = fit.curve(direction_image.as_ref());
        add_multiple(&mut response, 2.0, &direction);
        let curvature = inner(&direction_image, &response);
        if !(length > goal && curvature > 0.0) {
            break;
        }
        add_multiple(&mut step.weights, length / curvature, &direction);
        add_multiple(&mut residual, -length / curvature, &response);
        let mut image = problem.correlate(residual.as_ref(), run)?;
        let (mut next, shorter) = (residual.clone(), inner(&residual, &image));
        add_multiple(&mut next, shorter / length, &direction);
        add_multiple(&mut image, shorter / length, &direction_image);
        (direction, direction_image, length) = (next, image, shorter);
    }
    step.scores = problem.correlate(step.weights.as_ref(), run)?;
    step.smoothed = step.scores.clone();
    Ok(step)
}
