//! Metrics, element types and sparse rows, each against the same data held as plain f64 rows.

mod curation;
mod deduplicate;
mod dense;
mod precomputed;
mod sparse;

use repsel::Metric;
use repsel::data::Matrix;
use repsel::graph::{Graph, GraphOptions, dissimilarity_graph, similarity_graph};
use repsel::run::Run;
use repsel::select::prototypes::{PrototypeOptions, Prototypes, prototypes};
use repsel::select::{SelectOptions, Selection, select};

/// Row-major samples.
#[derive(Clone)]
pub struct Data {
    values: Vec<f64>,
    dim: usize,
}

impl Data {
    fn from_fn(count: usize, dim: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        Self { values: (0..count * dim).map(|at| entry(at / dim, at % dim)).collect(), dim }
    }

    /// Samples about eight centres.
    fn clusters(count: usize, dim: usize, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let centers = Self::from_fn(8, dim, |_, _| 6.0 * rng.f64() - 3.0);
        Self::from_fn(count, dim, |i, j| centers.row(i % 8)[j] + rng.f64())
    }

    fn count(&self) -> usize {
        self.values.len() / self.dim
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.dim..][..self.dim]
    }

    fn rows(&self, rows: &[usize]) -> Self {
        Self::from_fn(rows.len(), self.dim, |i, j| self.row(rows[i])[j])
    }

    fn matrix(&self) -> Matrix<'_> {
        Matrix::from_rows(&self.values, self.count(), self.dim).unwrap()
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        self.row(a).iter().zip(self.row(b)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
    }

    /// The sum of the distances to the nearest pick.
    fn cost(&self, picks: &[usize]) -> f64 {
        let least = |i| picks.iter().map(|&pick| self.distance(i, pick)).fold(f64::MAX, f64::min);
        (0..self.count()).map(least).sum()
    }

    /// Rows of unit length, with a last feature that marks those of zeros.
    fn normalized(&self) -> Self {
        let norm = |i| self.row(i).iter().map(|x| x * x).sum::<f64>().sqrt();
        let norms: Vec<f64> = (0..self.count()).map(norm).collect();
        Self::from_fn(self.count(), self.dim + 1, |i, j| match self.row(i).get(j) {
            Some(value) => value / norms[i].max(1e-300),
            None => f64::from(norms[i] == 0.0),
        })
    }

    fn standardized(&self) -> Self {
        let count = self.count();
        let mean = |term: &dyn Fn(usize) -> f64| (0..count).map(term).sum::<f64>() / count as f64;
        let means: Vec<f64> = (0..self.dim).map(|j| mean(&|i| self.row(i)[j])).collect();
        let deviation = |j: usize| mean(&|i| (self.row(i)[j] - means[j]).powi(2)).sqrt();
        let deviations: Vec<f64> = (0..self.dim).map(deviation).collect();
        Self::from_fn(count, self.dim, |i, j| match deviations[j] > 1e-14 * means[j].abs() {
            true => (self.row(i)[j] - means[j]) / deviations[j],
            false => 0.0,
        })
    }
}

/// A matrix, and how to measure it.
#[derive(Clone, Copy)]
struct Input<'a>(Matrix<'a>, Metric, bool);

impl<'a> Input<'a> {
    fn plain(data: &'a Data) -> Self {
        Self(data.matrix(), Metric::Euclidean, false)
    }

    fn graphs(self) -> [Graph; 2] {
        let options = GraphOptions { metric: self.1, standardize: self.2, ..Default::default() };
        [similarity_graph, dissimilarity_graph].map(|of| of(self.0, &options, &Run::new()).unwrap())
    }

    fn try_prototypes(self, k: usize) -> repsel::run::Result<Prototypes> {
        let options =
            PrototypeOptions { metric: self.1, standardize: self.2, ..Default::default() };
        prototypes(self.0, k, None, &options, &Run::new())
    }

    fn prototypes(self, k: usize) -> Prototypes {
        self.try_prototypes(k).unwrap()
    }

    fn select_options(self) -> SelectOptions {
        SelectOptions { metric: self.1, standardize: self.2, ..Default::default() }
    }

    fn select(self, k: usize) -> Selection {
        select(self.0, Some(k), &self.select_options(), &Run::new()).unwrap()
    }

    fn outlier_scores(self) -> Vec<f64> {
        repsel::select::outlier_scores(self.0, &self.select_options(), &Run::new()).unwrap()
    }

    fn error(self) -> String {
        self.try_prototypes(1).unwrap_err().to_string()
    }
}

fn assert_same_graphs(input: Input, expected: &Data) {
    for (graph, expected) in input.graphs().iter().zip(Input::plain(expected).graphs()) {
        let ends = |graph: &Graph| Vec::from_iter(graph.edges().iter().map(|e| (e.from, e.to)));
        assert_eq!(ends(graph), ends(&expected));
        let mut pairs = graph.edges().iter().zip(expected.edges());
        assert!(pairs.all(|(a, b)| (a.weight - b.weight).abs() < 1e-8));
    }
}

/// The stated cost is the true one, and within 0.5% of that of the plain rows' prototypes.
fn assert_same_cost(input: Input, expected: &Data, k: usize) {
    let (found, plain) = (input.prototypes(k), Input::plain(expected).prototypes(k));
    assert!((found.cost - expected.cost(&found.indices)).abs() <= 1e-9 * found.cost);
    assert!(found.cost <= 1.005 * plain.cost, "{} against {}", found.cost, plain.cost);
}

fn assert_same_scores(input: Input, expected: &Data) {
    let pairs = input.outlier_scores().into_iter().zip(Input::plain(expected).outlier_scores());
    pairs.for_each(|(a, b)| assert!((a - b).abs() < 0.05 * (1.0 + b.abs()), "{a} against {b}"));
}
