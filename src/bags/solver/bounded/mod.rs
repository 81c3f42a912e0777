//! The problem on a bounded basis, for any pooling: only s instances may have a weight, so time and
//! memory are linear in the number of instances.
//!
//! ```text
//! minimise   h(α) + ρ Σ_c α_cᵀKα_c + loss(z) / λ,      α is s × C, and K is s × s
//! ```
//!
//! Under softmax pooling this is not convex. Replace each bag's soft maximum by its tangent at α,
//! which holds each instance's share of its bag fixed: z = Bα + o + b. That problem is convex, with
//! the same value and gradient at α. Its dual is that of [`exact`](super::exact), less θᵀo. A solve
//! stops when its gap is within `tol`. So under softmax the gap certifies a stationary point, and
//! under a linear pooling, where o is 0, the optimum on the basis.

pub(crate) mod basis;
pub(crate) mod features;
mod lbfgs;
pub(crate) mod objective;

use std::ops::Range;

use faer::{Mat, Scale};

use super::loss::Loss;
use super::sparsity::Sparsity;
use crate::bags::BagOptions;
use crate::bags::input::labels::Targets;
use crate::bags::model::expansion::Term;
use crate::bags::stage::Stage;
use crate::linalg::simd::{dot, scale};
use crate::linalg::{invert_positive, zeros};
use crate::run::{Error, Report, Result, Run, memory};
use basis::Basis;
use features::Features;
use lbfgs::{Lbfgs, Smooth};
use objective::{Latest, Link, Objective, Quadratic};

/// With l2 alone, this share of K's diagonal is added to it. It bounds the weights of near copies.
const JITTER: f64 = 1e-4;
/// Products in single precision cannot reach a smaller gap.
const SINGLE_TOL: f64 = 1e-5;
/// The most steps of a rough solve.
const ROUGH_STEPS: usize = 40;
/// After this many steps that better neither bound, `tol` is past what rounding allows.
const PATIENCE: usize = 100;
/// Under softmax, the default λ for this many bags. It grows as the root of their number.
const SOFTMAX_LAMBDA: (f64, usize) = (0.0075, 150);
/// The norm, in the kernel's space, of each function at which a softmax solve starts.
const START_NORM: f64 = 15.0;

/// The training bags on a basis.
pub(crate) struct Design<'a> {
    pub basis: Basis<'a>,
    pub features: Features,
    /// Under softmax pooling, the classes that have a function. In each bag of the features, the
    /// likeliest witness is then first.
    pub witness_classes: Option<&'a [usize]>,
}

