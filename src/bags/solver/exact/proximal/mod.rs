//! Proximal Newton steps on a model of low rank, for large faces and for the group penalty.
//!
//! A step d minimises h(α + d) − vᵀd + ½δ‖d‖² + ½(Φd)ᵀM(Φd) on the face. ΦᵀMΦ holds the Hessian's
//! stiff directions, and δ stands in for all the others. After each step δ becomes the curvature
//! that the model missed along it, as in Barzilai and Borwein's method.

mod dual;
mod landmarks;
mod model;

use faer::Mat;

use super::face::{Variable, scatter};
use super::newton::Step;
use super::problem::{Point, Problem, inner};
use crate::bags::solver::fit::Fit;
use crate::run::{Result, Run};
use landmarks::Landmarks;
use model::Model;

/// δ falls by at most this factor a step, and rises by it after a step that failed.
const DAMPING_CHANGE: f64 = 4.0;
/// The prox divides v by δ, so below this share of |v| / |α| too few of α's digits would be left.
const LEAST_DAMPING: f64 = 1e-7;
/// A step that wins less than this share of the objective has met its rounding.
const NO_GAIN: f64 = 1e-10;
/// A step on a smaller face is over before a second thread would wake.
const MIN_SHARED_FACE: usize = 300;

pub(super) struct Proximal {
    landmarks: Landmarks,
    /// δ, once there has been a step.
    damping: Option<f64>,
}

impl Proximal {
    pub fn new(problem: &Problem, run: &Run) -> Result<Self> {
        Ok(Self {
            landmarks: Landmarks::new(problem.design, problem.loss.columns(), run)?,
            damping: None,
        })
    }

    pub fn step(
        &mut self,
        problem: &mut Problem,
        point: &Point,
        fit: &Fit,
        pull: &Mat<f64>,
        face: &[Variable],
        run: &Run,
    ) -> Result<Step> {
        let (force, size) = (pull.norm_max(), point.weights.norm_max());
        let objective = problem.objective(point, fit);
        let natural = force * force / (objective + force * size);
        let damping = self.damping.unwrap_or(natural).max(LEAST_DAMPING * natural).max(1e-200);
        let solution = run.alone_if(face.len() < MIN_SHARED_FACE, || {
            let model = Model::new(problem, fit, face, &self.landmarks, run)?;
            dual::solve(&model, problem.sparsity, pull, damping, run)
        })?;
        let change = problem.point(scatter(problem, face, solution.change), &[], run)?;
        let length = inner(&change.weights, &change.weights);
        let curvature =
            inner(&change.scores, &fit.curve(&change.scores)) + 2.0 * problem.ridge_value(&change);
        let missed = (curvature - solution.curvature) / length;
        let gain = 0.5 * (damping * length + solution.curvature);
        let factor = match solution.is_accurate {
            true => 1.0 / DAMPING_CHANGE,
            // Rounding, which a small δ magnifies, spoilt this step. A small rise would be undone.
            false if gain < NO_GAIN * objective => DAMPING_CHANGE.powi(4),
            false => DAMPING_CHANGE,
        };
        self.damping = Some((factor * damping).max(missed));
        Ok(Step { change, slope: -gain })
    }

    /// Makes the next step shorter.
    pub fn damp(&mut self) {
        self.damping = self.damping.map(|damping| damping * DAMPING_CHANGE.powi(2));
    }
}
