//! The caller's numbers, in whichever element type and layout they came.
//!
//! In every interface a sample is a row. Inside, a block of samples is a column-major `faer::Mat`
//! with one sample a column, as in the papers, so each sample is contiguous.

mod csr;
mod element;
mod matrix;
mod reading;
mod rescaling;

use csr::Csr;
pub use csr::Indices;
pub(crate) use element::{Element, MAX_MAGNITUDE, require_usable, why_unusable, with_values};
pub use element::{Elements, f16};
pub use matrix::Matrix;
pub(crate) use reading::{STRIP, rows_a_task};
pub(crate) use rescaling::Rescaling;
