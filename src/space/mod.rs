//! What a distance means: the metric, standardising, PCA and kernels.

pub mod kernel;
mod metric;
mod moments;
mod pairwise;
mod precomputed;
mod principal;
mod rotation;
mod samples;
pub mod scaling;
mod sparse;

pub use metric::Metric;
pub(crate) use metric::Space;
pub use moments::Moments;
pub(crate) use pairwise::{Pairwise, Targets};
pub(crate) use principal::principal_coordinates;
pub(crate) use rotation::rotated;
pub use samples::Samples;
