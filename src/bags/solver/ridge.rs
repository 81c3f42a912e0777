//! Newton's method for the l2 penalty, in one unknown β a bag and class.
//!
//! A step d solves (2ρI + WG) d = θ − 2ρβ, where W is the loss's Hessian. That operator is symmetric
//! in the inner product xᵀGy, so conjugate gradients apply, at one product with G an iteration.

use faer::Mat;

use super::fit::Fit;
use super::newton::{Method, Step};
use super::problem::{Point, Problem, add_multiple, inner};
use super::thin::transposed_product;
use crate::data::dense::convert;
use crate::run::{Result, Run, memory};

/// A smaller G stays in the cache as it is.
const MIN_ROUNDED_BAGS: usize = 300;
/// The rounded G serves while its error is below this share of what a step must resolve.
const HARMLESS: f64 = 0.25;
/// A step's iterations end when the residual's squared length is this share of what it was.
const REDUCTION: f64 = 0.1;

pub(super) struct Ridge {
    /// G in single precision, which is read twice as fast, and about the norm of its error.
    rounded: Option<(Mat<f32>, f64)>,
}

impl Ridge {
    pub fn new(problem: &Problem) -> Result<Self> {
        let (kernel, bags) = (problem.matrix(), problem.matrix().nrows());
        let largest = kernel.diagonal().column_vector().norm_max();
        if bags < MIN_ROUNDED_BAGS || !(1e-20..1e20).contains(&largest) {
            return Ok(Self { rounded: None });
        }
        memory::ensure::<f32>(&[bags, bags], "the kernel between bags")?;
        let error = f64::from(f32::EPSILON) * largest * (bags as f64).sqrt();
        Ok(Self { rounded: Some((convert(kernel.as_ref()), error)) })
    }
}

impl Method for Ridge {
    fn step(
        &mut self,
        problem: &mut Problem,
        point: &Point,
        fit: &Fit,
        pull: &Mat<f64>,
        _: f64,
        run: &Run,
    ) -> Result<Step> {
        let (mut step, shift) = (problem.origin()?, 2.0 * problem.ridge);
        let mut residual = fit.residuals.clone();
        add_multiple(&mut residual, -shift, &point.weights);
        let (mut direction, mut direction_image) = (residual.clone(), pull.clone());
        let mut length = inner(&residual, pull);
        let goal = REDUCTION * length;
        let stiffness = fit.factors.iter().copied().fold(0.0, f64::max) / shift;
        for _ in 0..50 + 4 * residual.nrows() * residual.ncols() {
            run.check()?;
            let mut response = fit.curve(&direction_image);
            add_multiple(&mut response, shift, &direction);
            let curvature = inner(&direction_image, &response);
            if !(length > goal && curvature > 0.0) {
                break;
            }
            add_multiple(&mut step.weights, length / curvature, &direction);
            add_multiple(&mut residual, -length / curvature, &response);
            let resolution = (length / inner(&residual, &residual)).min(1.0 / stiffness);
            let mut image = match &self.rounded {
                Some((kernel, error)) if *error <= HARMLESS * resolution => {
                    transposed_product(kernel.as_ref(), &residual, run)?
                }
                _ => problem.correlate(&residual, run)?,
            };
            let (mut next, shorter) = (residual.clone(), inner(&residual, &image));
            add_multiple(&mut next, shorter / length, &direction);
            add_multiple(&mut image, shorter / length, &direction_image);
            (direction, direction_image, length) = (next, image, shorter);
        }
        step.scores = problem.correlate(&step.weights, run)?;
        step.smoothed = step.scores.clone();
        Ok(Step { slope: -inner(pull, &step.weights), change: step })
    }
}
