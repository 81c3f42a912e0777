//! Newton's method for the l2 penalty, in one unknown β a bag and class.
//!
//! A step d solves (2ρI + WG) d = θ − 2ρβ, where W is the loss's Hessian. That operator is symmetric
//! in the inner product xᵀGy, so conjugate gradients apply, at one product with G an iteration.

use faer::{Mat, Scale};

use super::newton::{Method, Step};
use super::problem::{Point, Problem, add_multiple, inner};
use crate::bags::solver::fit::Fit;
use crate::linalg::simd::vectorized;
use crate::linalg::{convert, product, zeros};
use crate::run::{Result, Run};

/// A smaller G stays in the cache as it is.
const MIN_ROUNDED_BAGS: usize = 300;
/// The rounded G serves while its error is below this share of what a step must resolve.
const HARMLESS: f64 = 0.25;
/// A step's iterations end when the residual's squared length is this share of what it was.
const REDUCTION: f64 = 0.1;

pub(super) struct Ridge {
    /// G, for the iterations that do not need all its digits.
    rounded: Option<Rounded>,
}

impl Ridge {
    pub fn new(problem: &Problem) -> Result<Self> {
        let kernel = problem.matrix();
        let is_large = kernel.nrows() >= MIN_ROUNDED_BAGS;
        Ok(Self { rounded: is_large.then(|| Rounded::new(kernel)).transpose()? })
    }
}

/// A matrix in single precision, as a multiple of its largest entry.
struct Rounded {
    shares: Mat<f32>,
    unit: f64,
}

impl Rounded {
    fn new(matrix: &Mat<f64>) -> Result<Self> {
        let mut shares = zeros(matrix.nrows(), matrix.ncols(), "the kernel between bags")?;
        let unit = matrix.norm_max().max(1e-300);
        for column in 0..matrix.ncols() {
            let pairs = shares.col_as_slice_mut(column).iter_mut().zip(matrix.col_as_slice(column));
            // Clearing what is negligible keeps products out of the slow subnormal range.
            let (least, factor) = (1e-15 * unit, 1.0 / unit);
            vectorized(
                #[inline(always)]
                || {
                    pairs.for_each(|(out, x)| {
                        *out = if x.abs() > least { (x * factor) as f32 } else { 0.0 }
                    })
                },
            );
        }
        Ok(Self { shares, unit })
    }

    /// About the norm of the error.
    fn error(&self) -> f64 {
        f64::from(f32::EPSILON) * self.unit * (self.shares.nrows() as f64).sqrt()
    }

    /// The product of this symmetric matrix with another.
    fn times(&self, other: &Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        let other = Self::new(other)?;
        let mut product: Mat<f64> =
            convert(product(self.shares.transpose(), other.shares.as_ref(), run)?.as_ref());
        product *= Scale(self.unit * other.unit);
        Ok(product)
    }
}

impl Method for Ridge {
    fn step(
        &mut self,
        problem: &mut Problem,
        point: &Point,
        fit: &Fit,
        dual_scores: &Mat<f64>,
        _: f64,
        run: &Run,
    ) -> Result<Step> {
        let (mut step, shift) = (problem.origin()?, 2.0 * problem.ridge);
        let mut residual = fit.residuals.clone();
        add_multiple(&mut residual, -shift, &point.weights);
        let (mut direction, mut direction_image) = (residual.clone(), dual_scores.clone());
        let mut length = inner(&residual, dual_scores);
        let goal = REDUCTION * length;
        let condition = fit.factors.iter().copied().fold(0.0, f64::max) / shift;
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
            let resolution = (length / inner(&residual, &residual)).min(1.0 / condition);
            let mut image = match &self.rounded {
                Some(kernel) if kernel.error() <= HARMLESS * resolution => {
                    kernel.times(&residual, run)?
                }
                _ => problem.correlate(&residual, run)?,
            };
            let (mut next, shorter) = (residual.clone(), inner(&residual, &image));
            add_multiple(&mut next, shorter / length, &direction);
            add_multiple(&mut image, shorter / length, &direction_image);
            (direction, direction_image, length) = (next, image, shorter);
        }
        step.scores = problem.correlate(&step.weights, run)?;
        step.kernel_product = step.scores.clone();
        Ok(Step { slope: -inner(dual_scores, &step.weights), change: step })
    }
}
