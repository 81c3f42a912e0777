//! The plain fit, and the model that is the mean of two poolings.

use super::choice::{Choice, choose, sampled};
use crate::bags::input::labels::Targets;
use crate::bags::input::source::Source;
use crate::bags::model::classifier::Component;
use crate::bags::stage::Stage;
use crate::bags::training::{Method, Training, checked};
use crate::bags::{BagOptions, Bags, BasisSize, Classifier, Labels, Penalty, Pooling};
use crate::run::{Options, Report, Result, Run};

/// The model of single instances has this basis, this λ and this share of the bags' γ. Its labels
/// are noisy, so it is smoother.
const INSTANCE_BASIS: usize = 256;
const INSTANCE_LAMBDA: f64 = 0.1;
const INSTANCE_GAMMA: f64 = 0.25;
/// Its weight in an instance's score. Softmax has the rest, which sharpens the top of the ranking.
const INSTANCE_SHARE: f64 = 0.75;

impl Classifier {
    /// Trains on bags with one label each.
    pub fn fit(bags: &Bags, labels: &Labels, options: &BagOptions, run: &Run) -> Result<Self> {
        options.validate()?;
        let targets = checked(bags, labels, options, run)?;
        let (source, stage) = (Source::learn(bags.clone(), options, run)?, Stage::new("choosing"));
        let train = |Choice { method, share, subsample, outcome }| {
            let training = Training::new(
                source.clone(),
                &targets,
                options,
                method,
                subsample,
                stage.at(1.0),
                run,
            )?;
            let (term, mut setting, report) = training.solve(run)?;
            setting.accuracy = outcome.as_ref().map(|outcome| outcome.quality.accuracy);
            setting.log_loss = outcome.as_ref().map(|outcome| outcome.quality.log_loss);
            let calibration = outcome.filter(|_| options.calibrates()).map(|own| own.calibration);
            Ok((share, training.classifier(vec![term], vec![setting], report, calibration, run)?))
        };
        let choices = choose(&source, &targets, options, options.calibrates(), stage, run)?;
        let models = choices.into_iter().map(train).collect::<Result<_>>()?;
        blend(models, &source, &targets, options, run)
    }
}

/// The one model, or the weighted mean of two, of which the first did better.
///
/// Two are chosen where many of a bag's instances carry its label. There an instance is scored best
/// by a model of its own, in which each instance has its bag's label.
pub(super) fn blend(
    mut models: Vec<(f64, Classifier)>,
    source: &Source,
    targets: &Targets,
    options: &BagOptions,
    run: &Run,
) -> Result<Classifier> {
    if models.len() == 1 {
        return Ok(models.remove(0).1);
    }
    for (share, model) in &mut models {
        let own = &mut model.components[0];
        let is_softmax = own.expansion.pooling == Pooling::Softmax;
        own.of_instances = own.of_bags.times(if is_softmax { 1.0 - INSTANCE_SHARE } else { 0.0 });
        own.of_bags = own.of_bags.times(*share);
        model.settings.iter_mut().for_each(|setting| setting.share *= *share);
    }
    let ((_, other), (_, mut model)) = (models.remove(1), models.remove(0));
    model.components.extend(other.components);
    model.components.sort_by_key(|own| own.expansion.pooling != Pooling::Softmax);
    model.components.push(instance_component(source, targets, options, run)?);
    model.settings.extend(other.settings);
    model.sole_witness_class = None;
    model.report = merged(model.report, other.report);
    Ok(model)
}

/// The first objective, the larger gap and the total of the iterations.
pub(super) fn merged(first: Report, other: Report) -> Report {
    Report {
        gap: first.gap.max(other.gap),
        iterations: first.iterations + other.iterations,
        converged: first.converged && other.converged,
        ..first
    }
}

fn instance_component(
    source: &Source,
    targets: &Targets,
    options: &BagOptions,
    run: &Run,
) -> Result<Component> {
    let bags = sampled(&source.bags);
    let owners: Vec<usize> = (0..bags.instance_count()).map(|i| bags.position(i).bag).collect();
    let (singletons, targets) = (bags.singletons(), targets.subset(&owners));
    let options = &BagOptions {
        penalty: Penalty::L2,
        basis: BasisSize::AtMost(INSTANCE_BASIS),
        gamma: Some(INSTANCE_GAMMA * source.gamma(options, Pooling::Mean, run)?),
        regularization: source.kind.has_gamma().then_some(INSTANCE_LAMBDA),
        tol: 1e-2,
        max_iter: None,
        ..options.clone()
    };
    let (method, stage) =
        (Method::new(Pooling::Mean, &singletons, &targets, options), Stage::new("solving"));
    let training =
        Training::new(source.with_bags(singletons), &targets, options, method, None, stage, run)?;
    let (term, setting, report) = training.solve(run)?;
    let mut component =
        training.classifier(vec![term], vec![setting], report, None, run)?.components.remove(0);
    component.of_bags = component.of_bags.times(0.0);
    component.of_instances = component.of_instances.times(INSTANCE_SHARE);
    Ok(component)
}
