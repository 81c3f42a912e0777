//! Nested cross-validation: the error of the whole procedure, its tuning included.

use super::folds::stratified;
use super::grid::FOLDS;
use super::search::tune;
use crate::bags::model::expansion::{Level, best_class, log_sum_exp};
use crate::bags::stage::Stage;
use crate::bags::training::checked;
use crate::bags::{Bags, Labels, TuneOptions, With};
use crate::run::{Error, Options, Result, Run, options};

options! {
    /// The outer loop of [`cross_validate`].
    pub struct Nesting {
        /// The number of outer folds. Each is predicted by a model tuned on the others.
        outer_folds: usize = 4 => FOLDS,
    }
}

/// The options of [`cross_validate`].
pub type ValidationOptions = With<TuneOptions, Nesting>;

/// The prediction for a bag by a model that learnt nothing from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeldOut {
    /// The bag.
    pub bag: usize,
    /// The outer fold that held it.
    pub fold: usize,
    /// Its class, as a position among the sorted labels.
    pub class: usize,
    /// The class that was predicted.
    pub predicted: usize,
    /// The probability that was given to its own class.
    pub probability: f64,
    /// Whether that model's solves converged.
    pub converged: bool,
}

/// The sorted labels, and a prediction for each bag but one that is alone in its class.
pub fn cross_validate(
    bags: &Bags,
    labels: &Labels,
    options: &ValidationOptions,
    run: &Run,
) -> Result<(Labels, Vec<HeldOut>)> {
    options.validate()?;
    let With { base: tuning, added: nesting } = options;
    let targets = checked(bags, labels, &tuning.base, run)?;
    let folds = stratified(&targets, nesting.outer_folds, tuning.added.seed);
    if folds.is_empty() {
        return Err(Error::input("no class has 2 bags, so no bag can be held out"));
    }
    let mut results = Vec::new();
    for (fold, split) in folds.iter().enumerate() {
        let stage = Stage::new("cross-validating").part(fold, folds.len());
        let [train, test] =
            [&split.train, &split.test].map(|part| bags.subset(part.iter().copied()));
        let model = tune(&train, &targets.subset(&split.train), tuning, stage, run)?;
        let scores = model.unchecked_scores(&test, Level::Bag, 0, run)?;
        for (slot, &bag) in split.test.iter().enumerate() {
            let (scores, class) = (scores.col_as_slice(slot), targets.of_bag[bag]);
            let probability = (scores[class] - log_sum_exp(scores.iter().copied())).exp();
            let (predicted, converged) = (best_class(scores), model.report.converged);
            results.push(HeldOut { bag, fold, class, predicted, probability, converged });
        }
    }
    results.sort_by_key(|result| result.bag);
    Ok((targets.classes, results))
}
