//! The smooth part of the objective: loss(pooled scores) / λ + Σ_c α_cᵀQα_c.

use faer::{Mat, MatRef, Scale};

use super::features::Features;
use super::lbfgs::{Lbfgs, Smooth};
use crate::bags::solver::fit::Fit;
use crate::bags::solver::loss::Loss;
use crate::bags::solver::sparsity::Sparsity;
use crate::linalg::product;
use crate::linalg::simd::{add_scaled, dot};
use crate::run::{Result, Run};

/// A rough solve stops when three steps together win less than this share of the objective.
const ROUGH_GAIN: f64 = 3e-3;

/// Q.
#[derive(Clone, Copy)]
pub(crate) enum Quadratic<'a> {
    Identity,
    /// With its inverse, which preconditions the steps if the objective has no kinks.
    Inverted(&'a [Mat<f64>; 2]),
    Matrix(&'a Mat<f64>),
}

/// How the pooled functions make the columns of scores that [`Loss`] takes.
#[derive(Clone)]
pub(crate) enum Link {
    /// Each function is a column.
    Direct,
    /// Two classes, of which these have a function. The one column is half of z_1 − z_0.
    Contrast(Vec<usize>),
}

impl Link {
    pub fn scores(&self, pooled: Mat<f64>) -> Mat<f64> {
        match self {
            Self::Direct => pooled,
            Self::Contrast(classes) => pooled * signs(classes) * Scale(0.5),
        }
    }

    /// What [`Loss`]'s value is multiplied by. It halves the loss of two classes, to suit a penalty
    /// that counts one of two equal columns.
    pub fn loss_factor(&self) -> f64 {
        if matches!(self, Self::Direct) { 1.0 } else { 2.0 }
    }

    /// From θ, the negative gradient of that product in the pooled functions.
    pub fn residuals(&self, residuals: &Mat<f64>) -> Mat<f64> {
        match self {
            Self::Direct => residuals.clone(),
            Self::Contrast(classes) => residuals * signs(classes).transpose(),
        }
    }
}

fn signs(classes: &[usize]) -> Mat<f64> {
    Mat::from_fn(classes.len(), 1, |function, _| 2.0 * classes[function] as f64 - 1.0)
}

pub(crate) struct Objective<'a> {
    pub features: &'a Features,
    pub loss: Loss<'a>,
    pub link: &'a Link,
    pub quadratic: Quadratic<'a>,
    /// The best intercepts at the latest point.
    pub intercepts: Vec<f64>,
    /// Whether products with the features are taken in double precision, which is slower.
    pub is_precise: bool,
    latest: Option<Latest>,
}

/// What was computed for the latest value.
pub(super) struct Latest {
    /// The loss's columns, without the intercepts.
    pub scores: Mat<f64>,
    pub shares: Mat<f64>,
    pub fit: Fit,
    /// Qα.
    pub product: Vec<f64>,
}

impl<'a> Objective<'a> {
    pub fn new(
        features: &'a Features,
        loss: Loss<'a>,
        link: &'a Link,
        quadratic: Quadratic<'a>,
    ) -> Self {
        let intercepts = vec![0.0; loss.columns()];
        Self { features, loss, link, quadratic, intercepts, is_precise: false, latest: None }
    }

    /// Lowers the objective from `start` for at most `steps`, with no certificate. Returns the
    /// weights and their objective.
    pub fn descend(&mut self, start: Vec<f64>, steps: usize, run: &Run) -> Result<(Vec<f64>, f64)> {
        let mut solver = Lbfgs::new(self, start, Sparsity::None, &[], run)?;
        let mut values = vec![solver.value];
        while values.len() <= steps && solver.step(self, run)? {
            values.push(solver.value);
            let earlier = values.iter().rev().nth(3);
            if earlier.is_some_and(|earlier| earlier - solver.value < ROUGH_GAIN * solver.value) {
                break;
            }
        }
        Ok((solver.x, solver.value))
    }

    pub(super) fn latest(&self) -> &Latest {
        self.latest.as_ref().expect("a value was taken")
    }

    /// A flat list of weights as a column for each function.
    pub fn matrix<'b>(&self, flat: &'b [f64]) -> MatRef<'b, f64> {
        let dim = self.features.dim();
        MatRef::from_column_major_slice(flat, dim, flat.len() / dim)
    }

    /// Bᵀθ, where B pools the features by the latest shares.
    pub(super) fn correlate(&self, residuals: &Mat<f64>, run: &Run) -> Result<Vec<f64>> {
        let slopes = self.link.residuals(residuals);
        let gradient =
            if self.is_precise { Features::gradient::<f64> } else { Features::gradient::<f32> };
        gradient(self.features, &slopes, &self.latest().shares, run).map(flatten)
    }

    pub(super) fn times(&self, matrix: &Mat<f64>, flat: &[f64], run: &Run) -> Result<Vec<f64>> {
        product(matrix.as_ref(), self.matrix(flat), run).map(flatten)
    }
}

impl Smooth for Objective<'_> {
    fn value(&mut self, x: &[f64], run: &Run) -> Result<f64> {
        let scores =
            if self.is_precise { Features::scores::<f64> } else { Features::scores::<f32> };
        let (pooled, shares) = scores(self.features, self.matrix(x), run)?;
        let scores = self.link.scores(pooled);
        if !scores.is_all_finite() {
            return Ok(f64::INFINITY);
        }
        let fit = self.loss.fit(&scores, &mut self.intercepts);
        let product = match self.quadratic {
            Quadratic::Identity => x.into(),
            Quadratic::Inverted([matrix, _]) | Quadratic::Matrix(matrix) => {
                self.times(matrix, x, run)?
            }
        };
        let value = self.link.loss_factor() * fit.value + dot(x, &product);
        self.latest = Some(Latest { scores, shares, fit, product });
        Ok(value)
    }

    fn gradient(&mut self, run: &Run) -> Result<Vec<f64>> {
        let Latest { fit, product, .. } = self.latest();
        let mut gradient = self.correlate(&-&fit.residuals, run)?;
        add_scaled(&mut gradient, 2.0, product);
        Ok(gradient)
    }

    fn precondition(&self, vector: &mut [f64], run: &Run) -> Result<()> {
        if let Quadratic::Inverted([_, inverse]) = self.quadratic {
            vector.copy_from_slice(&self.times(inverse, vector, run)?);
        }
        Ok(())
    }

    fn rounding(&self) -> f64 {
        if self.is_precise { 1e-13 } else { 1e-6 }
    }
}

fn flatten(matrix: Mat<f64>) -> Vec<f64> {
    (0..matrix.ncols()).flat_map(|column| matrix.col_as_slice(column)).copied().collect()
}