/// Solves for one λ after another.
pub(crate) struct Minimizer<'a> {
    design: &'a Design<'a>,
    loss: Loss<'a>,
    link: Link,
    options: &'a BagOptions,
    sparsity: Sparsity,
    /// ρ.
    ridge: f64,
    /// A quadratic that stands for the whole penalty in a rough solve, and its inverse. With one
    /// member in each bag it is the penalty l2_l21 itself.
    surrogate: [Mat<f64>; 2],
    blocks: Vec<Range<usize>>,
    /// Under softmax every solve starts here. Otherwise it is the last solution.
    start: Vec<f64>,
    lambda0: f64,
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
        const WORKING_COPIES: usize = 64;
        let Design { basis, features, witness_classes } = design;
        let (link, functions) = match witness_classes {
            Some(classes) if targets.columns() == 1 => {
                (Link::Contrast(classes.to_vec()), classes.len())
            }
            _ => (Link::Direct, targets.columns()),
        };
        let size = basis.members.len();
        memory::ensure::<f64>(&[WORKING_COPIES * functions + 4 * size, size], "the weights")?;
        memory::ensure::<f64>(&[2 * functions, features.values.ncols()], "the scores")?;
        let (sparsity, ridge) = (Sparsity::new(options.penalty, mu), 1.0 - mu);
        let groups = basis.groups();
        let blocks = (0..functions * size).step_by(size).flat_map(|first| {
            groups.iter().map(move |group| first + group.start..first + group.end)
        });
        let mut minimizer = Self {
            design,
            loss: Loss::new(targets, bag_weights, options.fit_intercept),
            link,
            options,
            sparsity,
            ridge,
            surrogate: jittered(basis, ridge, mu, run)?,
            blocks: blocks.collect(),
            start: vec![0.0; functions * size],
            lambda0: 1.0,
        };
        if witness_classes.is_some() {
            minimizer.start_at_witnesses();
        }
        minimizer.lambda0 = minimizer.find_lambda0(run)?;
        Ok(minimizer)
    }

    pub fn lambda0(&self) -> f64 {
        self.lambda0
    }

    /// Each function starts high at the likeliest witnesses of its own bags, and low at the others'.
    fn start_at_witnesses(&mut self) {
        let Design { basis, features, .. } = self.design;
        let residuals = self.link.residuals(&self.loss.baseline().0);
        for (function, weights) in self.start.chunks_mut(basis.members.len()).enumerate() {
            for (bag, &residual) in residuals.col_as_slice(function).iter().enumerate() {
                if let Ok(slot) = basis.members.binary_search(&features.layout.bag(bag)[0]) {
                    weights[slot] = residual;
                }
            }
            let own = faer::ColRef::from_slice(weights);
            let square =
                own.transpose() * (&basis.gram * own) + JITTER * basis.unit * own.squared_norm_l2();
            scale(weights, START_NORM / (square * basis.unit).sqrt().max(1e-100));
        }
    }

    /// As in the exact problem. Under softmax a weak signal would make that too small, so unless
    /// the penalty is a norm it comes from the number of bags.
    fn find_lambda0(&self, run: &Run) -> Result<f64> {
        let (residuals, loss) = self.loss.baseline();
        let is_norm = matches!(self.sparsity, Sparsity::Entries | Sparsity::Groups);
        if self.design.witness_classes.is_some() && !is_norm {
            let growth = (residuals.nrows() as f64 / SOFTMAX_LAMBDA.1 as f64).sqrt();
            let unit = self.design.basis.unit;
            let scale = unit / (self.ridge + (1.0 - self.ridge) / unit);
            return Ok(SOFTMAX_LAMBDA.0 * growth * scale / self.options.default_share());
        }
        let mut objective = self.objective(1.0, Quadratic::Identity);
        objective.value(&self.start, run)?;
        let correlations = objective.correlate(&residuals, run)?;
        let norms = self.dual_norms(&correlations);
        let lambda0 = if is_norm {
            norms.fold(0.0, f64::max)
        } else {
            let smooth = match self.sparsity {
                Sparsity::None => objective.times(&self.surrogate[1], &correlations, run)?,
                _ => objective.times(
                    &jittered(&self.design.basis, 1.0, 0.0, run)?[1],
                    &correlations,
                    run,
                )?,
            };
            let smooth = dot(&correlations, &smooth);
            let sparse = norms.map(|norm| norm * norm).sum::<f64>().max(f64::MIN_POSITIVE);
            1.0 / (4.0 * loss * ((1.0 - self.ridge) / sparse + self.ridge / smooth))
        };
        let has_signal = correlations
            .iter()
            .any(|value| value.abs() > 1e-6 * self.design.basis.unit * residuals.norm_l2());
        Ok(if has_signal && lambda0 > 1e-100 { lambda0 } else { 1.0 })
    }

    fn objective<'b>(&'b self, lambda: f64, quadratic: Quadratic<'b>) -> Objective<'b> {
        let mut loss = self.loss.clone();
        loss.lambda = lambda;
        Objective::new(&self.design.features, loss, &self.link, quadratic)
    }

    fn dual_norms(&self, values: &[f64]) -> impl Iterator<Item = f64> {
        self.blocks.iter().map(|block| self.sparsity.dual_norm(&values[block.clone()]))
    }

    /// The scores of some bags, with a row for each class, after a rough solve on the surrogate in
    /// which the training bags have these weights.
    pub fn trial_scores(
        &self,
        lambda: f64,
        bag_weights: &[f64],
        held_out: &Features,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let mut loss = self.loss.reweighted(bag_weights);
        loss.lambda = lambda;
        let quadratic = Quadratic::Inverted(&self.surrogate);
        let mut objective = Objective::new(&self.design.features, loss, &self.link, quadratic);
        let (weights, _) = objective.descend(self.start.clone(), ROUGH_STEPS, run)?;
        let scores = self.link.scores(held_out.scores::<f32>(objective.matrix(&weights), run)?.0);
        Ok(Mat::from_fn(self.loss.classes(), scores.nrows(), |class, bag| {
            let (column, sign) = self.loss.column_of(class);
            sign * (scores[(bag, column)] + objective.intercepts[column])
        }))
    }

    /// The weights and intercepts of every class at this λ.
    pub fn solve(&mut self, lambda: f64, stage: Stage, run: &Run) -> Result<(Term, Report)> {
        let (tol, max_iter) = (self.options.tol, self.options.max_iter());
        let (smooth, quadratic) =
            (Quadratic::Inverted(&self.surrogate), &self.design.basis.gram * Scale(self.ridge));
        let (mut start, is_exclusive) =
            (self.start.clone(), matches!(self.sparsity, Sparsity::Exclusive(_)));
        let is_smooth =
            self.sparsity == Sparsity::None || (is_exclusive && self.blocks.len() == start.len());
        if is_exclusive && !is_smooth {
            // The surrogate's steps are preconditioned, so they cover most of the way much faster.
            start = self.objective(lambda, smooth).descend(start, ROUGH_STEPS, run)?.0;
        }
        let (quadratic, sparsity) = match is_smooth {
            true => (smooth, Sparsity::None),
            false => (Quadratic::Matrix(&quadratic), self.sparsity),
        };
        let mut objective = self.objective(lambda, quadratic);
        objective.is_precise = tol < SINGLE_TOL;
        let mut solver = Lbfgs::new(&mut objective, start, sparsity, &self.blocks, run)?;
        let (mut least_value, mut least_gap, mut improved_at) = (f64::INFINITY, f64::INFINITY, 0);
        let mut iteration = 0;
        let report = loop {
            let dual = self.lower_bound(&objective, &solver, run)?;
            let report = Report::from_bounds(solver.value, dual, iteration, tol);
            if solver.value < least_value * (1.0 - objective.rounding()) || report.gap < least_gap {
                (least_value, least_gap) =
                    (least_value.min(solver.value), least_gap.min(report.gap));
                improved_at = iteration;
            }
            stage.report(least_gap.ln() / tol.ln(), run)?;
            let is_over = report.converged || iteration >= max_iter.min(improved_at + PATIENCE);
            if is_over || !solver.step(&mut objective, run)? {
                break report;
            }
            iteration += 1;
        };
        let (term, weights) = (self.term(&objective, &solver.x)?, solver.x);
        if self.design.witness_classes.is_none() {
            self.start = weights;
        }
        let copies = self.loss.copies() / self.link.loss_factor();
        Ok((term, Report { objective: report.objective * copies, ..report }))
    }

    /// The dual value of the convex problem that is tangent at the solver's point.
    fn lower_bound(&self, objective: &Objective, solver: &Lbfgs, run: &Run) -> Result<f64> {
        let Latest { scores, fit, .. } = objective.latest();
        let (gradient, factor) = (&solver.gradient, self.link.loss_factor());
        let share = match self.sparsity {
            _ if !fit.is_balanced => return Ok(0.0),
            Sparsity::None => {
                let image = objective.times(&self.surrogate[1], gradient, run)?;
                return Ok(solver.value - dot(gradient, &image) / 4.0);
            }
            Sparsity::Exclusive(mu) if matches!(objective.quadratic, Quadratic::Inverted(_)) => {
                return Ok(solver.value - dot(gradient, gradient) / (4.0 * mu));
            }
            // The loss's terms cancel, which leaves the Fenchel-Young gap of h.
            Sparsity::Exclusive(mu) => {
                let conjugate =
                    self.dual_norms(gradient).map(|norm| norm * norm).sum::<f64>() / (4.0 * mu);
                return Ok(solver.value
                    - solver.penalty(&solver.x)
                    - conjugate
                    - dot(gradient, &solver.x));
            }
            _ => 1.0 / self.dual_norms(gradient).fold(1.0, f64::max),
        };
        let pooled =
            (0..scores.ncols()).map(|c| dot(scores.col_as_slice(c), fit.residuals.col_as_slice(c)));
        let offset = factor * pooled.sum::<f64>() + dot(gradient, &solver.x);
        Ok(factor * objective.loss.entropy(fit, share) - share * offset)
    }

    /// The solution with a column for every class.
    fn term(&self, objective: &Objective, flat: &[f64]) -> Result<Term> {
        let (known, classes) = (objective.matrix(flat), self.loss.classes());
        let mut weights = zeros(known.nrows(), classes, "the weights")?;
        let mut intercepts = Vec::new();
        for class in 0..classes {
            let (column, sign) = self.loss.column_of(class);
            intercepts.push(sign * objective.intercepts[column]);
            let own = match &self.link {
                Link::Direct => Some(known.col(column) * Scale(sign)),
                Link::Contrast(own) => {
                    own.iter().position(|&c| c == class).map(|at| known.col(at).to_owned())
                }
            };
            own.iter().for_each(|own| weights.col_mut(class).copy_from(own));
        }
        Ok(Term { gamma: self.design.basis.kernel.gamma, weights, intercepts })
    }
}

/// ρK + μI, with μ at least the jitter, and its inverse.
fn jittered(basis: &Basis, ridge: f64, mu: f64, run: &Run) -> Result<[Mat<f64>; 2]> {
    let mut matrix = &basis.gram * Scale(ridge);
    (0..matrix.nrows()).for_each(|j| matrix[(j, j)] += mu.max(JITTER * ridge * basis.unit));
    let inverse = invert_positive(matrix.clone(), run)?;
    Ok([matrix, inverse.ok_or_else(|| Error::input("the kernel is not positive semi-definite"))?])
}
