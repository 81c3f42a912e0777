//! The logistic loss of the bags' scores, at the intercepts that suit those scores best.
//!
//! Minimising over the intercepts here leaves the solvers with α alone, and makes θ dual feasible.

use faer::Mat;

use super::fit::Fit;
use crate::bags::input::labels::Targets;
use crate::linalg::simd::{exponentiate, vectorized};

/// The intercepts are best when each class's θ sums to this share of all of |θ|.
const BALANCED: f64 = 1e-13;
/// A step in the intercepts this short changes the curvature too little to overshoot.
const SAFE_STEP: f64 = 0.25;
const MAX_INTERCEPT_STEPS: usize = 100;

#[derive(Clone)]
pub(crate) struct Loss<'a> {
    targets: &'a Targets,
    bag_weights: &'a [f64],
    has_intercept: bool,
    pub lambda: f64,
}

impl<'a> Loss<'a> {
    pub fn new(targets: &'a Targets, bag_weights: &'a [f64], has_intercept: bool) -> Self {
        Self { targets, bag_weights, has_intercept, lambda: 1.0 }
    }

    /// The same loss with other weights on the bags.
    pub fn reweighted<'b>(&'b self, bag_weights: &'b [f64]) -> Loss<'b> {
        Loss { bag_weights, ..self.clone() }
    }

    pub fn classes(&self) -> usize {
        self.targets.classes.count()
    }

    /// The number of columns of α that are kept.
    pub fn columns(&self) -> usize {
        self.targets.columns()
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
    pub fn fit(&self, scores: &Mat<f64>, intercepts: &mut [f64]) -> Fit {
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

    fn at(&self, scores: &Mat<f64>, intercepts: &[f64]) -> Fit {
        let (count, copies, hidden) =
            (scores.nrows(), self.copies(), self.classes() - self.columns());
        let mut probabilities = Mat::zeros(count, self.classes());
        for (column, intercept) in intercepts.iter().enumerate() {
            let pairs = probabilities.col_as_slice_mut(hidden + column).iter_mut();
            pairs
                .zip(scores.col_as_slice(column))
                .for_each(|(out, z)| *out = copies * (z + intercept));
        }
        let labels = self.targets.of_bag.iter().enumerate();
        let own: Vec<f64> =
            labels.clone().map(|(bag, &label)| probabilities[(bag, label)]).collect();
        let Softmax { likeliest, largest, rest } = softmax(&mut probabilities);
        let weights: Vec<f64> =
            self.bag_weights.iter().map(|weight| weight / self.lambda).collect();
        let mut residuals = Mat::zeros(count, self.columns());
        for column in 0..self.columns() {
            let pairs = probabilities.col_as_slice(hidden + column).iter().zip(&weights);
            let out = residuals.col_as_slice_mut(column).iter_mut();
            out.zip(pairs).for_each(|(out, (p, weight))| *out = -weight * p);
        }
        let (mut value, mut size) = (0.0, 0.0);
        for (bag, &label) in labels {
            let right = probabilities[(bag, label)];
            let wrong = if likeliest[bag] == label { rest[bag] * right } else { 1.0 - right };
            if label >= hidden {
                residuals[(bag, label - hidden)] = weights[bag] * wrong;
            }
            value += weights[bag] * (largest[bag] - own[bag] + rest[bag].ln_1p()) / copies;
            size += weights[bag] * wrong;
        }
        let is_balanced = !self.has_intercept
            || residuals.col_iter().all(|column| column.sum().abs() <= BALANCED * size);
        let factors = weights.iter().map(|weight| copies * weight).collect();
        let mut fit = Fit {
            value,
            residuals,
            probabilities,
            likeliest,
            factors,
            intercept_factor: None,
            is_balanced,
        };
        fit.intercept_factor = self.has_intercept.then(|| fit.factor_intercepts(size));
        fit
    }

    /// The dual value of the loss at `share` · θ.
    pub fn entropy(&self, fit: &Fit, share: f64) -> f64 {
        let term = |p: f64| if p > 0.0 { -p * p.ln() } else { 0.0 };
        let of_bag = |(bag, &label): (usize, &usize)| {
            let others = (0..self.classes()).filter(|&class| class != label);
            let others = others.map(|class| share * fit.probabilities[(bag, class)]);
            let wrong: f64 = others.clone().sum();
            let right = if wrong < 1.0 { -(1.0 - wrong) * (-wrong).ln_1p() } else { 0.0 };
            self.bag_weights[bag] * (right + others.map(term).sum::<f64>())
        };
        self.targets.of_bag.iter().enumerate().map(of_bag).sum::<f64>()
            / (self.lambda * self.copies())
    }
}

/// For each bag, what keeps the digits of a probability near 1.
struct Softmax {
    likeliest: Vec<usize>,
    /// That class's score.
    largest: Vec<f64>,
    /// The odds against it.
    rest: Vec<f64>,
}

/// Turns each row of scores into probabilities.
fn softmax(scores: &mut Mat<f64>) -> Softmax {
    let (count, classes) = scores.shape();
    let (mut likeliest, mut largest) = (vec![0; count], scores.col_as_slice(0).to_vec());
    let mut rest = vec![0.0; count];
    vectorized(
        #[inline(always)]
        || {
            for class in 1..classes {
                let leaders = likeliest.iter_mut().zip(&mut largest);
                for ((best, largest), &score) in leaders.zip(scores.col_as_slice(class)) {
                    (*best, *largest) =
                        if score > *largest { (class, score) } else { (*best, *largest) };
                }
            }
            for class in 0..classes {
                let odds = scores.col_as_slice_mut(class);
                odds.iter_mut().zip(&largest).for_each(|(score, largest)| *score -= largest);
                // The floor keeps products of probabilities out of the slow subnormal range.
                exponentiate(odds, |score| score.max(-300.0));
                for ((&odds, &best), rest) in odds.iter().zip(&likeliest).zip(&mut rest) {
                    *rest += if class == best { 0.0 } else { odds };
                }
            }
            for class in 0..classes {
                let odds = scores.col_as_slice_mut(class).iter_mut().zip(&rest);
                odds.for_each(|(odds, rest)| *odds /= 1.0 + rest);
            }
        },
    );
    Softmax { likeliest, largest, rest }
}
