//! The logistic loss of the bags' scores, at the intercepts that suit those scores best.
//!
//! Minimising over the intercepts here leaves the solvers with α alone, and makes θ dual feasible.

use faer::{Mat, MatRef};

use crate::bags::labels::Targets;
use crate::data::simd::dot;

/// The intercepts are best when each class's θ sums to this share of all of |θ|.
const BALANCED: f64 = 1e-13;
/// A step in the intercepts this short changes the curvature too little to overshoot.
const SAFE_STEP: f64 = 0.25;
const MAX_INTERCEPT_STEPS: usize = 100;

pub(super) struct Loss<'a> {
    targets: &'a Targets,
    bag_weights: &'a [f64],
    has_intercept: bool,
    pub lambda: f64,
}

/// The loss at some scores, with what its derivatives need. Matrices are bags × columns.
pub(super) struct Fit {
    pub value: f64,
    /// θ, the negative gradient.
    pub residuals: Mat<f64>,
    /// Classes × bags.
    probabilities: Mat<f64>,
    /// The factor on each bag's diag(p) − ppᵀ in the Hessian.
    factors: Vec<f64>,
    /// The Cholesky factor of the Hessian in the intercepts, if there are any.
    intercept_factor: Option<Mat<f64>>,
    /// Whether θ is dual feasible.
    pub is_balanced: bool,
}

impl<'a> Loss<'a> {
    pub fn new(targets: &'a Targets, bag_weights: &'a [f64], has_intercept: bool) -> Self {
        Self { targets, bag_weights, has_intercept, lambda: 1.0 }
    }

    pub fn classes(&self) -> usize {
        self.targets.classes.count()
    }

    /// The number of columns of α that are kept.
    pub fn columns(&self) -> usize {
        if self.classes() == 2 { 1 } else { self.classes() }
    }

    /// How many classes each kept column stands for.
    pub fn copies(&self) -> f64 {
        (self.classes() / self.columns()) as f64
    }

    /// The column that holds a class's weights, and their sign there.
    pub fn column_of(&self, class: usize) -> (usize, f64) {
        let hidden = self.classes() - self.columns();
        if class < hidden { (0, -1.0) } else { (class - hidden, 1.0) }
    }

    /// The labels less the classes' shares, and the loss of predicting those shares, at λ = 1.
    pub fn baseline(&self) -> (Mat<f64>, f64) {
        let mut totals = vec![0.0; self.classes()];
        for (&class, weight) in self.targets.of_bag.iter().zip(self.bag_weights) {
            totals[class] += weight;
        }
        let (total, hidden) = (totals.iter().sum::<f64>(), self.classes() - self.columns());
        let residuals = Mat::from_fn(self.bag_weights.len(), self.columns(), |bag, column| {
            let label = f64::from(self.targets.of_bag[bag] == column + hidden);
            self.bag_weights[bag] * (label - totals[column + hidden] / total)
        });
        (residuals, totals.iter().map(|own| own * (total / own).ln()).sum::<f64>() / self.copies())
    }

    /// Moves `intercepts` to their best values, by Newton's method in a trust region.
    pub fn fit(&self, scores: MatRef<f64>, intercepts: &mut [f64]) -> Fit {
        let (mut fit, mut radius) = (self.at(scores, intercepts), 4.0);
        for _ in 0..MAX_INTERCEPT_STEPS {
            if fit.is_balanced {
                break;
            }
            let mut step: Vec<f64> = fit.residuals.col_iter().map(|column| column.sum()).collect();
            fit.solve_intercepts(&mut step);
            let length = step.iter().fold(0.0, |length: f64, part| length.max(part.abs()));
            let share = (radius / length).min(1.0);
            let moved: Vec<f64> =
                intercepts.iter().zip(&step).map(|(b, step)| b + share * step).collect();
            let trial = self.at(scores, &moved);
            if trial.value < fit.value || share * length <= SAFE_STEP {
                intercepts.copy_from_slice(&moved);
                (fit, radius) = (trial, radius.max(4.0 * share * length));
                // The scores' own rounding limits how well they can be balanced.
                fit.is_balanced |= length <= 1e-10;
            } else {
                radius = share * length / 8.0;
            }
        }
        fit
    }

    fn at(&self, scores: MatRef<f64>, intercepts: &[f64]) -> Fit {
        let (count, classes, hidden) =
            (scores.nrows(), self.classes(), self.classes() - self.columns());
        let (mut probabilities, mut residuals) =
            (Mat::zeros(classes, count), Mat::zeros(count, self.columns()));
        let (mut value, mut size, copies) = (0.0, 0.0, self.copies());
        for (bag, &label) in self.targets.of_bag.iter().enumerate() {
            let own = probabilities.col_as_slice_mut(bag);
            for class in hidden..classes {
                own[class] = copies * (scores[(bag, class - hidden)] + intercepts[class - hidden]);
            }
            let (loss, wrong) = softmax(own, label);
            let weight = self.bag_weights[bag] / self.lambda;
            for class in hidden..classes {
                residuals[(bag, class - hidden)] =
                    weight * if class == label { wrong } else { -own[class] };
            }
            value += weight * loss / copies;
            size += weight * wrong;
        }
        let is_balanced = !self.has_intercept
            || residuals.col_iter().all(|column| column.sum().abs() <= BALANCED * size);
        let factors = self.bag_weights.iter().map(|weight| copies * weight / self.lambda).collect();
        let mut fit =
            Fit { value, residuals, probabilities, factors, intercept_factor: None, is_balanced };
        fit.intercept_factor = self.has_intercept.then(|| fit.factor_intercepts(size));
        fit
    }

