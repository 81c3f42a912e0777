//! Squared distances between samples, in the scaled units of [`Samples`](crate::space::Samples).
//!
//! Every result is defined by the f64 distances of `ruler`, but few are ever computed. Samples are
//! rounded to 16-bit `codes`, whose `products` cost half as much as those of f32 and have a known
//! error. `tiles` of these estimates are screened into `shortlists`, and the ruler settles only
//! what the estimates leave in doubt. A `table` is the exception: it keeps the estimates.

mod assign;
mod below;
mod codes;
mod copies;
mod frame;
pub(crate) mod line;
mod median;
mod nearest;
mod points;
mod products;
mod ranking;
mod ruler;
pub(crate) mod search;
mod shortlists;
mod sketch;
mod table;
mod tiles;
mod tolerance;

pub use assign::assign;
pub(crate) use below::{below, list_below};
pub(crate) use codes::Codes;
pub(crate) use copies::{Copies, fingerprint};
pub(crate) use frame::Frame;
pub use median::median_squared_distance;
pub(crate) use median::{Bracket, MAX_EXACT_MEDIAN};
pub use nearest::{Neighbor, Neighbors, nearest};
pub(crate) use points::Points;
pub(crate) use products::{LANES, Line};
pub(crate) use ranking::{Ranking, Side, keep_least};
pub(crate) use ruler::{Ruler, measure, measure_pairs};
pub use search::Search;
pub(crate) use shortlists::Shortlists;
pub(crate) use sketch::Sketch;
pub(crate) use table::Table;
pub(crate) use tiles::{Panel, TILE_ROWS, Tile, TileSpace};
