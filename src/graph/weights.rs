//! The two weight graphs of SSDS. With d the squared distance:
//!
//! - similarity joins mutual nearest neighbours, with weight exp(−d / bandwidth);
//! - dissimilarity joins mutual farthest neighbours, with weight d / max d.

use super::Graph;
use crate::data::Matrix;
use crate::neighbors::measure_pairs;
use crate::neighbors::search::{Recall, Request, Search, search};
use crate::run::{Bounds, Options, Result, Run, options};
use crate::space::{Metric, Samples, Space};

options! {
    /// How the weight graphs are built.
    pub struct GraphOptions {
        /// How far apart two samples are. With `precomputed`, X is the n x n distances.
        metric: Metric = Metric::Euclidean,
        /// Give each feature a mean of 0 and a variance of 1 first.
        standardize: bool = false,
        /// Two samples are similar if each is among this many nearest to the other.
        n_similar: usize = 2,
        /// Two samples are dissimilar if each is among this many farthest from the other.
        n_dissimilar: usize = 3,
        /// The squared distance at which similarity falls to 1/e. The default is twice the median
        /// squared distance.
        bandwidth: Option<f64> = None => Bounds::POSITIVE,
        /// How neighbours are found. `auto` is exact up to 100,000 distinct samples, and at any
        /// size with up to 4 features.
        neighbors: Search = Search::Auto,
    }
}

/// Both weight graphs of one collection.
#[derive(Clone, Debug, PartialEq)]
pub struct WeightGraphs {
    /// Mutual nearest neighbours.
    pub similarity: Graph,
    /// Mutual farthest neighbours.
    pub dissimilarity: Graph,
    /// Whether the neighbours came from the approximate search.
    pub approximate: bool,
}

/// Builds both graphs in one pass over the pairs. A count of 0 leaves that graph without edges.
pub(crate) fn weight_graphs(
    samples: &Samples,
    options: &GraphOptions,
    recall: Recall,
    run: &Run,
) -> Result<WeightGraphs> {
    options.validate()?;
    let mut storage = Vec::new();
    let samples = &samples.by_rows(&mut storage, run)?;
    let request = Request {
        counts: [options.n_similar, options.n_dissimilar],
        mutual_only: true,
        median: options.n_similar > 0 && options.bandwidth.is_none(),
        method: options.neighbors,
        recall,
    };
    let found = search(samples, &request, run)?;
    let [near, far] =
        [found.neighbors[0].mutual_pairs(run)?, found.neighbors[1].mutual_pairs(run)?];
    let graph = |pairs: &[[u32; 2]], distances: Vec<f64>, weight: &dyn Fn(f64) -> f64| {
        let edges = pairs.iter().zip(distances);
        Graph::new(samples.count(), edges.map(|(&[i, j], d)| (i as usize, j as usize, weight(d))))
    };

    let bandwidth = match options.bandwidth {
        Some(bandwidth) => bandwidth * samples.scale() * samples.scale(),
        None => 2.0 * found.median,
    };
    // Copies keep their weight of 1 as the bandwidth falls to 0.
    let closeness = |d: f64| if d > 0.0 { (-d / bandwidth).exp() } else { 1.0 };
    let similarity = graph(&near, measure_pairs(samples, &near, run)?, &closeness)?;

    let distances = measure_pairs(samples, &far, run)?;
    let greatest = distances.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let dissimilarity = graph(&far, distances, &|d| d / greatest)?;
    Ok(WeightGraphs { similarity, dissimilarity, approximate: found.approximate })
}

/// The graph of mutual nearest neighbours among the rows of `x`.
pub fn similarity_graph(x: Matrix, options: &GraphOptions, run: &Run) -> Result<Graph> {
    Ok(graphs_of(x, &GraphOptions { n_dissimilar: 0, ..options.clone() }, run)?.similarity)
}

/// The graph of mutual farthest neighbours among the rows of `x`.
pub fn dissimilarity_graph(x: Matrix, options: &GraphOptions, run: &Run) -> Result<Graph> {
    Ok(graphs_of(x, &GraphOptions { n_similar: 0, ..options.clone() }, run)?.dissimilarity)
}

fn graphs_of(x: Matrix, options: &GraphOptions, run: &Run) -> Result<WeightGraphs> {
    options.validate()?;
    let space = Space::new(x, options.metric, options.standardize, run)?;
    weight_graphs(&space.samples(run)?.centered(), options, Recall::HIGH, run)
}
