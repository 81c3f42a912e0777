//! The solvers: [`exact`] gives every instance a weight, and [`bounded`] only a basis of them.
//! [`witnesses`] finds where softmax pooling, which is not convex, should start.

pub(super) mod bounded;
pub(super) mod exact;
mod fit;
pub(super) mod loss;
mod sparsity;
pub(super) mod witnesses;

use super::model::expansion::Term;
use super::stage::Stage;
use crate::run::{Report, Result, Run};

/// The training bags under one γ.
pub(super) enum Design<'a> {
    Exact(exact::design::Design<'a>),
    Bounded(Box<bounded::Design<'a>>),
}

impl Design<'_> {
    pub fn gamma(&self) -> f64 {
        match self {
            Self::Exact(design) => design.gamma,
            Self::Bounded(design) => design.basis.kernel.gamma,
        }
    }
}

/// Solves for one λ after another.
pub(super) enum Minimizer<'a> {
    Exact(exact::Minimizer<'a>),
    Bounded(bounded::Minimizer<'a>),
}

impl Minimizer<'_> {
    /// The λ at which the data begin to outweigh the penalty.
    pub fn lambda0(&self) -> f64 {
        match self {
            Self::Exact(minimizer) => minimizer.lambda0(),
            Self::Bounded(minimizer) => minimizer.lambda0(),
        }
    }

    /// The intercepts of every class at this λ, and its weights on the basis.
    pub fn solve(&mut self, lambda: f64, stage: Stage, run: &Run) -> Result<(Term, Report)> {
        match self {
            Self::Exact(minimizer) => minimizer.solve(lambda, stage, run),
            Self::Bounded(minimizer) => minimizer.solve(lambda, stage, run),
        }
    }
}
