//! Self-tuning over γ, μ and λ by stratified cross-validation.
//!
//! Each fold learns its own scaling, default γ and λ0. Within a fold, all γ share the distances,
//! all μ share a γ's kernel, and each λ starts from the solution before. With few bags the best
//! setting is largely luck, so the model is the mean of the best few.

use faer::{Mat, Scale};

use super::folds::{Fold, stratified};
use super::grid::{Grid, PathStart};
use crate::bags::input::labels::Targets;
use crate::bags::model::expansion::{Level, Term, best_class, log_sum_exp};
use crate::bags::stage::Stage;
use crate::bags::training::{Training, checked};
use crate::bags::{BagOptions, Bags, Classifier, Labels, Setting, TuneOptions};
use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::{slice, zeros};
use crate::run::{Options, Report, Result, Run};

impl Classifier {
    /// Trains with the γ, μ and λ that cross-validation finds best.
    pub fn tune(bags: &Bags, labels: &Labels, options: &TuneOptions, run: &Run) -> Result<Self> {
        options.validate()?;
        let targets = checked(bags, labels, options.base.kernel, run)?;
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
    let mut grid = Grid::new(options, bags, targets);
    let folds = stratified(targets, options.added.folds, options.added.seed);
    let bag_weights = targets.weights(&options.base.class_weight)?;
    // Ranking the settings needs fewer digits than the model does.
    let rough = BagOptions { tol: options.base.tol.cbrt(), ..options.base.clone() };
    let mut tallies = vec![Tally::default(); grid.count()];
    for (index, fold) in folds.iter().enumerate() {
        let stage = stage.part(index, folds.len() + 1);
        let scores = held_out_scores(bags, targets, fold, &mut grid, &rough, stage, run)?;
        let paths = scores.iter().flat_map(|scores| {
            let classes = targets.classes.count();
            (0..scores.nrows() / classes).map(move |step| scores.subrows(step * classes, classes))
        });
        for (tally, scores) in tallies.iter_mut().zip(paths) {
            for (&bag, scores) in fold.test.iter().zip(scores.col_iter()) {
                tally.add(slice(scores), targets.of_bag[bag], bag_weights[bag]);
            }
        }
    }
    let mut order: Vec<usize> = (0..grid.count()).collect();
    order.sort_by(|&a, &b| {
        let (a, b) = (tallies[a], tallies[b]);
        b.right.total_cmp(&a.right).then(a.loss.total_cmp(&b.loss))
    });
    let average = options.added.average.min(grid.count());
    let mut shares = vec![0.0; grid.count()];
    order[..average].iter().for_each(|&setting| shares[setting] = 1.0 / average as f64);

    let training = Training::new(bags.clone(), targets, &options.base, run)?;
    let stage = stage.part(folds.len(), folds.len() + 1);
    let (terms, mut settings, reports) = refit(&training, &mut grid, &shares, stage, run)?;
    for (setting, tally) in settings.iter_mut().zip(&tallies).filter(|(_, tally)| tally.total > 0.0)
    {
        (setting.accuracy, setting.log_loss) =
            (Some(tally.right / tally.total), Some(tally.loss / tally.total));
    }
    let report =
        order.iter().filter_map(|&setting| reports[setting]).reduce(|best, other| Report {
            gap: best.gap.max(other.gap),
            iterations: best.iterations + other.iterations,
            converged: best.converged && other.converged,
            ..best
        });
    let settings = order.iter().map(|&setting| settings[setting]).collect();
    training.classifier(terms, settings, report.expect("a setting has a share"))
}

/// A setting's record on held-out bags, which count by their class weights.
#[derive(Clone, Copy, Default)]
struct Tally {
    total: f64,
    right: f64,
    loss: f64,
}

impl Tally {
    fn add(&mut self, scores: &[f64], class: usize, weight: f64) {
        self.total += weight;
        self.right += if best_class(scores) == class { weight } else { 0.0 };
        self.loss += weight * (log_sum_exp(scores.iter().copied()) - scores[class]);
    }
}

/// For each γ, the scores of each μ, λ and class (the rows) for each held-out bag.
fn held_out_scores(
    bags: &Bags,
    targets: &Targets,
    fold: &Fold,
    grid: &mut Grid,
    options: &BagOptions,
    stage: Stage,
    run: &Run,
) -> Result<Vec<Mat<f64>>> {
    let [train, test] = [&fold.train, &fold.test].map(|part| bags.subset(part.iter().copied()));
    let (targets, classes) = (targets.subset(&fold.train), targets.classes.count());
    let training = Training::new(train, &targets, options, run)?;
    let paths = grid.map_paths(
        &training,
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
        let mut weights = zeros(training.instances.count(), terms.len() * classes, "the paths")?;
        for (place, term) in terms.iter().enumerate() {
            weights.subcols_mut(place * classes, classes).copy_from(&term.weights);
        }
        let intercepts = terms.iter().flat_map(|term| term.intercepts.clone()).collect();
        Ok(Term { gamma: terms[0].gamma, weights, intercepts })
    };
    let terms = paths.chunks(grid.mus.len()).map(side_by_side).collect::<Result<_>>()?;
    training.expansion(terms)?.0.term_scores(&test, Level::Bag, 0, run)
}

type Refit = (Vec<Term>, Vec<Setting>, Vec<Option<Report>>);

/// Solves on all the bags for each setting that has a share, and adds up those with the same γ.
fn refit(
    training: &Training,
    grid: &mut Grid,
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
                    Setting { gamma, mu, regularization, share, accuracy: None, log_loss: None },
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
