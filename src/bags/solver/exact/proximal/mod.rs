//! Proximal Newton steps on a model of low rank, for every penalty that makes α sparse.
//!
//! A step d minimises h(α + d) − vᵀd + ½δ‖d‖² + ½(Φd)ᵀM(Φd) on the working set. ΦᵀMΦ holds the Hessian's
//! stiff directions, and δ stands in for all the others. After each step δ becomes the curvature
//! that the model missed along it, as in Barzilai and Borwein's method.

mod dual;
mod landmarks;
mod model;
mod working_set;

use faer::Mat;

use super::newton::{Method, Step};
use super::problem::{Point, Problem, inner};
use crate::bags::solver::fit::Fit;
use crate::linalg::damped_cholesky;
use crate::run::{Error, Result, Run};
use landmarks::Landmarks;
use model::Model;
use working_set::{scatter, working_set};

/// δ falls by at most this factor a step, and rises by it after a step that failed.
const DAMPING_CHANGE: f64 = 4.0;
/// The prox divides v by δ, so below this share of |v| / |α| too few of α's digits would be left.
const LEAST_DAMPING: f64 = 1e-7;
/// A step that wins less than this share of the objective has met its rounding.
const NO_GAIN: f64 = 1e-10;
/// A step on a smaller working set is over before a second thread would wake.
const MIN_SHARED_VARIABLES: usize = 300;
/// A step may raise the objective, so long as it beats the worst of this many.
const MEMORY: usize = 5;
/// While each step cuts the objective to less than this share, the working set grows slowly.
const FAST_DECREASE: f64 = 0.85;
/// The share of its diagonal that is added to a Newton system, which copies can make singular.
const CHOLESKY_DAMPING: f64 = 1e-12;

pub(super) struct Proximal {
    landmarks: Landmarks,
    /// δ, once there has been a step.
    damping: Option<f64>,
    last_objective: f64,
}

impl Proximal {
    pub fn new(problem: &Problem, run: &Run) -> Result<Self> {
        Ok(Self {
            landmarks: Landmarks::new(problem.design, problem.loss.columns(), run)?,
            damping: None,
            last_objective: 0.0,
        })
    }
}

impl Method for Proximal {
    fn step(
        &mut self,
        problem: &mut Problem,
        point: &Point,
        fit: &Fit,
        dual_scores: &Mat<f64>,
        gap: f64,
        run: &Run,
    ) -> Result<Step> {
        let (largest_score, size) = (dual_scores.norm_max(), point.weights.norm_max());
        let objective = problem.objective(point, fit);
        let is_far = gap >= 1.0 && objective < FAST_DECREASE * self.last_objective;
        self.last_objective = objective;
        let variables = &working_set(problem, &point.weights, dual_scores, is_far);
        let natural = largest_score * largest_score / (objective + largest_score * size);
        let damping = self.damping.unwrap_or(natural).max(LEAST_DAMPING * natural).max(1e-200);
        let solution = run.alone_if(variables.len() < MIN_SHARED_VARIABLES, || {
            let model = Model::new(problem, fit, variables, &self.landmarks, run)?;
            dual::solve(&model, problem.sparsity, dual_scores, damping, run)
        })?;
        let change = problem.point(scatter(problem, variables, solution.change), &[], run)?;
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

    fn memory(&self) -> usize {
        MEMORY
    }

    fn shortened(&mut self) -> bool {
        self.damping = self.damping.map(|damping| damping * DAMPING_CHANGE.powi(2));
        true
    }
}

/// The Cholesky factor of the positive semi-definite matrix that `build` makes.
fn factor(build: impl Fn() -> Result<Mat<f64>>, run: &Run) -> Result<Mat<f64>> {
    damped_cholesky(build, CHOLESKY_DAMPING, run)?
        .ok_or_else(|| Error::input("the kernel is not positive semi-definite"))
}
