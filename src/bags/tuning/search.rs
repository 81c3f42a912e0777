//! Self-tuning over γ, μ and λ by stratified cross-validation.
//!
//! The pooling is chosen first. Each fold learns its own scaling, default γ and λ0. Within a fold, all γ share the distances,
//! all μ share a γ's kernel, and each λ starts from the solution before. With few bags the best
//! setting is largely luck, so the model is the mean of the best few.

use std::cmp::Ordering;

use faer::{Mat, Scale};

use super::choice::{Choice, choose};
use super::fit::{blend, merged};
use super::folds::stratified;
use super::grid::{Grid, PathStart};
use super::held_out::HeldOutScores;
use crate::bags::input::labels::Targets;
use crate::bags::input::source::Source;
use crate::bags::model::expansion::Term;
use crate::bags::stage::Stage;
use crate::bags::training::{Training, checked};
use crate::bags::{BagOptions, Bags, Classifier, Labels, Setting, TuneOptions};
use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::zeros;
use crate::run::{Options, Report, Result, Run, memory};

impl Classifier {
    /// Trains with the γ, μ and λ that cross-validation finds best.
    pub fn tune(bags: &Bags, labels: &Labels, options: &TuneOptions, run: &Run) -> Result<Self> {
        options.validate()?;
        let targets = checked(bags, labels, &options.base, run)?;
        tune(bags, &targets, options, Stage::new("tuning"), run)
    }
}

pub(crate) fn tune(
    bags: &Bags,
    targets: &Targets,
    options: &TuneOptions,
    stage: Stage,
    run: &Run,
) -> Result<Classifier> {
    let source = Source::learn(bags.clone(), &options.base, run)?;
    let choices = choose(&source, targets, &options.base, false, stage.part(0, 8), run)?;
    let count = choices.len();
    let tuned = |(index, choice): (usize, Choice)| {
        let stage = stage.after(0.125).part(index, count);
        Ok((choice.share, tune_pooling(&source, targets, options, choice, stage, run)?))
    };
    let models = choices.into_iter().enumerate().map(tuned).collect::<Result<_>>()?;
    blend(models, &source, targets, &options.base, run)
}

fn tune_pooling(
    source: &Source,
    targets: &Targets,
    options: &TuneOptions,
    Choice { method, subsample, .. }: Choice,
    stage: Stage,
    run: &Run,
) -> Result<Classifier> {
    let (bags, grid, base) = (&source.bags, Grid::new(options), &options.base);
    let folds = stratified(targets, options.added.folds, options.added.seed);
    let (classes, parts) = (targets.classes.count(), folds.len() + 1);
    let bag_weights = targets.weights(&base.class_weight)?;
    // Ranking the settings needs fewer digits than the model does.
    let rough = BagOptions { tol: base.tol.cbrt(), ..base.clone() };
    memory::ensure::<f64>(
        &[grid.count(), classes.next_multiple_of(8), bags.count()],
        "the scores",
    )?;
    let mut held_out = vec![HeldOutScores::new(classes); grid.count()];
    for (index, fold) in folds.iter().enumerate() {
        let stage = stage.part(index, parts);
        let [train, test] = [&fold.train, &fold.test].map(|part| bags.subset(part.iter().copied()));
        let (source, targets) = (Source::learn(train, base, run)?, targets.subset(&fold.train));
        let training =
            Training::new(source, &targets, &rough, method.clone(), None, stage.at(0.0), run)?;
        let scores = held_out_scores(&training, &test, &grid, stage, run)?;
        let settings = scores.iter().flat_map(|scores| {
            (0..scores.nrows() / classes).map(move |step| scores.subrows(step * classes, classes))
        });
        for (held_out, scores) in held_out.iter_mut().zip(settings) {
            held_out.extend(&fold.test, |class, at| scores[(class, at)]);
        }
    }
    let qualities: Vec<_> = held_out.iter().map(|own| own.quality(targets, &bag_weights)).collect();
    let mut order: Vec<usize> = (0..grid.count()).collect();
    order.sort_by(|&a, &b| match (qualities[a], qualities[b]) {
        (Some(a), Some(b)) => {
            b.accuracy.total_cmp(&a.accuracy).then(a.log_loss.total_cmp(&b.log_loss))
        }
        _ => Ordering::Equal,
    });
    let average = options.added.average.min(grid.count());
    let mut shares = vec![0.0; grid.count()];
    order[..average].iter().for_each(|&setting| shares[setting] = 1.0 / average as f64);

    let calibration = (base.calibrates() && !folds.is_empty()).then(|| {
        let mut mean = held_out[order[0]].clone();
        order[1..average].iter().for_each(|&setting| mean.scores += &held_out[setting].scores);
        mean.scores *= Scale(1.0 / average as f64);
        mean.calibrate(targets, &bag_weights, base.fit_intercept)
    });

    let stage = stage.part(parts - 1, parts);
    let training =
        Training::new(source.clone(), targets, base, method, subsample, stage.at(0.0), run)?;
    let (terms, mut settings, reports) = refit(&training, &grid, &shares, stage, run)?;
    for (setting, quality) in settings.iter_mut().zip(qualities) {
        setting.accuracy = quality.map(|quality| quality.accuracy);
        setting.log_loss = quality.map(|quality| quality.log_loss);
    }
    let report = order.iter().filter_map(|&setting| reports[setting]).reduce(merged);
    let settings = order.iter().map(|&setting| settings[setting]).collect();
    training.classifier(terms, settings, report.expect("a setting has a share"), calibration, run)
}

