//! What a distance means: the metric, standardising, PCA and kernels.

pub mod kernel;
mod metric;
mod samples;
pub mod scaling;

pub use metric::Metric;
pub use samples::Samples;
