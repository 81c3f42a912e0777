//! Weighted graphs on the samples.

mod edges;
mod forest;
mod weights;

pub use edges::{Edge, Graph};
pub(crate) use forest::{Adjacency, Arc, Forest};
#[cfg(test)]
pub(crate) use weights::WeightGraphs;
pub(crate) use weights::weight_graphs;
pub use weights::{GraphOptions, dissimilarity_graph, similarity_graph};
