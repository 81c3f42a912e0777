//! Accelerated proximal gradient (FISTA) for f(x) + g(x), with f smooth and both convex.
//!
//! The momentum restarts whenever it points uphill (O'Donoghue and Candès). The loop stops when the
//! problem's own certificate gives a relative duality gap of `tol`.

use crate::linalg::simd::{dot, squared_distance};
use crate::run::{Report, Result, Run, memory};

/// A certificate costs about as much as a step.
const STEPS_PER_CERTIFICATE: usize = 10;
/// Lets a backtracked step recover where the function flattens.
const STEP_GROWTH: f64 = 1.05;
/// Without this share of slack, rounding would shrink the step for ever near the optimum.
const ROUNDING_SLACK: f64 = 1e-13;

/// A problem f(x) + g(x) on a flat vector, with a non-negative objective.
pub trait Composite {
    /// Returns f(point), which only backtracking reads, and writes ∇f(point) if asked to.
    fn smooth(&mut self, point: &[f64], gradient: Option<&mut [f64]>, run: &Run) -> Result<f64>;
    /// Replaces `point` by the minimiser of ½‖x − point‖² + step · g(x).
    fn prox(&mut self, point: &mut [f64], step: f64, run: &Run) -> Result<()>;
    /// The objective at `point`, and a lower bound on the optimum.
    fn certificate(&mut self, point: &[f64], run: &Run) -> Result<(f64, f64)>;
}

/// How long a gradient step is.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// One over a Lipschitz constant of ∇f.
    Known(f64),
    /// A first guess, halved until f falls enough.
    Backtracking(f64),
}

/// Improves `point` until the gap is at most `tol` or `max_iter` steps are spent.
///
/// The last certificate asked for is that of the returned point.
pub fn minimize(
    problem: &mut impl Composite,
    point: &mut [f64],
    step: Step,
    tol: f64,
    max_iter: usize,
    run: &Run,
) -> Result<Report> {
    memory::ensure::<f64>(&[3, point.len()], "the FISTA solver")?;
    let (mut ahead, mut next, mut gradient) = (point.to_vec(), point.to_vec(), point.to_vec());
    let (Step::Known(mut length) | Step::Backtracking(mut length)) = step;
    let (mut momentum, mut iteration) = (1.0, 0);
    loop {
        if iteration % STEPS_PER_CERTIFICATE == 0 || iteration == max_iter {
            let (primal, dual) = problem.certificate(point, run)?;
            let report = Report::from_bounds(primal, dual, iteration, tol);
            if report.converged || iteration == max_iter {
                return Ok(report);
            }
            run.progress("solving", report.gap.ln() / tol.ln())?;
        }
        let value = problem.smooth(&ahead, Some(&mut gradient), run)?;
        loop {
            run.check()?;
            for ((next, start), slope) in next.iter_mut().zip(&ahead).zip(&gradient) {
                *next = start - length * slope;
            }
            problem.prox(&mut next, length, run)?;
            if matches!(step, Step::Known(_)) {
                break;
            }
            let ceiling = value + rise(&ahead, &next, &gradient, length);
            let reached = problem.smooth(&next, None, run)?;
            if reached <= ceiling + ROUNDING_SLACK * value.abs() || length < f64::MIN_POSITIVE {
                length *= if reached < ceiling { STEP_GROWTH } else { 1.0 };
                break;
            }
            length /= 2.0;
        }
        momentum = extrapolate(point, &next, &mut ahead, momentum);
        iteration += 1;
    }
}

/// How much the quadratic model of f with curvature 1 / `length` rises from `start` to `end`.
fn rise(start: &[f64], end: &[f64], gradient: &[f64], length: f64) -> f64 {
    let moved: Vec<f64> = end.iter().zip(start).map(|(end, start)| end - start).collect();
    dot(gradient, &moved) + squared_distance(start, end) / (2.0 * length)
}

/// Moves `point` to `next` and `ahead` beyond it. Returns the new momentum.
fn extrapolate(point: &mut [f64], next: &[f64], ahead: &mut [f64], momentum: f64) -> f64 {
    let uphill: f64 = (0..point.len()).map(|i| (ahead[i] - next[i]) * (next[i] - point[i])).sum();
    let momentum = if uphill > 0.0 { 1.0 } else { momentum };
    let grown = 0.5 + (0.25 + momentum * momentum).sqrt();
    let overshoot = (momentum - 1.0) / grown;
    for ((point, &next), ahead) in point.iter_mut().zip(next).zip(ahead) {
        *ahead = next + overshoot * (next - *point);
        *point = next;
    }
    grown
}
