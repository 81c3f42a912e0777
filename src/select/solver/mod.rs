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
//! where an edge carries at most 2·λ2·θ or 2·λ3·ρ. Every solver stops when (primal − dual) / primal
//! is at most `tol`. The fast one first solves with all but a few edges [`fused`], and goes on to a
//! [`general`] method only if more of them break.

mod basis;
mod features;
mod fused;
mod fusion;
mod general;
mod groups;
mod path;
mod problem;
mod scatter;
mod solution;

pub(super) use features::Features;
pub(super) use path::solve;
pub(super) use problem::Problem;
pub(super) use solution::Solution;
