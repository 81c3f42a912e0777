//! The caller's own feature vectors: their running statistics, and the distance between two.

use crate::data::Matrix;
use crate::linalg::simd::{add_scaled, dot, scale, squared_distance};
use crate::run::{Error, Result, memory};

/// The space of the feature vectors seen so far.
#[derive(Clone, Debug)]
pub(super) struct FeatureSpace {
    is_cosine: bool,
    standardize: bool,
    count: usize,
    mean: Vec<f64>,
    /// Each feature's sum of squared deviations from its mean.
    scatter: Vec<f64>,
    /// With `standardize`, each feature's reciprocal standard deviation; 0 if it is constant.
    factors: Vec<f64>,
    /// The mean squared distance of a transformed vector from their mean.
    variance: f64,
}

impl FeatureSpace {
    pub(super) fn new(is_cosine: bool, standardize: bool) -> Self {
        let (mean, scatter, factors) = Default::default();
        Self { is_cosine, standardize, count: 0, mean, scatter, factors, variance: 0.0 }
    }

    pub(super) fn dim(&self) -> usize {
        self.mean.len()
    }

    /// Reads the next vector and adds it to the statistics.
    pub(super) fn read(&mut self, matrix: &Matrix) -> Result<Vec<f64>> {
        let dim = matrix.rows() * matrix.cols();
        if self.count > 0 && dim != self.mean.len() {
            let text = format!("frame # has {dim} features; the others have {}", self.mean.len());
            return Err(Error::input(text).at(&[self.count]));
        }
        let mut values = memory::filled(0.0, dim, "a feature vector")?;
        matrix.read_rows(&Vec::from_iter(0..matrix.rows()), &mut values);
        if self.is_cosine && !self.standardize && !normalize(&mut values) {
            let text = "frame # is all zeros, so it has no cosine distance";
            return Err(Error::input(text).at(&[self.count]));
        }
        if self.count == 0 {
            memory::ensure::<f64>(&[4, dim], "a feature vector")?;
            (self.mean, self.scatter) = (values.clone(), vec![0.0; dim]);
        }
        self.observe(&values);
        Ok(values)
    }

    fn observe(&mut self, values: &[f64]) {
        self.count += 1;
        let share = 1.0 / self.count as f64;
        for ((value, mean), scatter) in values.iter().zip(&mut self.mean).zip(&mut self.scatter) {
            let change = value - *mean;
            *mean += change * share;
            *scatter += change * (value - *mean);
        }
        if self.standardize {
            let factor =
                |&scatter: &f64| if scatter > 0.0 { (scatter * share).powf(-0.5) } else { 0.0 };
            self.factors = self.scatter.iter().map(factor).collect();
        }
        self.variance = match (self.standardize, self.is_cosine) {
            (false, _) => self.scatter.iter().sum::<f64>() * share,
            (true, false) => self.factors.iter().filter(|&&factor| factor > 0.0).count() as f64,
            (true, true) => 1.0,
        };
    }

    /// A vector that `read` gave, in the metric's own space: centred, with a variance of 1.
    pub(super) fn transform(&self, values: &[f64]) -> Vec<f64> {
        let mut centered: Vec<f64> = values.iter().zip(&self.mean).map(|(x, m)| x - m).collect();
        centered.iter_mut().zip(&self.factors).for_each(|(value, factor)| *value *= factor);
        if self.standardize && self.is_cosine {
            normalize(&mut centered);
        } else if self.variance > 0.0 {
            scale(&mut centered, self.variance.powf(-0.5));
        }
        centered
    }

    /// The squared distance, as a share of that between two frames taken at random.
    pub(super) fn dissimilarity(&self, a: &[f64], b: &[f64]) -> f64 {
        if self.standardize {
            return 0.5 * squared_distance(&self.transform(a), &self.transform(b));
        }
        if self.variance > 0.0 { 0.5 * squared_distance(a, b) / self.variance } else { 0.0 }
    }
}

/// The mean of some vectors, which has less noise than any of them.
pub(super) fn mean<'a>(vectors: impl ExactSizeIterator<Item = &'a [f64]>) -> Vec<f64> {
    let (mut sum, share) = (Vec::new(), 1.0 / vectors.len() as f64);
    for vector in vectors {
        sum.resize(vector.len(), 0.0);
        add_scaled(&mut sum, share, vector);
    }
    sum
}

/// Scales a vector to unit length. False if it has none.
fn normalize(values: &mut [f64]) -> bool {
    let length = dot(values, values).sqrt();
    if length > 0.0 {
        scale(values, 1.0 / length);
    }
    length > 0.0
}
