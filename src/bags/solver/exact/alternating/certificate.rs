//! The gap between a round's α and its θ, which need not belong to each other.
//!
//! With θ from the l2 problem's probabilities P, r = θ − 2ρβ and v = 2ρ(Bᵀβ − Kα), this is a lower
//! bound on the optimum, and one that is only of second order in r:
//!
//! ```text
//! entropy(P) / λ − ρ αᵀKα − rᵀBα − rᵀGr / 4ρ − h*(v)
//! ```
//!
//! Kα may come from K in single precision, so the most that this could hide is taken off.

use faer::Mat;

use super::Alternation;
use crate::bags::solver::exact::problem::{Point, Problem, add_multiple, inner};
use crate::bags::solver::fit::Fit;
use crate::run::{Result, Run};

pub(super) struct Certificate {
    pub primal: f64,
    pub dual: f64,
    /// The part of their difference that α alone could close.
    pub sparse_gap: f64,
    /// The part that stands for K's rounding.
    pub rounding: f64,
}

impl Alternation<'_> {
    /// `fit` is the l2 problem's, and `pull` is v. It also fits the point's intercepts.
    pub(super) fn certify(
        &self,
        problem: &Problem,
        point: &mut Point,
        fit: &Fit,
        pull: &Mat<f64>,
        run: &Run,
    ) -> Result<Certificate> {
        point.intercepts.clone_from(&self.beta.intercepts);
        let (sparse, smooth) = (problem.sparse_value(&point.weights), problem.ridge_value(point));
        let primal = problem.fit(point).value + sparse + smooth;
        let mut rest = fit.residuals.clone();
        add_multiple(&mut rest, -2.0 * problem.ridge, &self.beta.weights);
        let length = inner(&rest, &self.bags.correlate(&rest, run)?).max(0.0);
        let mismatch = inner(&rest, &point.scores) + length / (4.0 * problem.ridge);
        let conjugate = problem.conjugate(pull, self.mu);
        let rounding = self.rounding(problem, &point.weights, pull);
        let dual = problem.loss.entropy(fit, 1.0) - smooth - mismatch - conjugate - rounding;
        Ok(Certificate {
            primal,
            dual: if fit.is_balanced { dual } else { 0.0 },
            sparse_gap: sparse + conjugate - inner(&point.weights, pull),
            rounding,
        })
    }

    /// The most that the exact K could add to 2ρ αᵀKα + h*(v).
    fn rounding(&self, problem: &Problem, weights: &Mat<f64>, pull: &Mat<f64>) -> f64 {
        let Some(kernel) = problem.design.kernel else { return 0.0 };
        let largest = f64::from((0..kernel.nrows()).map(|i| kernel[(i, i)]).fold(1e-30, f32::max));
        // Half the spacing of single precision, below the next power of 2.
        let spacing = (largest.log2().ceil() - 25.0).exp2();
        let bags = &problem.design.instances.bags;
        let of_column = |column: usize| {
            let (own, pull) = (weights.col(column), pull.col_as_slice(column));
            let error = 2.0 * problem.ridge * spacing * (own - self.anchor.col(column)).norm_l1();
            let peak = |bag| problem.sparsity.dual_norm(&pull[bags.span(bag)]);
            let peaks: f64 = (0..bags.count()).map(|bag| 2.0 * peak(bag) + error).sum();
            error * (own.norm_l1() + peaks / (4.0 * self.mu))
        };
        (0..weights.ncols()).map(of_column).sum()
    }
}
