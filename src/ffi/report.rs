//! The report of a solve.

use crate::run::Report;

/// How a solve ended.
#[repr(C)]
pub struct repsel_report {
    /// The objective at the returned point.
    objective: f64,
    /// The relative duality gap: the objective is within this share of the optimum.
    gap: f64,
    /// The steps taken.
    iterations: usize,
    /// Whether the gap reached the tolerance. If not, the result is the best so far.
    converged: bool,
}

impl From<Report> for repsel_report {
    fn from(Report { objective, gap, iterations, converged }: Report) -> Self {
        Self { objective, gap, iterations, converged }
    }
}
