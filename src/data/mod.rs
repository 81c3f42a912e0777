//! The caller's numbers, and the dense arithmetic on them.
//!
//! In every interface a sample is a row. Inside, a block of samples is a column-major `faer::Mat`
//! with one sample a column, as in the papers, so each sample is contiguous.

// The hidden modules are public only for the benchmarks and the tests.
#[doc(hidden)]
pub mod dense;
pub mod distances;
pub mod kernel;
pub(crate) mod line;
mod matrix;
mod samples;
pub mod scaling;
#[doc(hidden)]
pub mod simd;
pub(crate) mod spectrum;

pub use matrix::{Elements, Matrix};
use matrix::{STRIP, rows_a_task};
pub use samples::Samples;
pub(crate) use samples::why_unusable;
