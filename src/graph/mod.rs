//! Weighted graphs on the samples, and the neighbour search that builds them.

mod edges;
mod neighbors;
mod search;
mod weights;

pub use edges::{Edge, Graph};
pub use neighbors::{Neighbor, Neighbors, nearest};
pub use search::Search;
pub use weights::{
    GraphOptions, WeightGraphs, dissimilarity_graph, similarity_graph, weight_graphs,
};
