//! The objective, its gradient and its certificate, which all the methods share.

use std::ops::Range;

use faer::Mat;

use super::design::Design;
use super::gram::{Gram, combine};
use crate::bags::solver::fit::Fit;
use crate::bags::solver::loss::Loss;
use crate::bags::solver::sparsity::Sparsity;
use crate::linalg::simd::{add_scaled, dot};
use crate::linalg::{product, zeros};
use crate::run::{Result, Run, memory};

/// A correlation with the labels this small, beside the kernel's own values, is rounding noise.
const NO_SIGNAL: f64 = 1e-13;

pub(super) struct Problem<'a> {
    pub design: &'a Design<'a>,
    pub loss: Loss<'a>,
    pub sparsity: Sparsity,
    /// ρ.
    pub ridge: f64,
    /// G, if the unknowns are β.
    bag_kernel: Option<Mat<f64>>,
    gram: Gram<'a>,
}

/// Weights, or a change in them, with the products that are linear in them.
#[derive(Clone)]
pub(super) struct Point {
    /// α.
    pub weights: Mat<f64>,
    /// Bα.
    pub scores: Mat<f64>,
    /// Kα; it has no rows if ρ is 0.
    pub kernel_product: Mat<f64>,
    pub intercepts: Vec<f64>,
}

impl<'a> Problem<'a> {
    pub fn new(
        design: &'a Design<'a>,
        loss: Loss<'a>,
        sparsity: Sparsity,
        ridge: f64,
        run: &Run,
    ) -> Result<Self> {
        const WORKING_COPIES: usize = 16;
        memory::ensure::<f64>(
            &[WORKING_COPIES, design.pooled.ncols(), loss.classes()],
            "the weights",
        )?;
        let bag_kernel =
            (sparsity == Sparsity::None).then(|| design.bag_kernel(run)).transpose()?;
        Ok(Self { design, loss, sparsity, ridge, bag_kernel, gram: Gram::new(design) })
    }

    /// B, or G.
    pub fn matrix(&self) -> &Mat<f64> {
        self.bag_kernel.as_ref().unwrap_or(&self.design.pooled)
    }

