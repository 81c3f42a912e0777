//! The logistic loss of the bags' scores, at the intercepts that suit those scores best.
//!
//! Minimising over the intercepts here leaves the solvers with α alone, and makes θ dual feasible.

use faer::{Mat, MatRef};

use super::fit::Fit;
use crate::bags::expansion::best_class;
use crate::bags::labels::Targets;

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
    let best = best_class(scores);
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
