//! Weighted graphs on the samples, and the neighbour search that builds them.

mod edges;

pub use edges::{Edge, Graph};
