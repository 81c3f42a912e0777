//! How a solve ended, in the same terms for every solver.

use super::choice;

choice! {
    /// Which algorithm minimises the objective. Both stop on the same certificate.
    pub enum Solver {
        /// The fast solver.
        Auto = "auto",
        /// The papers' accelerated proximal gradient method.
        Fista = "fista",
    }
}

/// The outcome of a solve. Hitting a limit still gives a result, with `converged` false.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// The objective at the returned point.
    pub objective: f64,
    /// (primal − dual) / primal: the objective is within this share of the optimum.
    pub gap: f64,
    /// The steps taken.
    pub iterations: usize,
    /// Whether the gap reached the tolerance.
    pub converged: bool,
}

impl Report {
    /// Reports a non-negative objective and a lower bound on its optimum.
    pub fn from_bounds(primal: f64, dual: f64, iterations: usize, tol: f64) -> Self {
        let gap = if primal <= 0.0 { 0.0 } else { (primal - dual.max(0.0)) / primal };
        // Rounding can put the bound just above the objective; `max` would also hide a NaN.
        let gap = if gap < 0.0 { 0.0 } else { gap };
        Self { objective: primal, gap, iterations, converged: gap <= tol }
    }
}
