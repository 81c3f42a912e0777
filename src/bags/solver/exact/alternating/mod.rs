//! The fast method for l2_l21, which alternates between the bags' θ and the instances' α.
//!
//! Write B = SK, so that G = SKSᵀ. For a given θ the classes part, and the best α of each minimises
//! h(α) + ρ αᵀKα − θᵀBα, which has none of the loss's stiffness. That α gives the scores
//! Bα = Gθ / 2ρ + o, where the offset o = −Sv / 2ρ is the effect of sparsity. Holding o leaves an l2
//! problem for the next θ = 2ρβ. Each such round raises the dual, and momentum on o speeds that up.
//!
//! Each half is solved only as well as the gap calls for. The rounds stop when the gap in
//! [`certificate`] is within `tol`, or give way to Newton's steps if it stalls.

mod certificate;
mod class;
mod descent;
mod fitness;

use faer::{Mat, Scale};

use super::newton::{self, Stop};
use super::problem::{Point, Problem, add_multiple, inner};
use super::ridge::Ridge;
use crate::bags::solver::sparsity::Sparsity;
use crate::linalg::slice_mut;
use crate::run::{Report, Result, Run};
use certificate::Certificate;
use class::{Class, support};
pub(in crate::bags) use fitness::kernel_room;
use fitness::{MAX_SUPPORT, suits};

/// The l2 problem is solved to this share of the last round's gap, and α to this share of the part
/// that was not α's own. Neither is ever left rougher than its limit.
const BAGS_SHARE: f64 = 0.1;
const BAGS_LIMIT: f64 = 0.02;
const WEIGHTS_SHARE: f64 = 0.2;
const WEIGHTS_LIMIT: f64 = 0.006;
const MAX_BAGS_STEPS: usize = 100;
const MAX_MOMENTUM: f64 = 0.7;
/// Kα is computed from the exact K once rounding is this share of the gap.
const MAX_ROUNDING: f64 = 0.4;
/// It gives up after this many rounds that do not halve the gap.
const PATIENCE: usize = 15;

pub(super) struct Alternation<'a> {
    mu: f64,
    /// The l2 problem, and its β with scores that include the offset.
    bags: Problem<'a>,
    beta: Point,
    ridge: Ridge,
    /// The last α whose Kα came from the exact K.
    anchor: Mat<f64>,
}

impl<'a> Alternation<'a> {
    /// None if the method does not suit the problem.
    pub fn new(problem: &Problem<'a>, run: &Run) -> Result<Option<Self>> {
        let (design, loss) = (problem.design, problem.loss.clone());
        let mu = match problem.sparsity {
            Sparsity::Exclusive(mu) if suits(design, loss.columns(), mu) => mu,
            _ => return Ok(None),
        };
        let bags = Problem::new(design, loss, Sparsity::None, problem.ridge, run)?;
        let (beta, ridge) = (bags.origin()?, Ridge::new(&bags)?);
        Ok(Some(Self { mu, bags, beta, ridge, anchor: problem.origin()?.weights }))
    }

