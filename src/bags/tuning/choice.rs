//! Chooses the pooling, and its calibration, by cross-validation.
//!
//! Softmax and normalized pooling are each solved roughly on a small basis in each fold. The folds
//! share the scaling and γ, which depend on no label. Softmax holds at any bag size, so it is used
//! alone unless the mean of the two predicts the held-out bags better.

use faer::Mat;

use super::folds::{Fold, stratified};
use super::held_out::{HeldOutScores, Quality};
use crate::bags::input::labels::Targets;
use crate::bags::input::single::Single;
use crate::bags::input::source::Source;
use crate::bags::model::calibration::Calibration;
use crate::bags::model::expansion::Level;
use crate::bags::solver::bounded::basis::Basis;
use crate::bags::solver::bounded::features::Subsample;
use crate::bags::solver::bounded::{Design, Minimizer};
use crate::bags::solver::loss::Loss;
use crate::bags::solver::witnesses::Search;
use crate::bags::stage::Stage;
use crate::bags::training::{Method, Training, leading_members, random_members, softmax_sizes};
use crate::bags::{BagOptions, Bags, BasisSize, Penalty, Pooling};
use crate::run::{Result, Run};

const FOLDS: usize = 4;
/// With fewer bags, none is held out: the pooling is normalized, with no calibration.
const MIN_BAGS: usize = 10;
/// Once this many bags have been held out, the other folds would add little.
const ENOUGH_BAGS: usize = 1000;
/// Normalized pooling is judged on a basis of this size, and on about this many instances in all.
/// It suits bags in which every instance counts, and there a sample of each bag is enough.
const TRIAL_BASIS: usize = 512;
const TRIAL_INSTANCES: usize = 6000;
const MIN_TRIAL_BAG: usize = 32;
/// A pooling has clear skill if it beats chance by this log likelihood, or leaves less than this
/// share of the loss.
const CLEAR_EVIDENCE: f64 = 8.0;
const CLEAR_SHARE: f64 = 0.75;
const BLEND_MARGIN: f64 = 1.2;

/// A pooling that the model is to use.
pub(super) struct Choice {
    pub method: Method,
    /// Its weight in the model's scores.
    pub share: f64,
    /// Under softmax, the instances that stand for each bag, if they have been found.
    pub subsample: Option<Subsample>,
    pub outcome: Option<Outcome>,
}

/// How a pooling did on held-out bags.
pub(super) struct Outcome {
    pub calibration: Calibration,
    /// With that calibration.
    pub quality: Quality,
    scores: HeldOutScores,
}

/// The one or two poolings of the model, the better first. Unless `calibrates`, it holds out bags only if there is a choice.
pub(super) fn choose(
    source: &Source,
    targets: &Targets,
    options: &BagOptions,
    calibrates: bool,
    stage: Stage,
    run: &Run,
) -> Result<Vec<Choice>> {
    let mut folds = stratified(targets, FOLDS, 0);
    folds.truncate(folds.first().map_or(0, |fold| ENOUGH_BAGS.div_ceil(fold.test.len())));
    folds.retain(|_| source.bags.count() >= MIN_BAGS);
    let bag_weights = targets.weights(&options.class_weight)?;
    let trials = Trials { source, targets, options, bag_weights, folds };
    Ok(vec![match options.pooling() {
        Pooling::Auto if trials.folds.is_empty() => trials.untried(Pooling::Normalized),
        Pooling::Auto => {
            let softmax = trials.softmax(stage.part(0, 2), run)?;
            return Ok(trials.useful(softmax, trials.normalized(stage.part(1, 2), run)?));
        }
        pooling if !calibrates || trials.folds.is_empty() => trials.untried(pooling),
        Pooling::Softmax => trials.softmax(stage, run)?,
        pooling => trials.as_given(pooling, stage, run)?,
    }])
}

struct Trials<'a> {
    source: &'a Source<'a>,
    targets: &'a Targets,
    options: &'a BagOptions,
    bag_weights: Vec<f64>,
    folds: Vec<Fold>,
}

