//! The caller's bags and labels: checked, scaled, and compared by the kernel.

pub(super) mod bags;
pub(super) mod instances;
pub(super) mod labels;
mod pooling;
pub(super) mod precomputed;
pub(super) mod single;
pub(super) mod source;
pub(super) mod tiles;
