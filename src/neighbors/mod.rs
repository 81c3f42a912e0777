//! Squared distances between samples, in the scaled units of [`Samples`](crate::space::Samples).
//!
//! Every result is defined by the f64 distances of `exact`, but few are ever computed. Samples are
//! rounded to 16-bit `quantized`, whose `products` cost half as much as those of f32 and have a known
//! error. `tiles` of these estimates are screened into `shortlists`, and the ruler settles only
//! what the estimates leave in doubt. A `table` is the exception: it keeps the estimates.

mod assign;
mod below;
mod copies;
mod exact;
mod median;
mod nearest;
mod pca_bound;
mod points;
mod products;
pub(crate) mod projection;
mod quantized;
mod quantizer;
pub(crate) mod search;
mod shortlists;
mod table;
mod tiles;
mod tolerance;
mod top_k;

pub use assign::assign;
pub(crate) use below::{below, list_below};
pub(crate) use copies::{Copies, fingerprint};
pub(crate) use exact::{ExactDistance, measure, measure_pairs};
pub use median::median_squared_distance;
pub(crate) use median::{MAX_EXACT_MEDIAN, MedianBracket};
pub use nearest::{Neighbor, Neighbors, nearest};
pub(crate) use pca_bound::PcaBound;
pub(crate) use points::Points;
pub(crate) use products::{LANES, Lanes};
pub(crate) use quantized::Quantized;
pub(crate) use quantizer::Quantizer;
pub use search::Search;
pub(crate) use shortlists::Shortlists;
pub(crate) use table::Table;
pub(crate) use tiles::{Panel, TILE_ROWS, Tile, TileSpace};
pub(crate) use top_k::{Side, TopK, keep_least};