impl Trials<'_> {
    fn untried(&self, pooling: Pooling) -> Choice {
        let method = Method::new(pooling, &self.source.bags, self.targets, self.options);
        Choice { method, share: 1.0, subsample: None, outcome: None }
    }

    /// `scores` has each fold's, with a row for each class.
    fn judged(&self, pooling: Pooling, scores: Vec<Mat<f64>>) -> Choice {
        let mut held_out = HeldOutScores::new(self.targets.classes.count());
        for (fold, scores) in self.folds.iter().zip(scores) {
            held_out.extend(&fold.test, |class, at| scores[(class, at)]);
        }
        let calibration =
            held_out.calibrate(self.targets, &self.bag_weights, self.options.fit_intercept);
        let quality = held_out.quality(self.targets, &self.bag_weights);
        Choice {
            outcome: quality.map(|quality| Outcome { calibration, quality, scores: held_out }),
            ..self.untried(pooling)
        }
    }

    /// Softmax, with normalized pooling if that has clear skill and adds to it.
    fn useful(&self, mut softmax: Choice, mut normalized: Choice) -> Vec<Choice> {
        let (Some(first), Some(second)) = (&softmax.outcome, &normalized.outcome) else {
            return vec![softmax];
        };
        let (own, other) = (first.quality.log_loss, second.quality.log_loss);
        let chance = Loss::new(self.targets, &self.bag_weights, true);
        let chance = chance.copies() * chance.baseline().1 / self.bag_weights.iter().sum::<f64>();
        let has_skill = (chance - other) * first.scores.bags.len() as f64 >= CLEAR_EVIDENCE
            || other < CLEAR_SHARE * chance;
        let mut mean = first.scores.clone();
        mean.scores = (&first.scores.scores + &second.scores.scores) * 0.5;
        let mean = mean.quality(self.targets, &self.bag_weights).map_or(own, |mean| mean.log_loss);
        // Normalized pooling may fail at a size that it has not seen, which held-out bags can show
        // only if sizes differ. Where they do, the mean gets the benefit of the doubt.
        let margin = if has_varied_sizes(&self.source.bags) { BLEND_MARGIN } else { 1.0 };
        if !(has_skill && mean < margin * own) {
            return vec![softmax];
        }
        softmax.share = (1.0 / (1.0 + (own / other).powi(2))).clamp(0.1, 0.9);
        normalized.share = 1.0 - softmax.share;
        if own <= other { vec![softmax, normalized] } else { vec![normalized, softmax] }
    }

    fn lambda(options: &BagOptions, minimizer: &Minimizer) -> f64 {
        options.regularization.unwrap_or(options.default_share() * minimizer.lambda0())
    }

    /// Each fold searches for the witnesses by itself. So do all the bags, in the same passes.
    fn softmax(&self, stage: Stage, run: &Run) -> Result<Choice> {
        let Self { source, targets, options, bag_weights, folds } = self;
        let (single, gamma) =
            (Single::new((*source).clone(), run)?, source.gamma(options, Pooling::Softmax, run)?);
        let all = Vec::from_iter(0..source.bags.count());
        let sets: Vec<&[usize]> =
            folds.iter().map(|fold| &fold.train[..]).chain([&all[..]]).collect();
        let [_, kept] = softmax_sizes(options.basis, targets);
        let search = Search {
            single: &single,
            targets,
            bag_weights,
            training_sets: &sets,
            classes: None,
            kept,
        };
        let mut found = search.run(stage.part(0, 2), run)?;
        let scores = run.map(
            folds.iter().zip(&found.subsamples).enumerate(),
            |(index, (fold, subsample))| {
                let stage = stage.part(1, 2).part(index, folds.len());
                stage.report(0.0, run)?;
                let (targets, train) = (targets.subset(&fold.train), subsample.subset(&fold.train));
                let weights: Vec<f64> = fold.train.iter().map(|&bag| bag_weights[bag]).collect();
                let [size, _] = softmax_sizes(options.basis, &targets);
                let basis = Basis::new(&single, leading_members(&train, size), gamma, run)?;
                let test = basis.instance_features(subsample.subset(&fold.test), run)?;
                let features = basis.instance_features(train.unweighted(), run)?;
                let design = Design { basis, features, witness_classes: Some(&found.classes) };
                let minimizer =
                    Minimizer::new(&design, &targets, &weights, options, options.mu(), run)?;
                minimizer.trial_scores(Self::lambda(options, &minimizer), &weights, &test, run)
            },
        )?;
        let mut choice = self.judged(Pooling::Softmax, scores);
        (choice.method.witness_classes, choice.subsample) =
            (Some(found.classes), found.subsamples.pop());
        Ok(choice)
    }

    /// The folds share one design, in which a held-out bag has no weight. The penalty is l2.
    fn normalized(&self, stage: Stage, run: &Run) -> Result<Choice> {
        let Self { source, targets, bag_weights, .. } = self;
        let options =
            &BagOptions { penalty: Penalty::L2, basis: BasisSize::Auto, ..self.options.clone() };
        let bags = sampled(&source.bags);
        let members = random_members(&bags, TRIAL_BASIS);
        let single = Single::new(source.with_bags(bags), run)?;
        let basis =
            Basis::new(&single, members, source.gamma(options, Pooling::Normalized, run)?, run)?;
        let features = basis.pooled_features(Pooling::Normalized, stage, run)?;
        let design = Design { basis, features, witness_classes: None };
        let minimizer = Minimizer::new(&design, targets, bag_weights, options, 0.0, run)?;
        let scores = run.map(&self.folds, |fold| {
            let mut weights = bag_weights.clone();
            fold.test.iter().for_each(|&bag| weights[bag] = 0.0);
            let all = minimizer.trial_scores(
                Self::lambda(options, &minimizer),
                &weights,
                &design.features,
                run,
            )?;
            Ok(crate::linalg::columns(all.as_ref(), &fold.test))
        })?;
        Ok(self.judged(Pooling::Normalized, scores))
    }

    /// A pooling that the options name is solved in each fold as it will be on all the bags.
    fn as_given(&self, pooling: Pooling, stage: Stage, run: &Run) -> Result<Choice> {
        let Self { source, options, .. } = self;
        let of_fold = |fold: &Fold| {
            let [train, test] =
                [&fold.train, &fold.test].map(|own| source.bags.subset(own.iter().copied()));
            let (targets, method) =
                (self.targets.subset(&fold.train), self.untried(pooling).method);
            let training = Training::new(
                source.with_bags(train),
                &targets,
                options,
                method,
                None,
                stage,
                run,
            )?;
            let (term, ..) = training.solve(run)?;
            training.expansion(vec![term], run)?.0.scores(&test, Level::Bag, 0, run)
        };
        Ok(self.judged(pooling, self.folds.iter().map(of_fold).collect::<Result<_>>()?))
    }
}

/// Whether the upper quartile of the bags' sizes is at least half as much again as the lower.
fn has_varied_sizes(bags: &Bags) -> bool {
    let mut sizes: Vec<usize> = (0..bags.count()).map(|bag| bags.span(bag).len()).collect();
    sizes.sort_unstable();
    2 * sizes[3 * sizes.len() / 4] >= 3 * sizes[sizes.len() / 4]
}

/// The same bags, with few enough instances for a quick fit.
pub(super) fn sampled<'a>(bags: &Bags<'a>) -> Bags<'a> {
    bags.thinned((TRIAL_INSTANCES / bags.count()).max(MIN_TRIAL_BAG))
}
