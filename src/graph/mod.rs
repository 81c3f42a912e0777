//! Weighted graphs on the samples.

mod edges;
mod forest;
mod weights;

pub use crate::neighbors::{Neighbor, Neighbors, Search, nearest};
pub use edges::{Edge, Graph};
pub(crate) use forest::{Adjacency, Arc, Forest};
pub use weights::{
    GraphOptions, WeightGraphs, dissimilarity_graph, similarity_graph, weight_graphs,
};
