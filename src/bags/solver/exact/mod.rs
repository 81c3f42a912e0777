//! The exact convex problem, with a weight for every instance: penalty(α) + loss(Bα + b) / λ.
//!
//! Write the penalty as h(α) + ρ · Σ α_cᵀKα_c, where h is the part that makes α sparse. With P the
//! bags' probabilities at the best intercepts, θ = (Y − P) / λ and v = Bᵀθ − 2ρKα, the value
//!
//! ```text
//! entropy(P) / λ − ρ · Σ α_cᵀKα_c − h*(v)
//! ```
//!
//! is a lower bound on the optimum. For a norm h, θ is first scaled into the dual ball. A solve
//! stops when that bound is within `tol` of the objective.
//!
//! With two classes α_0 = −α_1 at the optimum, so only α_1 is kept, and the objective is halved.
//! With l2 alone α_j = w_g β_g, so the unknowns are β, and both B and K become the bags' kernel G.

pub(crate) mod design;
mod fista;
mod gram;
mod newton;
mod pairs;
mod problem;
mod proximal;
mod ridge;

use faer::Mat;

use super::loss::Loss;
use super::sparsity::Sparsity;
use crate::bags::BagOptions;
use crate::bags::input::labels::Targets;
use crate::bags::model::expansion::Term;
use crate::bags::stage::Stage;
use crate::linalg::zeros;
use crate::run::{Report, Result, Run, Solver};
use design::Design;
use newton::{Method, Stop};
use problem::{Point, Problem};

/// A cold start lowers λ by this factor at a time, which keeps Newton's steps short.
const CONTINUATION: f64 = 1e-3;
/// The gap at which the solves on the way down stop.
const ROUGH_TOL: f64 = 0.1;

/// Solves for one λ after another, each from the solution before.
pub(crate) struct Minimizer<'a> {
    problem: Problem<'a>,
    options: &'a BagOptions,
    /// None for FISTA.
    method: Option<Box<dyn Method>>,
    point: Point,
    lambda0: f64,
    /// The λ that `point` belongs to.
    reached: f64,
}

impl<'a> Minimizer<'a> {
    pub fn new(
        design: &'a Design<'a>,
        targets: &'a Targets,
        bag_weights: &'a [f64],
        options: &'a BagOptions,
        mu: f64,
        run: &Run,
    ) -> Result<Self> {
        let sparsity = Sparsity::new(options.penalty, mu);
        let loss = Loss::new(targets, bag_weights, options.fit_intercept);
        let problem = Problem::new(design, loss, sparsity, 1.0 - mu, run)?;
        let (point, lambda0) = (problem.origin()?, problem.lambda0(run)?);
        let method: Option<Box<dyn Method>> = match sparsity {
            _ if options.solver == Solver::Fista => None,
            Sparsity::None => Some(Box::new(ridge::Ridge::new(&problem)?)),
            _ => Some(Box::new(proximal::Proximal::new(&problem, run)?)),
        };
        Ok(Self { problem, options, method, point, lambda0, reached: lambda0 })
    }

    /// The λ at which the data begin to outweigh the penalty.
    pub fn lambda0(&self) -> f64 {
        self.lambda0
    }

    /// The weights and intercepts of every class at this λ.
    pub fn solve(&mut self, lambda: f64, stage: Stage, run: &Run) -> Result<(Term, Report)> {
        let mut stop = Stop { tol: self.options.tol, max_iter: self.options.max_iter(), stage };
        let mut spent = 0;
        while self.options.solver == Solver::Auto && lambda < 0.5 * CONTINUATION * self.reached {
            let rough =
                Stop { tol: ROUGH_TOL, max_iter: stop.max_iter / 8, stage: stage.part(0, 8) };
            let steps = self.minimize(CONTINUATION * self.reached, rough, run)?.iterations;
            (spent, stop.max_iter) = (spent + steps, stop.max_iter - steps);
        }
        let report = self.minimize(lambda, stop, run)?;
        let objective = report.objective * self.problem.loss.copies();
        Ok((self.term()?, Report { objective, iterations: report.iterations + spent, ..report }))
    }

    fn minimize(&mut self, lambda: f64, stop: Stop, run: &Run) -> Result<Report> {
        let Self { problem, point, method, .. } = self;
        problem.loss.lambda = lambda;
        self.reached = lambda.min(self.lambda0);
        match method {
            Some(method) => newton::minimize(method.as_mut(), problem, point, stop, run),
            None => fista::minimize(problem, point, stop, run),
        }
    }

    /// The point with a row for every instance and a column for every class.
    fn term(&self) -> Result<Term> {
        let Problem { design, loss, sparsity, .. } = &self.problem;
        let bags = &design.instances.bags;
        let mut weights: Mat<f64> = zeros(bags.instance_count(), loss.classes(), "the weights")?;
        let mut intercepts = Vec::new();
        for class in 0..loss.classes() {
            let (column, sign) = loss.column_of(class);
            let (known, out) =
                (self.point.weights.col_as_slice(column), weights.col_as_slice_mut(class));
            for (bag, pooling) in design.pooling_weights.iter().enumerate() {
                for instance in bags.span(bag) {
                    out[instance] = sign
                        * if *sparsity == Sparsity::None {
                            pooling * known[bag]
                        } else {
                            known[instance]
                        };
                }
            }
            intercepts.push(sign * self.point.intercepts[column]);
        }
        Ok(Term { gamma: design.gamma, weights, intercepts })
    }
}
