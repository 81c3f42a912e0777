//! Newton's method for the l2 penalty, in one unknown β a bag and class.
//!
//! A step d solves (2I + WG) d = θ − 2β, where W is the loss's Hessian. That operator is symmetric
//! in the inner product xᵀGy, so conjugate gradients apply, at one product with G an iteration.

use faer::Mat;

use super::loss::Fit;
use super::problem::{Point, Problem, Stop, add_multiple, inner};
use crate::run::{Report, Result, Run};

pub(super) fn minimize(
    problem: &Problem,
    point: &mut Point,
    stop: Stop,
    run: &Run,
) -> Result<Report> {
    let (mut fit, mut iteration) = (problem.fit(point), 0);
    loop {
        let pull = problem.pull(point, &fit, run)?;
        let (primal, dual) = problem.bounds(point, &fit, &pull);
        let (report, is_last) = stop.judge((primal, dual), iteration, run)?;
        if is_last {
            return Ok(report);
        }
        // The gap is the residual's squared length, so this converges faster than linearly.
        let reduction = (0.1 * stop.tol / report.gap).max(0.1 * report.gap).min(0.01);
        let change = newton_step(problem, point, &fit, &pull, reduction, run)?;
        match problem.descend(point, &change, primal, -inner(&pull, &change.weights)) {
            Some(next) => (fit, iteration) = (next, iteration + 1),
            None => return Ok(report),
        }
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
