//! A trained model, and all that it can be asked.

use faer::Mat;

use super::expansion::{Expansion, Level, best_class, log_sum_exp};
use crate::bags::{Bags, Labels, Pooling, Position};
use crate::run::{Error, Report, Result, Run, memory};
use crate::space::kernel::KernelKind;

/// A trained bag classifier. It holds copies of the instances that it needs, and no others.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    pub(crate) classes: Labels,
    pub(crate) features: usize,
    pub(crate) expansion: Expansion,
    /// Where each of the expansion's instances was in the training data.
    pub(crate) positions: Vec<Position>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) report: Report,
}

/// What [`Classifier::evaluate`] computes. An instance is scored as a bag that holds it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Each bag's probability of each class.
    BagProbabilities,
    /// Each bag's log-odds of each class.
    BagScores,
    /// Each instance's probability of each class.
    InstanceProbabilities,
    /// Each instance's log-odds of each class. They do not saturate, so rank by them.
    InstanceScores,
}

/// One choice of γ, μ and λ that training tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    /// γ; 1 for a kernel that has none.
    pub gamma: f64,
    /// The share of the penalty that is not l2.
    pub mu: f64,
    /// λ.
    pub regularization: f64,
    /// Its weight in the model, whose scores are a weighted mean of the settings' own.
    pub share: f64,
    /// The share of held-out bags that it classified right, if it was cross-validated.
    pub accuracy: Option<f64>,
    /// Its mean loss on those bags.
    pub log_loss: Option<f64>,
}

/// A training instance that the model keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selected {
    /// Where it was in the training data.
    pub position: Position,
    /// The class for which its weight is highest.
    pub class: usize,
    /// The largest magnitude among its weights.
    pub weight: f64,
}

/// A non-zero entry of α.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    /// The training instance.
    pub position: Position,
    /// The class.
    pub class: usize,
    /// α.
    pub weight: f64,
}

impl Classifier {
    /// The distinct training labels, sorted. A class is a position in this list.
    pub fn classes(&self) -> &Labels {
        &self.classes
    }

    /// The number of features; with a precomputed kernel, the number of training instances.
    pub fn features(&self) -> usize {
        self.features
    }

    /// How the solve ended. A tuned model has its best setting's objective, the largest gap and
    /// the total of the iterations.
    pub fn report(&self) -> Report {
        self.report
    }

    /// The settings that were tried, best first. A plain fit has one.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The instances that the model keeps, heaviest first.
    pub fn selected(&self) -> Vec<Selected> {
        let mut selected: Vec<Selected> = self.weight_rows().map(Selected::new).collect();
        selected.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        selected
    }

    /// The non-zero weights, bag after bag.
    pub fn weights(&self) -> Vec<Weight> {
        self.weight_rows().flat_map(Weight::non_zero).collect()
    }

    fn weight_rows(&self) -> impl Iterator<Item = (Position, Vec<f64>)> {
        self.positions.iter().enumerate().map(|(i, &position)| {
            let weight =
                |class| self.expansion.terms.iter().map(|term| term.weights[(i, class)]).sum();
            (position, (0..self.classes.count()).map(weight).collect())
        })
    }

    /// The most probable class of each bag.
    pub fn predict(&self, bags: &Bags, run: &Run) -> Result<Vec<usize>> {
        let scores = self.scores(bags, Level::Bag, run)?;
        Ok((0..bags.count()).map(|bag| best_class(scores.col_as_slice(bag))).collect())
    }

    /// One value for each class, for each bag or each of the caller's rows in turn.
    pub fn evaluate(&self, bags: &Bags, output: Output, run: &Run) -> Result<Vec<f64>> {
        let (level, is_probability) = match output {
            Output::BagProbabilities => (Level::Bag, true),
            Output::BagScores => (Level::Bag, false),
            Output::InstanceProbabilities => (Level::Instance, true),
            Output::InstanceScores => (Level::Instance, false),
        };
        let scores = self.scores(bags, level, run)?;
        let (classes, count) = scores.shape();
        let mut values = memory::filled(0.0, classes * count, "the scores")?;
        for index in 0..count {
            let row = if level == Level::Bag { index } else { bags.row(index) };
            let out = &mut values[row * classes..][..classes];
            log_odds(scores.col_as_slice(index), out);
            if is_probability {
                out.iter_mut().for_each(|odds| *odds = 1.0 / (1.0 + (-*odds).exp()));
            }
        }
        Ok(values)
    }

    fn scores(&self, bags: &Bags, level: Level, run: &Run) -> Result<Mat<f64>> {
        self.check(bags, run)?;
        let scores = self.expansion.scores(bags, level, self.features, run)?;
        match scores.is_all_finite() {
            true => Ok(scores),
            false => {
                Err(Error::input("the scores overflow: the bags are far beyond the model's scale"))
            }
        }
    }

    fn check(&self, bags: &Bags, run: &Run) -> Result<()> {
        let (given, trained) = (bags.features(), self.features);
        let Expansion { kind, pooling, .. } = self.expansion;
        let (needed, reason) = match (kind, pooling) {
            (KernelKind::Precomputed, Pooling::Normalized) => (
                trained.saturating_add(bags.instance_count()),
                "one for each training instance and then, for normalized pooling, each new one",
            ),
            (KernelKind::Precomputed, _) => (trained, "one for each training instance"),
            _ => (trained, "as in training"),
        };
        if given != needed {
            let text =
                format!("the bags have {given} features, but the model needs {needed}, {reason}");
            return Err(Error::input(text));
        }
        bags.check(kind, run)
    }
}

impl Selected {
    pub(crate) fn new((position, weights): (Position, Vec<f64>)) -> Self {
        let weight = weights.iter().fold(0.0, |largest: f64, weight| largest.max(weight.abs()));
        Self { position, class: best_class(&weights), weight }
    }
}

impl Weight {
    pub(crate) fn non_zero(
        (position, weights): (Position, Vec<f64>),
    ) -> impl Iterator<Item = Self> {
        let entries = weights.into_iter().enumerate().filter(|&(_, weight)| weight != 0.0);
        entries.map(move |(class, weight)| Self { position, class, weight })
    }
}

/// log(p / (1 − p)) for each class, with no loss of digits where p is near 0 or 1.
fn log_odds(scores: &[f64], out: &mut [f64]) {
    let best = best_class(scores);
    let others = (0..scores.len()).filter(|&class| class != best);
    out[best] = scores[best] - log_sum_exp(others.clone().map(|class| scores[class]));
    let rest = (-out[best]).exp();
    for class in others {
        let behind = scores[class] - scores[best];
        out[class] = behind - (rest - behind.exp()).ln_1p();
    }
}