    /// The column and the rows of each block of α. There are none if the unknowns are β.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, Range<usize>)> + use<'a> {
        let bags = &self.design.instances.bags;
        let columns = if self.sparsity == Sparsity::None { 0 } else { self.loss.columns() };
        (0..columns)
            .flat_map(move |column| (0..bags.count()).map(move |bag| (column, bags.span(bag))))
    }

    /// α = 0.
    pub fn origin(&self) -> Result<Point> {
        let ((bags, unknowns), columns) = (self.matrix().shape(), self.loss.columns());
        Ok(Point {
            weights: zeros(unknowns, columns, "the weights")?,
            scores: Mat::zeros(bags, columns),
            kernel_product: Mat::zeros(if self.ridge > 0.0 { unknowns } else { 0 }, columns),
            intercepts: vec![0.0; columns],
        })
    }

    /// B · weights.
    pub fn scores(&self, weights: &Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        let matrix = self.matrix();
        combine(matrix.nrows(), |j| matrix.col_as_slice(j), weights, run)
    }

    /// Computes the products of some weights.
    pub fn point(&mut self, weights: Mat<f64>, intercepts: &[f64], run: &Run) -> Result<Point> {
        let scores = self.scores(&weights, run)?;
        let kernel_product = match self.sparsity {
            Sparsity::None => scores.clone(),
            _ if self.ridge > 0.0 => self.gram.multiply(&weights, run)?,
            _ => Mat::zeros(0, weights.ncols()),
        };
        Ok(Point { weights, scores, kernel_product, intercepts: intercepts.into() })
    }

    pub fn fit(&self, point: &mut Point) -> Fit {
        self.loss.fit(&point.scores, &mut point.intercepts)
    }

    /// ρ · Σ α_cᵀKα_c.
    pub fn ridge_value(&self, point: &Point) -> f64 {
        if self.ridge > 0.0 {
            self.ridge * inner(&point.weights, &point.kernel_product).max(0.0)
        } else {
            0.0
        }
    }

    /// h(α).
    pub fn sparse_value(&self, weights: &Mat<f64>) -> f64 {
        self.blocks()
            .map(|(column, rows)| self.sparsity.value(&weights.col_as_slice(column)[rows]))
            .sum()
    }

    pub fn objective(&self, point: &Point, fit: &Fit) -> f64 {
        fit.value + self.ridge_value(point) + self.sparse_value(&point.weights)
    }

    /// v, the negative gradient of all but h.
    pub fn dual_scores(&self, point: &Point, fit: &Fit, run: &Run) -> Result<Mat<f64>> {
        let mut dual_scores = self.correlate(&fit.residuals, run)?;
        if self.ridge > 0.0 {
            add_multiple(&mut dual_scores, -2.0 * self.ridge, &point.kernel_product);
        }
        Ok(dual_scores)
    }

    /// Bᵀ · residuals.
    pub fn correlate(&self, residuals: &Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        product(self.matrix().transpose(), residuals.as_ref(), run)
    }

    /// The objective, and a lower bound on the optimum.
    pub fn bounds(&self, point: &Point, fit: &Fit, dual_scores: &Mat<f64>) -> (f64, f64) {
        let primal = self.objective(point, fit);
        let dual = match self.sparsity {
            _ if !fit.is_balanced => 0.0,
            // The gap is rᵀGr / 4ρ, where r = θ − 2ρβ and Gr = v.
            Sparsity::None => {
                let length = inner(&fit.residuals, dual_scores)
                    - 2.0 * self.ridge * inner(&point.weights, dual_scores);
                primal
                    - (length - self.rounding_of_length(point, fit)).max(0.0) / (4.0 * self.ridge)
            }
            Sparsity::Exclusive(mu) => {
                let mut conjugate = self.ridge_value(point) + self.conjugate(dual_scores, mu);
                if self.ridge > 0.0 {
                    // Leaving h out gives θᵀGθ / 4ρ, which a kernel of huge values rounds less.
                    let length = self.pooled_inner(&fit.residuals, dual_scores)
                        + 2.0 * self.ridge * inner(&fit.residuals, &point.scores);
                    conjugate = conjugate.min(length.max(0.0) / (4.0 * self.ridge));
                }
                self.loss.entropy(fit, 1.0) - conjugate
            }
            _ => self.loss.entropy(fit, 1.0 / self.dual_norms(dual_scores).fold(1.0, f64::max)),
        };
        (primal, dual)
    }

    /// The rounding error in rᵀGr. Where G is huge and singular, r stays long at the optimum and
    /// the sum cancels. Steps that chased what is left would fit the errors in G.
    fn rounding_of_length(&self, point: &Point, fit: &Fit) -> f64 {
        let kernel = self.matrix();
        let size = |column: usize| {
            let term = |bag: usize| {
                let at = (bag, column);
                let residual = fit.residuals[at] - 2.0 * self.ridge * point.weights[at];
                residual.abs() * kernel[(bag, bag)].abs().sqrt()
            };
            (0..kernel.nrows()).map(term).sum::<f64>()
        };
        f64::EPSILON * (0..self.loss.columns()).map(|column| size(column).powi(2)).sum::<f64>()
    }

    /// h*(v), for l21 with this μ.
    fn conjugate(&self, dual_scores: &Mat<f64>, mu: f64) -> f64 {
        self.dual_norms(dual_scores).map(|norm| norm * norm).sum::<f64>() / (4.0 * mu)
    }

    /// The inner product of values for the bags with pooled values for the instances.
    fn pooled_inner(&self, of_bags: &Mat<f64>, of_instances: &Mat<f64>) -> f64 {
        let term = |((column, rows), bag): ((usize, Range<usize>), usize)| {
            let sum: f64 = of_instances.col_as_slice(column)[rows].iter().sum();
            of_bags[(bag, column)] * self.design.pooling_weights[bag] * sum
        };
        self.blocks().zip((0..of_bags.nrows()).cycle()).map(term).sum()
    }

    fn dual_norms(&self, dual_scores: &Mat<f64>) -> impl Iterator<Item = f64> {
        self.blocks()
            .map(|(column, rows)| self.sparsity.dual_norm(&dual_scores.col_as_slice(column)[rows]))
    }

    /// For l1 and group, the least λ at which α is 0. For the others, the λ at which the first
    /// step from 0 would win the whole loss.
    pub fn lambda0(&self, run: &Run) -> Result<f64> {
        let (residuals, loss) = self.loss.baseline();
        let dual_scores = self.correlate(&residuals, run)?;
        let matrix = self.matrix();
        let own = (0..matrix.nrows()).map(|bag| match self.sparsity {
            Sparsity::None => matrix[(bag, bag)],
            _ => matrix[(bag, self.design.instances.bags.starts()[bag])].abs(),
        });
        if dual_scores.norm_max() <= NO_SIGNAL * own.fold(0.0, f64::max) * residuals.norm_l1() {
            return Ok(1.0);
        }
        let lambda0 = match self.sparsity {
            Sparsity::None => inner(&residuals, &dual_scores) / (4.0 * loss),
            Sparsity::Exclusive(mu) => {
                let sparse = self.dual_norms(&dual_scores).map(|norm| norm * norm).sum::<f64>();
                let smooth = self.pooled_inner(&residuals, &dual_scores).max(f64::MIN_POSITIVE);
                1.0 / (4.0 * loss * (mu / sparse + self.ridge / smooth))
            }
            _ => self.dual_norms(&dual_scores).fold(0.0, f64::max),
        };
        Ok(if lambda0 > 1e-100 { lambda0 } else { 1.0 })
    }
}

/// The sum of the products of two matrices' entries.
pub(super) fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    (0..a.ncols()).map(|column| dot(a.col_as_slice(column), b.col_as_slice(column))).sum()
}

/// out += factor · other.
pub(super) fn add_multiple(out: &mut Mat<f64>, factor: f64, other: &Mat<f64>) {
    for column in 0..out.ncols() {
        add_scaled(out.col_as_slice_mut(column), factor, other.col_as_slice(column));
    }
}
