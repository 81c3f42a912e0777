//! The solvers.

pub(super) mod exact;
mod fit;
mod loss;
mod sparsity;
