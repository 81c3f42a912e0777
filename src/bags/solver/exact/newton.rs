//! The loop that the Newton methods share: certify, find a step, and search along it.

use faer::Mat;

use super::problem::{Point, Problem, add_multiple};
use crate::bags::solver::fit::Fit;
use crate::bags::stage::Stage;
use crate::run::{Report, Result, Run};

/// A step must win this share of what the slope at its start promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// Near the optimum, rounding hides a step's gain although the step still shrinks the gap.
const ROUNDING_SLACK: f64 = 1e-13;
const MIN_LENGTH: f64 = 1e-12;
/// After this many steps that better neither bound, `tol` is past what rounding allows.
const PATIENCE: usize = 50;

/// When a solve ends, and where it reports.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub tol: f64,
    pub max_iter: usize,
    pub stage: Stage,
}

pub(super) struct Step {
    pub change: Point,
    /// The objective's derivative along the change, or a bound above it.
    pub slope: f64,
}

/// A way to find steps.
pub(super) trait Method {
    fn step(
        &mut self,
        problem: &mut Problem,
        point: &Point,
        fit: &Fit,
        dual_scores: &Mat<f64>,
        gap: f64,
        run: &Run,
    ) -> Result<Step>;

    /// A step has to beat the worst of this many latest objectives.
    fn memory(&self) -> usize {
        1
    }

    /// Hears that its last step was too long. Returns whether it will now try something else.
    fn shortened(&mut self) -> bool {
        false
    }
}

pub(super) fn minimize(
    method: &mut dyn Method,
    problem: &mut Problem,
    point: &mut Point,
    stop: Stop,
    run: &Run,
) -> Result<Report> {
    let (mut fit, mut objectives) = (problem.fit(point), Vec::new());
    let (mut least_objective, mut least_gap, mut improved_at) = (f64::INFINITY, f64::INFINITY, 0);
    loop {
        let dual_scores = problem.dual_scores(point, &fit, run)?;
        let ((primal, dual), iteration) =
            (problem.bounds(point, &fit, &dual_scores), objectives.len());
        let report = Report::from_bounds(primal, dual, iteration, stop.tol);
        if primal < least_objective * (1.0 - ROUNDING_SLACK) || report.gap < least_gap {
            (least_objective, least_gap) = (least_objective.min(primal), least_gap.min(report.gap));
            improved_at = iteration;
        }
        if report.converged || iteration >= stop.max_iter || iteration > improved_at + PATIENCE {
            return Ok(report);
        }
        stop.stage.report(least_gap.ln() / stop.tol.ln(), run)?;
        objectives.push(primal);
        let to_beat = objectives.iter().rev().take(method.memory()).copied().fold(0.0, f64::max);
        let step = method.step(problem, point, &fit, &dual_scores, report.gap, run)?;
        let found = search(problem, point, &step, to_beat);
        let will_adapt =
            found.as_ref().is_none_or(|(length, ..)| *length < 1.0) && method.shortened();
        match found {
            Some((_, next, next_fit)) => (*point, fit) = (next, next_fit),
            None if will_adapt => {}
            None => return Ok(report),
        }
    }
}

/// The longest part of a step that pays, and where it leads.
fn search(
    problem: &Problem,
    start: &Point,
    Step { change, slope }: &Step,
    to_beat: f64,
) -> Option<(f64, Point, Fit)> {
    let mut length = 1.0;
    while *slope < 0.0 && length > MIN_LENGTH {
        let mut trial = start.clone();
        add_multiple(&mut trial.weights, length, &change.weights);
        add_multiple(&mut trial.scores, length, &change.scores);
        add_multiple(&mut trial.kernel_product, length, &change.kernel_product);
        let fit = problem.fit(&mut trial);
        let rise = problem.objective(&trial, &fit) - to_beat;
        if rise <= SUFFICIENT_DECREASE * length * slope + ROUNDING_SLACK * to_beat {
            return Some((length, trial, fit));
        }
        // The least of the parabola through what is known.
        let share = -0.5 * length * slope / (rise - length * slope);
        length *= if share > 0.1 { share.min(0.5) } else { 0.1 };
    }
    None
}
