//! Solves the problem of *Representative Selection with Structured Sparsity*.
//!
//! With the n samples as the columns of X, and each edge counted in both directions:
//!
//! ```text
//! minimise over V (n × n)   ½‖X − XV‖² + λ1 Σ ‖rowᵢ V‖₂
//!                           + λ2 Σ θᵢⱼ ‖rowᵢ V − rowⱼ V‖₁ + λ3 Σ ρᵢⱼ ‖colᵢ V − colⱼ V‖₁
//! ```
//!
//! SDS has λ2 = λ3 = 0, and SMRS also makes each column of V sum to 1. The dual is
//!
//! ```text
//! maximise over R   ⟨R, X⟩ − ½‖R‖²   such that   ‖xᵢᵀR − (flows out of row i)‖₂ ≤ λ1 for all i,
//! ```
//!
//! where the flow on an edge is at most its capacity, 2·λ2·θ or 2·λ3·ρ. At the optimum R = X − XV.
//! As a column of the dictionary, xᵢ is an *atom*; xᵢᵀR is its *correlation*, and the norm in its
//! constraint its *dual score*. Rows or columns that an edge makes equal are *fused*.
//!
//! Every solver stops when (primal − dual) / primal is at most `tol`:
//!
//! - [`newton`] assumes that all but a few edges fuse, and checks that they do;
//! - [`admm`] goes on from its solution if they do not;
//! - [`fista`] is the paper's algorithm.

mod admm;
mod basis;
mod components;
mod dense;
mod features;
mod fista;
mod newton;
mod path;
mod problem;
mod solution;
mod tasks;
mod tree_flows;

pub(super) use basis::Basis;
pub(super) use features::Features;
pub(super) use path::{Optimum, solve};
pub(super) use problem::Problem;
pub(super) use solution::Solution;
