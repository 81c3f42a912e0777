//! Coverage, outliers and prototypes, against brute force.

mod coverage;
mod medoids;
mod outliers;

use crate::data::Matrix;
use crate::run::Run;
use crate::space::Samples;

/// Samples stored row after row.
#[derive(Clone)]
struct Data {
    values: Vec<f64>,
    dim: usize,
}

impl Data {
    /// Sample `i` lies within ±1, in each feature, of centre `i % clusters`.
    fn blobs(count: usize, dim: usize, clusters: usize, spread: f64, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let centers: Vec<f64> = (0..clusters * dim).map(|_| spread * rng.f64()).collect();
        let values = (0..count * dim).map(|at| centers[at % centers.len()] + rng.f64() - rng.f64());
        Self { values: values.collect(), dim }
    }

    /// `count` samples that repeat the first `distinct` in turn, give or take `noise`.
    fn repeated(&self, distinct: usize, count: usize, noise: f64) -> Self {
        let mut rng = fastrand::Rng::with_seed(0);
        let cycle = self.values[..distinct * self.dim].iter().cycle().take(count * self.dim);
        Self { values: cycle.map(|value| value + noise * rng.f64()).collect(), dim: self.dim }
    }

    fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().map(|&value| change(value)).collect(), dim: self.dim }
    }

    fn then(&self, more: &Self) -> Self {
        Self { values: [&self.values[..], &more.values[..]].concat(), dim: self.dim }
    }

    fn count(&self) -> usize {
        self.values.len() / self.dim
    }

    fn matrix(&self) -> Matrix<'_> {
        Matrix::from_rows(&self.values, self.count(), self.dim).unwrap()
    }

    fn samples(&self) -> Samples<'_> {
        Samples::new(self.matrix(), "X", &Run::new()).unwrap()
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        let row = |i: usize| &self.values[i * self.dim..][..self.dim];
        row(a).iter().zip(row(b)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
    }

    fn nearest(&self, sample: usize, picks: &[usize]) -> f64 {
        picks.iter().map(|&pick| self.distance(sample, pick)).fold(f64::INFINITY, f64::min)
    }

    /// The sum of the distances to the nearest pick.
    fn cost(&self, picks: &[usize]) -> f64 {
        (0..self.count()).map(|sample| self.nearest(sample, picks)).sum()
    }
}

fn count_distinct(values: impl IntoIterator<Item = usize>) -> usize {
    values.into_iter().collect::<std::collections::HashSet<_>>().len()
}
