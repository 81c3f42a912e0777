//! Scores of bags that a model never saw: how good they are, and the calibration that suits them.

use faer::Mat;

use crate::bags::input::labels::Targets;
use crate::bags::model::calibration::Calibration;
use crate::bags::model::expansion::{best_class, log_sum_exp};
use crate::bags::solver::loss::Loss;

/// The log of the scale lies in this range, with a standard normal prior. That keeps it finite
/// where every held-out bag is right.
const LOG_SCALES: [f64; 2] = [-5.0, 3.0];
const SECTIONS: usize = 20;

#[derive(Clone)]
pub(crate) struct HeldOutScores {
    pub bags: Vec<usize>,
    /// Classes × those bags.
    pub scores: Mat<f64>,
}

/// How well some scores did. Bags count by their class weights.
#[derive(Clone, Copy)]
pub(crate) struct Quality {
    pub accuracy: f64,
    pub log_loss: f64,
}

impl HeldOutScores {
    pub fn new(classes: usize) -> Self {
        Self { bags: Vec::new(), scores: Mat::zeros(classes, 0) }
    }

    /// Adds some bags, given the score of each class for each position among them.
    pub fn extend(&mut self, bags: &[usize], score: impl Fn(usize, usize) -> f64) {
        let (classes, known) = self.scores.shape();
        self.scores.resize_with(classes, known + bags.len(), |class, at| score(class, at - known));
        self.bags.extend(bags);
    }

    /// None if there are no bags.
    pub fn quality(&self, targets: &Targets, bag_weights: &[f64]) -> Option<Quality> {
        let (mut total, mut right, mut loss) = (0.0, 0.0, 0.0);
        for (at, &bag) in self.bags.iter().enumerate() {
            let (scores, class, weight) =
                (self.scores.col_as_slice(at), targets.of_bag[bag], bag_weights[bag]);
            total += weight;
            right += if best_class(scores) == class { weight } else { 0.0 };
            loss += weight * (log_sum_exp(scores.iter().copied()) - scores[class]);
        }
        (total > 0.0).then(|| Quality { accuracy: right / total, log_loss: loss / total })
    }

    /// Finds the likeliest calibration, and applies it to these scores.
    ///
    /// The scale shrinks them towards the classes' shares. Two classes also get a shift; with more,
    /// the shifts would be too many to learn from the same bags.
    pub fn calibrate(
        &mut self,
        targets: &Targets,
        bag_weights: &[f64],
        has_intercept: bool,
    ) -> Calibration {
        let classes = targets.classes.count();
        let mut priors = vec![0.0; classes];
        if has_intercept {
            targets
                .of_bag
                .iter()
                .zip(bag_weights)
                .for_each(|(&class, weight)| priors[class] += weight);
            priors.iter_mut().for_each(|total| *total = total.ln());
        }
        let mut own = targets.subset(&self.bags);
        let mean =
            self.bags.iter().map(|&bag| bag_weights[bag]).sum::<f64>() / self.bags.len() as f64;
        let mut weights: Vec<f64> = self.bags.iter().map(|&bag| bag_weights[bag] / mean).collect();
        let has_shift = has_intercept && classes == 2;
        if has_shift {
            // One more bag of each class, at the boundary, is the shift's prior.
            own.of_bag.extend([0, 1]);
            weights.extend([1.0; 2]);
        }
        let loss = Loss::new(&own, &weights, has_shift);
        let try_scale = |log_scale: f64| {
            let scale = log_scale.exp();
            let mut shifts: Vec<f64> = priors.iter().map(|prior| (1.0 - scale) * prior).collect();
            let score = |class: usize, at: usize| match at < self.bags.len() {
                true => scale * self.scores[(class, at)] + shifts[class],
                false => 0.0,
            };
            let columns = match classes {
                2 => Mat::from_fn(weights.len(), 1, |at, _| 0.5 * (score(1, at) - score(0, at))),
                _ => Mat::from_fn(weights.len(), classes, |at, class| score(class, at)),
            };
            let mut intercepts = vec![0.0; loss.columns()];
            let value = loss.copies() * loss.fit(&columns, &mut intercepts).value;
            shifts[1] += 2.0 * intercepts[0];
            (value + 0.5 * log_scale * log_scale, Calibration { scale, shifts })
        };
        let calibration = try_scale(ternary_search(|log_scale| try_scale(log_scale).0)).1;
        calibration.apply(&mut self.scores);
        calibration
    }
}

fn ternary_search(value: impl Fn(f64) -> f64) -> f64 {
    let [mut low, mut high] = LOG_SCALES;
    for _ in 0..SECTIONS {
        let (left, right) = (0.55 * low + 0.45 * high, 0.45 * low + 0.55 * high);
        if value(left) <= value(right) { high = right } else { low = left }
    }
    0.5 * (low + high)
}