    /// If this stops short of `tol` with steps to spare, it has given up. Kα is then exact.
    pub fn minimize(
        &mut self,
        problem: &mut Problem,
        point: &mut Point,
        Stop { tol, max_iter, stage }: Stop,
        run: &Run,
    ) -> Result<Report> {
        self.bags.loss.lambda = problem.loss.lambda;
        let mut offset = &self.beta.scores - &self.beta.smoothed;
        let (mut gap, mut other_gap, mut streak) = (1.0f64, 1.0f64, 0.0);
        let (mut round, mut halved, mut halved_at) = (0, f64::INFINITY, 0);
        loop {
            round += 1;
            let rough = Stop {
                tol: BAGS_LIMIT.min(BAGS_SHARE * gap),
                max_iter: MAX_BAGS_STEPS,
                stage: stage.at(gap.ln() / tol.ln()),
            };
            let (_, fit) =
                newton::minimize(&mut self.ridge, &mut self.bags, &mut self.beta, rough, run)?;
            let target = problem.correlate(&self.beta.weights, run)? * Scale(2.0 * problem.ridge);
            if round == 1 {
                self.rescale(problem, point, &target);
            }
            let needed = f64::max(0.5 * tol, 0.9 * tol - other_gap);
            let goal = WEIGHTS_LIMIT.min(WEIGHTS_SHARE * other_gap).max(needed)
                * self.bags.objective(&self.beta, &fit);
            let pull = self.improve_weights(problem, point, &target, goal, round, run)?;

            let Certificate { primal, dual, sparse_gap, rounding } =
                self.certify(problem, point, &fit, &pull, run)?;
            let report = Report::from_bounds(primal, dual, round, tol);
            if report.converged {
                return Ok(report);
            }
            if report.gap < 0.5 * halved {
                (halved, halved_at) = (report.gap, round);
            }
            let is_over =
                round >= max_iter.min(halved_at + PATIENCE) || is_too_dense(problem, point);
            if is_over || rounding > MAX_ROUNDING * (primal - dual) {
                *point = problem.point(point.weights.clone(), &point.intercepts, run)?;
                self.anchor.copy_from(&point.weights);
            }
            if is_over {
                return Ok(report);
            }
            streak = if report.gap < gap { streak + 1.0 } else { 0.0 };
            (gap, other_gap) = (report.gap, (report.gap - sparse_gap / primal).max(0.0));
            self.move_offset(&mut offset, point, MAX_MOMENTUM.min(streak / (streak + 3.0)));
        }
    }

    /// After a change of λ, most of α's way is a change of scale. `target` is 2ρBᵀβ.
    fn rescale(&mut self, problem: &Problem, point: &mut Point, target: &Mat<f64>) {
        let penalty = problem.sparse_value(&point.weights) + problem.ridge_value(point);
        if penalty > 0.0 {
            let factor = Scale(inner(target, &point.weights) / (2.0 * penalty));
            for matrix in [&mut point.weights, &mut point.smoothed, &mut self.anchor] {
                *matrix *= factor;
            }
        }
    }

    /// Moves α towards the best for this β, until its own gap is about `goal`. Returns v.
    fn improve_weights(
        &self,
        problem: &mut Problem,
        point: &mut Point,
        target: &Mat<f64>,
        goal: f64,
        round: usize,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let (design, mu, ridge) = (problem.design, self.mu, problem.ridge);
        let pull_at = |point: &Point| target - &point.smoothed * Scale(2.0 * ridge);
        let (mut pull, goal) = (pull_at(point), goal / target.ncols() as f64);
        let columns: Vec<_> = point.weights.col_iter_mut().zip(pull.col_iter_mut()).collect();
        run.for_each(columns, |(weights, pull)| {
            let (weights, pull) = (slice_mut(weights), slice_mut(pull));
            let random = fastrand::Rng::with_seed(round as u64);
            Class { design, mu, ridge, weights, pull, random }.improve(goal, run)
        })?;
        if design.kernel.is_none() {
            *point = problem.point(point.weights.clone(), &point.intercepts, run)?;
            return Ok(pull_at(point));
        }
        point.scores = problem.scores(&point.weights, run)?;
        point.smoothed = (target - &pull) * Scale(0.5 / ridge);
        Ok(pull)
    }

    /// Sets `offset` to what α makes it, and gives the l2 problem one that lies beyond.
    fn move_offset(&mut self, offset: &mut Mat<f64>, point: &Point, momentum: f64) {
        let next = &point.scores - &self.beta.smoothed;
        self.beta.scores.copy_from(&point.scores);
        add_multiple(&mut self.beta.scores, momentum, &(&next - &*offset));
        *offset = next;
    }
}

fn is_too_dense(problem: &Problem, Point { weights, .. }: &Point) -> bool {
    problem.design.kernel.is_none()
        && (0..weights.ncols()).any(|column| support(weights.col_as_slice(column)) > MAX_SUPPORT)
}
