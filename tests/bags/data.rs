//! Seeded bags.

use std::f64::consts::TAU;

use repsel::bags::{BagOptions, Bags, Classifier, Labels, Output, Penalty};
use repsel::data::Matrix;
use repsel::run::Run;

pub const PENALTIES: [Penalty; 5] =
    [Penalty::L21, Penalty::L2L21, Penalty::L2, Penalty::L1, Penalty::Group];

/// Instances stored row after row, bag after bag.
#[derive(Clone, Debug)]
pub struct Data {
    pub values: Vec<f64>,
    pub dim: usize,
    pub ids: Vec<usize>,
    pub classes: Vec<usize>,
}

impl Data {
    /// Noise from 0 to 1. In each bag, the first instance has `signal` added to its class's feature.
    pub fn new(
        count: usize,
        most: usize,
        dim: usize,
        classes: usize,
        signal: f64,
        seed: u64,
    ) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let classes = (0..count).map(|bag| bag % classes).collect();
        let mut data = Self { values: Vec::new(), dim, ids: Vec::new(), classes };
        for bag in 0..count {
            let (start, size) = (data.values.len(), rng.usize(1..=most));
            data.ids.extend(vec![bag; size]);
            data.values.extend((0..size * dim).map(|_| rng.f64()));
            data.values[start + data.classes[bag] % dim] += signal;
        }
        data
    }

    /// Bags of one size, of standard normal noise.
    pub fn normal(count: usize, size: usize, dim: usize, classes: usize, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let normal = |_| (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
        Self {
            values: (0..count * size * dim).map(normal).collect(),
            dim,
            ids: (0..count * size).map(|row| row / size).collect(),
            classes: (0..count).map(|bag| bag % classes).collect(),
        }
    }

    pub fn easy(seed: u64) -> Self {
        Self::new(30, 5, 4, 3, 3.0, seed)
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().map(|&value| change(value)).collect(), ..self.clone() }
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.dim..][..self.dim]
    }

    pub fn bags(&self) -> Bags<'_> {
        let x = Matrix::from_rows(&self.values, self.ids.len(), self.dim).unwrap();
        Bags::from_ids(x, &self.ids, self.classes.len()).unwrap()
    }

    pub fn labels(&self) -> Labels {
        Labels::Numbers(self.classes.iter().map(|&class| class as f64).collect())
    }

    pub fn fit(&self, options: &BagOptions) -> Classifier {
        Classifier::fit(&self.bags(), &self.labels(), options, &Run::new()).unwrap()
    }

    pub fn probabilities(&self, model: &Classifier) -> Vec<f64> {
        model.evaluate(&self.bags(), Output::BagProbabilities, &Run::new()).unwrap()
    }
}
