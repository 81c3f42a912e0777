//! Representatives of a collection.

pub mod coverage;
pub mod outliers;
pub mod prototypes;