    /// The dual value of the loss at `share` · θ.
    pub fn entropy(&self, fit: &Fit, share: f64) -> f64 {
        let term = |p: f64| if p > 0.0 { -p * p.ln() } else { 0.0 };
        let of_bag = |(bag, &label): (usize, &usize)| {
            let own = fit.probabilities.col_as_slice(bag).iter().enumerate();
            let others = own.filter(|&(class, _)| class != label).map(|(_, p)| share * p);
            let wrong: f64 = others.clone().sum();
            let right = if wrong < 1.0 { -(1.0 - wrong) * (-wrong).ln_1p() } else { 0.0 };
            self.bag_weights[bag] * (right + others.map(term).sum::<f64>())
        };
        self.targets.of_bag.iter().enumerate().map(of_bag).sum::<f64>()
            / (self.lambda * self.copies())
    }
}

/// Turns scores into probabilities. Returns the loss, and the probability of a wrong label.
fn softmax(scores: &mut [f64], label: usize) -> (f64, f64) {
    let best = crate::bags::expansion::best_class(scores);
    let (largest, behind) = (scores[best], scores[best] - scores[label]);
    let mut rest = 0.0;
    for (class, score) in scores.iter_mut().enumerate() {
        // The floor keeps products of probabilities out of the slow subnormal range.
        *score = if class == best { 1.0 } else { (*score - largest).max(-300.0).exp() };
        rest += if class == best { 0.0 } else { *score };
    }
    let share = 1.0 / (1.0 + rest);
    scores.iter_mut().for_each(|score| *score *= share);
    (behind + rest.ln_1p(), if best == label { rest * share } else { 1.0 - scores[label] })
}

impl Fit {
    /// The second derivative of each bag's loss in its scores for two columns.
    pub fn curvature(&self, first: usize, second: usize) -> Vec<f64> {
        let hidden = self.probabilities.nrows() - self.residuals.ncols();
        let (first, second) = (first + hidden, second + hidden);
        let of_bag = |(bag, factor): (usize, &f64)| {
            let p = self.probabilities.col_as_slice(bag);
            let other = match first == second {
                true if p[first] < 0.9 => 1.0 - p[first],
                true => p[..first].iter().chain(&p[first + 1..]).sum(),
                false => -p[second],
            };
            factor * p[first] * other
        };
        self.factors.iter().enumerate().map(of_bag).collect()
    }

    /// The Hessian times a change in the scores, with the intercepts following that change.
    pub fn curve(&self, change: MatRef<f64>) -> Mat<f64> {
        let mut shift = vec![0.0; change.ncols()];
        let direct = self.curve_shifted(change, &shift);
        if !self.has_intercept() {
            return direct;
        }
        shift.iter_mut().zip(direct.col_iter()).for_each(|(shift, column)| *shift = -column.sum());
        self.solve_intercepts(&mut shift);
        self.curve_shifted(change, &shift)
    }

    fn curve_shifted(&self, change: MatRef<f64>, shift: &[f64]) -> Mat<f64> {
        let (classes, columns) = (self.probabilities.nrows(), shift.len());
        let (mut out, mut moved) = (Mat::zeros(change.nrows(), columns), vec![0.0; classes]);
        for (bag, factor) in self.factors.iter().enumerate() {
            let p = self.probabilities.col_as_slice(bag);
            for column in 0..columns {
                moved[classes - columns + column] = change[(bag, column)] + shift[column];
            }
            // Measuring from the likeliest class keeps the digits of 1 − p.
            let base = moved[crate::bags::expansion::best_class(p)];
            let mean: f64 = p.iter().zip(&moved).map(|(p, moved)| p * (moved - base)).sum();
            for class in classes - columns..classes {
                out[(bag, class + columns - classes)] =
                    factor * p[class] * (moved[class] - base - mean);
            }
        }
        out
    }

    pub fn has_intercept(&self) -> bool {
        self.intercept_factor.is_some()
    }

    /// A shift of all intercepts changes nothing, so their Hessian needs a small ridge.
    fn factor_intercepts(&self, size: f64) -> Mat<f64> {
        let (classes, columns) = (self.probabilities.nrows(), self.residuals.ncols());
        let mut hessian = Mat::<f64>::zeros(classes, classes);
        for (bag, factor) in self.factors.iter().enumerate() {
            let p = self.probabilities.col_as_slice(bag);
            for class in 0..classes {
                let (column, own) =
                    (&mut hessian.col_as_slice_mut(class)[class + 1..], factor * p[class]);
                column
                    .iter_mut()
                    .zip(&p[class + 1..])
                    .for_each(|(entry, other)| *entry -= own * other);
            }
        }
        for class in 0..classes {
            let others = (0..classes)
                .filter(|&other| other != class)
                .map(|other| hessian[(other.max(class), other.min(class))]);
            hessian[(class, class)] = 1e-10 * size + f64::MIN_POSITIVE - others.sum::<f64>();
        }
        let mut factor = hessian.get(classes - columns.., classes - columns..).to_owned();
        crate::data::dense::cholesky(factor.as_mut());
        factor
    }

    /// Divides by the Cholesky factor of the intercepts' Hessian.
    pub fn whiten_intercepts(&self, values: &mut [f64]) {
        self.intercept_factor.iter().for_each(|factor| super::bounded::forward(factor, values));
    }

    fn solve_intercepts(&self, values: &mut [f64]) {
        self.whiten_intercepts(values);
        let Some(factor) = &self.intercept_factor else { return };
        for i in (0..values.len()).rev() {
            let column = factor.col_as_slice(i);
            values[i] = (values[i] - dot(&column[i + 1..], &values[i + 1..])) / column[i];
        }
    }
}
