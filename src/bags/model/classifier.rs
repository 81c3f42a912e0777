//! A trained model, and all that it can be asked.

use std::collections::BTreeMap;

use faer::Mat;

use super::calibration::Calibration;
use super::expansion::{Expansion, Level, best_class, log_sum_exp};
use crate::bags::{Bags, Labels, Pooling, Position};
use crate::linalg::zeros;
use crate::run::{Error, Report, Result, Run, memory};
use crate::space::kernel::KernelKind;

/// A trained bag classifier. It holds copies of the instances that it needs, and no others.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    pub(crate) classes: Labels,
    pub(crate) features: usize,
    /// One for each feature, or none.
    pub(crate) feature_names: Vec<String>,
    /// The model's scores are the sum of theirs. There is at least one.
    pub(crate) components: Vec<Component>,
    /// Under softmax, the class that holds all the witnesses, if of two classes only one has any.
    pub(crate) sole_witness_class: Option<usize>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) report: Report,
}

/// Functions under one pooling, and how they count in the scores of bags and of instances.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Component {
    pub expansion: Expansion,
    /// Where each of the expansion's instances was in the training data.
    pub positions: Vec<Position>,
    pub of_bags: Calibration,
    pub of_instances: Calibration,
}

/// What [`Classifier::evaluate`] computes.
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

/// One choice of pooling, γ, μ and λ that training tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    /// The pooling. It is never `Auto`.
    pub pooling: Pooling,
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

    /// The names of the features, if they were given any.
    pub fn feature_names(&self) -> &[String] {
        &self.feature_names
    }

    /// The same model with a name for each feature. The names are saved with it, and hosts that
    /// have data frames match columns by them.
    pub fn with_feature_names(self, names: Vec<String>) -> Result<Self> {
        let (given, features) = (names.len(), self.features);
        if given != features {
            return Err(Error::input(format!("there are {given} names for {features} features")));
        }
        match names.iter().position(|name| name.contains('\0')) {
            Some(name) => Err(Error::input("name # has a NUL in it").at(&[name])),
            None => Ok(Self { feature_names: names, ..self }),
        }
    }

    /// The poolings that score a bag: one, or `Softmax` and `Normalized` if `Auto` chose both.
    pub fn poolings(&self) -> Vec<Pooling> {
        self.bag_components().map(|own| own.expansion.pooling).collect()
    }

    /// Whether the exact problem was solved, in which every training instance may have a weight.
    /// Otherwise only those of a bounded basis could, under at least one pooling.
    pub fn is_exact(&self) -> bool {
        self.bag_components().all(|own| own.expansion.is_exact)
    }

    fn bag_components(&self) -> impl Iterator<Item = &Component> {
        self.components.iter().filter(|own| own.of_bags.scale != 0.0)
    }

    /// How the solve ended. A tuned model has its best setting's objective, the largest gap and
    /// the total of the iterations.
    pub fn report(&self) -> Report {
        self.report
    }

    /// The settings that were tried, best first. A plain fit has one for each pooling.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The model's basis: the instances that it keeps, heaviest first. They are not the ones that
    /// explain the labels; [`Self::witnesses`] gives those.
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
        let mut rows = BTreeMap::new();
        for Component { expansion, positions, .. } in self.bag_components() {
            for (i, &position) in positions.iter().enumerate() {
                let row = rows.entry(position).or_insert_with(|| vec![0.0; self.classes.count()]);
                for (class, total) in row.iter_mut().enumerate() {
                    *total +=
                        expansion.terms.iter().map(|term| term.weights[(i, class)]).sum::<f64>();
                }
            }
        }
        rows.into_iter()
    }

    /// The most probable class of each bag.
    pub fn predict(&self, bags: &Bags, run: &Run) -> Result<Vec<usize>> {
        let scores = self.scores(bags, Level::Bag, run)?;
        Ok((0..bags.count()).map(|bag| best_class(scores.col_as_slice(bag))).collect())
    }

    /// Each bag's instances, the best explanation of `class` first.
    ///
    /// By default that is the class predicted for the bag. But if only one of two classes holds
    /// witnesses it is always that class, as nothing in a bag explains their absence.
    pub fn witnesses(
        &self,
        bags: &Bags,
        class: Option<usize>,
        run: &Run,
    ) -> Result<Vec<Vec<Position>>> {
        let count = self.classes.count();
        let classes = match class.or(self.sole_witness_class) {
            Some(class) if class < count => vec![class; bags.count()],
            Some(class) => {
                return Err(Error::input(format!("the model has {count} classes, so no class #"))
                    .at(&[class]));
            }
            None => self.predict(bags, run)?,
        };
        let scores = self.scores(bags, Level::Instance, run)?;
        memory::ensure::<(f64, Position)>(&[2, bags.instance_count()], "the witnesses")?;
        // An instance's share of a class's soft maximum depends on that class's score alone.
        let by_share = self.poolings() == [Pooling::Softmax] && self.sole_witness_class.is_none();
        let mut odds = vec![0.0; count];
        let of_bag = |(bag, &class): (usize, &usize)| {
            let mut key = |instance: usize| {
                if by_share {
                    return scores[(class, instance)];
                }
                log_odds(scores.col_as_slice(instance), &mut odds);
                odds[class]
            };
            let mut ranked: Vec<_> = bags.span(bag).map(|i| (key(i), bags.position(i))).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            ranked.into_iter().map(|(_, position)| position).collect()
        };
        Ok(classes.iter().enumerate().map(of_bag).collect())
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
        let scores = self.unchecked_scores(bags, level, self.features, run)?;
        match scores.is_all_finite() {
            true => Ok(scores),
            false => {
                Err(Error::input("the scores overflow: the bags are far beyond the model's scale"))
            }
        }
    }

    /// Classes × bags or instances. In a precomputed kernel, the bags' own columns start at `offset`.
    pub(crate) fn unchecked_scores(
        &self,
        bags: &Bags,
        level: Level,
        offset: usize,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let count = if level == Level::Bag { bags.count() } else { bags.instance_count() };
        let mut total = zeros(self.classes.count(), count, "the scores")?;
        for Component { expansion, of_bags, of_instances, .. } in &self.components {
            let calibration = if level == Level::Bag { of_bags } else { of_instances };
            if calibration.scale != 0.0 {
                let mut scores = expansion.scores(bags, level, offset, run)?;
                calibration.apply(&mut scores);
                total += scores;
            }
        }
        Ok(total)
    }

    fn check(&self, bags: &Bags, run: &Run) -> Result<()> {
        let (given, trained) = (bags.features(), self.features);
        let kind = self.components[0].expansion.kind;
        let is_normalized =
            self.components.iter().any(|own| own.expansion.pooling == Pooling::Normalized);
        let (needed, reason) = match (kind, is_normalized) {
            (KernelKind::Precomputed, true) => (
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
