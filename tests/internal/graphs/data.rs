//! Seeded data, and the plain definitions that the searches must agree with.

use crate::data::Matrix;
use crate::graph::{Graph, GraphOptions, WeightGraphs, weight_graphs};
use crate::linalg::simd::squared_distance;
use crate::neighbors::search::Recall;
use crate::run::Run;
use crate::space::Samples;

pub type Edges = Vec<(usize, usize, f64)>;

/// Samples stored row after row.
#[derive(Clone)]
pub struct Data {
    pub values: Vec<f64>,
    pub dim: usize,
}

impl Data {
    pub fn from_fn(count: usize, dim: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        Self { values: (0..count * dim).map(|at| entry(at / dim, at % dim)).collect(), dim }
    }

    pub fn uniform(count: usize, dim: usize, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        Self::from_fn(count, dim, |_, _| rng.f64())
    }

    /// Whole numbers below `levels`, which make many ties.
    pub fn integers(count: usize, dim: usize, levels: u8, seed: u64) -> Self {
        Self::uniform(count, dim, seed).map(|value| (value * f64::from(levels)).floor())
    }

    /// Samples near a subspace of `rank` dimensions.
    pub fn low_rank(count: usize, dim: usize, rank: usize, seed: u64) -> Self {
        let (places, axes) = (Self::uniform(count, rank, seed), Self::uniform(dim, rank, seed + 1));
        let mut rng = fastrand::Rng::with_seed(seed + 2);
        Self::from_fn(count, dim, |i, j| {
            let terms = places.row(i).iter().zip(axes.row(j));
            terms.map(|(place, axis)| place * (axis - 0.5)).sum::<f64>() + 0.05 * rng.f64()
        })
    }

    /// `count` samples that repeat these in turn, give or take `noise`.
    pub fn repeated(&self, count: usize, noise: f64) -> Self {
        let mut rng = fastrand::Rng::with_seed(9);
        Self::from_fn(count, self.dim, |i, j| self.row(i % self.count())[j] + noise * rng.f64())
    }

    pub fn then(&self, more: &Self) -> Self {
        Self { values: [&self.values[..], &more.values[..]].concat(), dim: self.dim }
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().map(|&value| change(value)).collect(), dim: self.dim }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.dim
    }

    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.dim..][..self.dim]
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::from_rows(&self.values, self.count(), self.dim).unwrap()
    }

    pub fn samples(&self) -> Samples<'_> {
        Samples::new(self.matrix(), "X", &Run::new()).unwrap().centered()
    }

    pub fn graphs(&self, options: &GraphOptions) -> WeightGraphs {
        weight_graphs(&self.samples(), options, Recall::HIGH, &Run::new()).unwrap()
    }

    pub fn distance(&self, a: usize, b: usize) -> f64 {
        squared_distance(self.row(a), self.row(b))
    }

    pub fn median(&self) -> f64 {
        let count = self.count();
        let mut all: Vec<f64> =
            (0..count * count).map(|at| self.distance(at / count, at % count)).collect();
        let middles = [(all.len() - 1) / 2, all.len() / 2];
        middles.map(|at| *all.select_nth_unstable_by(at, f64::total_cmp).1).iter().sum::<f64>()
            / 2.0
    }

    /// The `k` nearest (`sign` 1) or farthest (−1) other samples, in rising order of index.
    pub fn neighbors(&self, owner: usize, k: usize, sign: f64) -> Vec<usize> {
        let others = (0..self.count()).filter(|&other| other != owner);
        least(others.map(|other| (sign * self.distance(owner, other), other)).collect(), k)
    }

    /// The pairs that are each other's neighbours, with their squared distance.
    pub fn mutual(&self, k: usize, sign: f64) -> Edges {
        let lists: Vec<_> = (0..self.count()).map(|i| self.neighbors(i, k, sign)).collect();
        let pairs =
            lists.iter().enumerate().flat_map(|(i, list)| list.iter().map(move |&j| (i, j)));
        let pairs = pairs.filter(|&(i, j)| i < j && lists[j].contains(&i));
        pairs.map(|(i, j)| (i, j, self.distance(i, j))).collect()
    }
}

/// The indices of the `k` least keys. Of those within 1e-8 of the last place, the lowest win.
pub fn least(mut entries: Vec<(f64, usize)>, k: usize) -> Vec<usize> {
    let k = k.min(entries.len());
    if k == 0 {
        return Vec::new();
    }
    let last = entries.select_nth_unstable_by(k - 1, |a, b| a.0.total_cmp(&b.0)).1.0;
    entries.retain(|entry| entry.0 <= last + 1e-8 * last.abs());
    entries.sort_by_key(|entry| (entry.0 >= last - 1e-8 * last.abs(), entry.1));
    let mut indices: Vec<usize> = entries[..k].iter().map(|entry| entry.1).collect();
    indices.sort_unstable();
    indices
}

pub fn edges(graph: &Graph) -> Edges {
    graph.edges().iter().map(|edge| (edge.from as usize, edge.to as usize, edge.weight)).collect()
}

pub fn counts(n_similar: usize, n_dissimilar: usize) -> GraphOptions {
    GraphOptions { n_similar, n_dissimilar, ..GraphOptions::default() }
}

#[track_caller]
pub fn assert_edges(graph: &Graph, expected: &Edges, tolerance: f64) {
    let found = edges(graph);
    let ends = |edges: &Edges| edges.iter().map(|edge| (edge.0, edge.1)).collect::<Vec<_>>();
    assert_eq!(ends(&found), ends(expected));
    for (found, expected) in found.iter().zip(expected) {
        assert!((found.2 - expected.2).abs() <= tolerance, "{found:?} is not {expected:?}");
    }
}

/// Checks both graphs against their definitions.
#[track_caller]
pub fn assert_exact(data: &Data, options: &GraphOptions) {
    let graphs = data.graphs(options);
    assert!(!graphs.approximate);
    let weigh = |mut edges: Edges, weight: &dyn Fn(f64) -> f64| {
        edges.iter_mut().for_each(|edge| edge.2 = weight(edge.2));
        edges.retain(|edge| edge.2 > 0.0);
        edges
    };
    let bandwidth = options.bandwidth.unwrap_or_else(|| 2.0 * data.median());
    let closeness = |d: f64| if d > 0.0 { (-d / bandwidth).exp() } else { 1.0 };
    let near = data.mutual(options.n_similar, 1.0);
    assert_edges(&graphs.similarity, &weigh(near, &closeness), 1e-11);
    let far = data.mutual(options.n_dissimilar, -1.0);
    let greatest = far.iter().fold(0.0, |most, edge| edge.2.max(most));
    assert_edges(&graphs.dissimilarity, &weigh(far, &|d| d / greatest), 1e-11);
}
