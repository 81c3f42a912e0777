//! Active-set Newton steps, for the penalties that are made of ‖·‖₁.
//!
//! The face is the non-zero weights and the zeros that most want to move, each with a fixed sign.
//! On it the objective is smooth in the magnitudes, so a step minimises a quadratic model of it
//! over magnitudes of 0 or more.

use faer::Mat;

use super::bounded;
use super::hessian::face_hessian;
use super::problem::{Point, Problem, Stop};
use super::sparsity::Sparsity;
use crate::run::{Report, Result, Run};

/// With l1, at least this many zeros may join the face in a step.
const MIN_ENTERING: usize = 10;

/// A weight on the face.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub instance: usize,
    pub column: usize,
    /// Numbers its bag and column.
    pub block: usize,
    pub sign: f64,
    pub magnitude: f64,
    /// The objective's derivative in the magnitude.
    pub slope: f64,
    /// Its share of its block's magnitude; infinite if it may change sign.
    security: f64,
}

pub(super) fn minimize(
    problem: &mut Problem,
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
        let face = face(problem, &point.weights, &pull);
        let hessian = face_hessian(problem, &fit, &face, run)?;
        let slopes: Vec<f64> = face.iter().map(|variable| variable.slope).collect();
        let bounded = face.iter().filter(|variable| variable.security.is_finite());
        let floors: Vec<f64> = bounded.map(|variable| -variable.magnitude).collect();
        let step = bounded::minimize(hessian, &slopes, &floors, run)?;
        let mut weights = Mat::zeros(pull.nrows(), pull.ncols());
        for (variable, step) in face.iter().zip(&step) {
            weights[(variable.instance, variable.column)] = variable.sign * step;
        }
        let change = problem.point(weights, &[], run)?;
        match problem.descend(point, &change, primal, crate::data::simd::dot(&slopes, &step)) {
            Some(next) => (fit, iteration) = (next, iteration + 1),
            None => return Ok(report),
        }
    }
}

/// The face, with the variables that are likeliest to leave it last, where that costs least.
fn face(problem: &Problem, weights: &Mat<f64>, pull: &Mat<f64>) -> Vec<Variable> {
    let is_exclusive = matches!(problem.sparsity, Sparsity::Exclusive(_));
    let (mut face, mut entering) = (Vec::new(), Vec::new());
    let by_slope = |a: &Variable, b: &Variable| a.slope.total_cmp(&b.slope);
    for (block, (column, rows)) in problem.blocks().enumerate() {
        let (weights, pull) = (weights.col_as_slice(column), pull.col_as_slice(column));
        let (level, first) = (problem.sparsity.level(&weights[rows.clone()]), face.len());
        for instance in rows.filter(|&j| weights[j] != 0.0 || pull[j].abs() > level) {
            let magnitude = weights[instance].abs();
            let sign = if magnitude > 0.0 { weights[instance] } else { pull[instance] }.signum();
            let (slope, security) =
                (level - sign * pull[instance], magnitude / level.max(f64::MIN_POSITIVE));
            let list = if magnitude > 0.0 { &mut face } else { &mut entering };
            list.push(Variable { instance, column, block, sign, magnitude, slope, security });
        }
        if is_exclusive {
            entering.sort_by(by_slope);
            entering.truncate((face.len() - first).max(1));
            face.append(&mut entering);
            // Alone in its block, a weight pays μα², which is smooth through 0.
            if let [alone] = &mut face[first..] {
                alone.security = f64::INFINITY;
            }
        }
    }
    entering.sort_by(by_slope);
    entering.truncate((face.len() / 2).max(MIN_ENTERING));
    face.append(&mut entering);
    face.sort_by(|a, b| b.security.total_cmp(&a.security).then(by_slope(a, b)));
    face
}
