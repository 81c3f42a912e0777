//! Squared distances between samples, in the scaled units of [`Samples`](super::Samples).

mod assign;
mod median;
mod ruler;
mod tiles;

pub use assign::assign;
pub use median::median_squared_distance;
pub(crate) use ruler::{Ruler, keep_least, measure_pairs};
pub use tiles::Block;
