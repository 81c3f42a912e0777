//! Searches by distance: nearest and farthest neighbours, the nearest pick, tables, and copies.
//!
//! Squared distances are in the scaled units of [`Samples`](crate::space::Samples), and every
//! result is defined by those that `exact` computes in f64. For dense rows few of those are needed.
//! The rows are quantised to 16 bits, whose products cost half as much as those of f32 and have a
//! known error bound. Each sample keeps a shortlist of the others that the bound cannot rule out,
//! and only those are measured exactly. A [`Table`] is the exception: it keeps the estimates.
//!
//! Sparse rows and precomputed distances are measured exactly from the start.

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
mod radius;
pub(crate) mod search;
mod shortlists;
mod table;
mod tiles;
mod tolerance;
mod top_k;

pub use assign::assign;
pub(crate) use assign::assign_first;
pub(crate) use below::{below, list_below};
use copies::fingerprint;
pub(crate) use copies::{Copies, originals};
pub(crate) use exact::{ExactDistance, measure, measure_pairs};
pub use median::median_squared_distance;
use median::{MAX_EXACT_MEDIAN, MedianBracket};
pub use nearest::nearest;
use pca_bound::PcaBound;
pub(crate) use points::Points;
pub(crate) use products::{LANES, Lanes};
use quantized::Quantized;
pub(crate) use quantizer::Quantizer;
pub(crate) use radius::greedy_net;
pub use search::Search;
use shortlists::Shortlists;
pub(crate) use table::Table;
use tiles::{Panel, TILE_ROWS, Tile, TileSpace};
pub(crate) use top_k::{Side, TopK, keep_least};