/// For each γ, the scores of each μ, λ and class (the rows) for each held-out bag.
fn held_out_scores(
    training: &Training,
    test: &Bags,
    grid: &Grid,
    stage: Stage,
    run: &Run,
) -> Result<Vec<Mat<f64>>> {
    let classes = training.targets.classes.count();
    let paths = grid.map_paths(
        training,
        stage,
        run,
        |_, PathStart { lambdas, mut minimizer, .. }, stage| {
            let solve = |(step, &lambda)| {
                Ok(minimizer.solve(lambda, stage.part(step, lambdas.len()), run)?.0)
            };
            lambdas.iter().enumerate().map(solve).collect::<Result<Vec<Term>>>()
        },
    )?;
    let side_by_side = |paths: &[Vec<Term>]| {
        let terms: Vec<&Term> = paths.iter().flatten().collect();
        let mut weights = zeros(training.members.len(), terms.len() * classes, "the paths")?;
        for (place, term) in terms.iter().enumerate() {
            weights.subcols_mut(place * classes, classes).copy_from(&term.weights);
        }
        let intercepts = terms.iter().flat_map(|term| term.intercepts.clone()).collect();
        Ok(Term { gamma: terms[0].gamma, weights, intercepts })
    };
    let terms = paths.chunks(grid.mus.len()).map(side_by_side).collect::<Result<_>>()?;
    training.expansion(terms, run)?.0.term_scores(test, run)
}

type Refit = (Vec<Term>, Vec<Setting>, Vec<Option<Report>>);

/// Solves on all the bags for each setting that has a share, and adds up those with the same γ.
fn refit(
    training: &Training,
    grid: &Grid,
    shares: &[f64],
    stage: Stage,
    run: &Run,
) -> Result<Refit> {
    let paths = grid.map_paths(
        training,
        stage,
        run,
        |first, PathStart { gamma, mu, lambdas, mut minimizer }, stage| {
            let solve = |(step, &regularization): (usize, &f64)| {
                let (share, stage) = (shares[first + step], stage.part(step, lambdas.len()));
                let solution = (share > 0.0)
                    .then(|| minimizer.solve(regularization, stage, run))
                    .transpose()?;
                Ok((
                    Setting {
                        pooling: training.method.pooling,
                        gamma,
                        mu,
                        regularization,
                        share,
                        accuracy: None,
                        log_loss: None,
                    },
                    solution,
                ))
            };
            lambdas.iter().enumerate().map(solve).collect::<Result<Vec<_>>>()
        },
    )?;
    let (mut terms, mut settings, mut reports) = (Vec::<Term>::new(), Vec::new(), Vec::new());
    for (setting, solution) in paths.into_iter().flatten() {
        settings.push(setting);
        reports.push(solution.as_ref().map(|(_, report)| *report));
        let Some((mut term, _)) = solution else { continue };
        term.weights *= Scale(setting.share);
        scale(&mut term.intercepts, setting.share);
        match terms.last_mut().filter(|sum| sum.gamma == term.gamma) {
            Some(sum) => {
                sum.weights += term.weights;
                add_scaled(&mut sum.intercepts, 1.0, &term.intercepts);
            }
            None => terms.push(term),
        }
    }
    Ok((terms, settings, reports))
}
