//! Self-tuning over γ, μ and λ by stratified cross-validation.
//!
//! Each fold learns its own scaling, default γ and λ0. Within a fold, all γ share the distances,
//! all μ share a γ's kernel, and each λ starts from the solution before. With few bags the best
//! setting is largely luck, so the model is the mean of the best few.

use faer::Mat;

use super::expansion::{Level, Term, best_class, log_sum_exp};
use super::folds::{Fold, stratified};
use super::labels::Targets;
use super::options::SCALE;
use super::stage::Stage;
use super::training::{Training, checked};
use super::{BagOptions, Bags, Classifier, Labels, Penalty, Setting, With};
use crate::data::dense::zeros;
use crate::data::simd::add_scaled;
use crate::run::{Bounds, Options, Report, Result, Run, options};

pub(super) const FOLDS: Bounds = Bounds { text: "2 or more", contains: |x| x >= 2.0 };
const GAMMA_MULTIPLES: [f64; 3] = [0.5, 1.0, 2.0];
const MUS: [f64; 2] = [0.0, 0.5];
const LAMBDA_SHARES: [f64; 4] = [1e-1, 1e-2, 1e-3, 1e-4];

options! {
    /// What [`Classifier::tune`] tries. A single value fixes that parameter.
    pub struct Search {
        /// The values of λ. By default λ0 times 0.1, 0.01, 0.001 and 0.0001.
        regularization: Vec<f64> = Vec::new() => SCALE,
        /// The values of μ, for the penalty l2_l21. By default 0 and 0.5.
        mu: Vec<f64> = Vec::new() => Bounds::UNIT,
        /// The values of γ. By default 1, 2 and 4 over the median distance.
        gamma: Vec<f64> = Vec::new() => Bounds::POSITIVE,
        /// The number of folds.
        folds: usize = 5 => FOLDS,
        /// The model is the mean of this many of the best settings.
        average: usize = 5 => Bounds::POSITIVE,
        /// Seeds the shuffle that makes the folds.
        seed: usize = 0,
    }
}

/// The options of [`Classifier::tune`].
pub type TuneOptions = With<BagOptions, Search>;

impl Classifier {
    /// Trains with the γ, μ and λ that cross-validation finds best.
    pub fn tune(bags: &Bags, labels: &Labels, options: &TuneOptions, run: &Run) -> Result<Self> {
        options.validate()?;
        let targets = checked(bags, labels, options.base.kernel, run)?;
        tune(bags, &targets, options, Stage::new("tuning"), run)
    }
}

pub(super) fn tune(
    bags: &Bags,
    targets: &Targets,
    options: &TuneOptions,
    stage: Stage,
    run: &Run,
) -> Result<Classifier> {
    let grid = Grid::new(options);
    let folds = stratified(targets, options.added.folds, options.added.seed);
    let bag_weights = targets.weights(&options.base.class_weight)?;
    let mut tallies = vec![Tally::default(); grid.count()];
    for (index, fold) in folds.iter().enumerate() {
        let stage = stage.part(index, folds.len() + 1);
        let scores = held_out_scores(bags, targets, fold, &grid, &options.base, stage, run)?;
        let paths = scores.iter().flat_map(|scores| {
            let classes = targets.classes.count();
            (0..grid.lambdas.count()).map(move |step| scores.subrows(step * classes, classes))
        });
        for (tally, scores) in tallies.iter_mut().zip(paths) {
            for (&bag, scores) in fold.test.iter().zip(scores.col_iter()) {
                tally.add(crate::data::dense::slice(scores), targets.of_bag[bag], bag_weights[bag]);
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
    let (terms, mut settings, reports) = refit(&training, &grid, &shares, stage, run)?;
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

/// The values to try for one parameter.
enum Axis {
    Given(Vec<f64>),
    /// Multiples of a unit that each training set finds for itself.
    Relative(&'static [f64]),
}

impl Axis {
    fn new(list: &[f64], single: Option<f64>, default: &'static [f64]) -> Self {
        let mut given: Vec<f64> =
            if list.is_empty() { single.into_iter().collect() } else { list.into() };
        given.sort_by(|a, b| b.total_cmp(a));
        given.dedup();
        if given.is_empty() { Self::Relative(default) } else { Self::Given(given) }
    }

    fn values(&self, unit: impl FnOnce() -> f64) -> Vec<f64> {
        match self {
            Self::Given(values) => values.clone(),
            Self::Relative(multiples) => {
                let unit = unit();
                multiples.iter().map(|multiple| multiple * unit).collect()
            }
        }
    }

    fn count(&self) -> usize {
        self.values(|| 1.0).len()
    }
}

/// The settings, numbered with λ changing fastest and γ slowest.
struct Grid {
    gammas: Axis,
    mus: Vec<f64>,
    lambdas: Axis,
}

impl Grid {
    fn new(With { base, added }: &TuneOptions) -> Self {
        Self {
            gammas: match base.kernel.has_gamma() {
                true => Axis::new(&added.gamma, base.gamma, &GAMMA_MULTIPLES),
                false => Axis::Given(vec![1.0]),
            },
            mus: match base.penalty {
                Penalty::L2L21 => Axis::new(&added.mu, base.mu, &MUS).values(|| 1.0),
                _ => vec![base.mu()],
            },
            lambdas: Axis::new(&added.regularization, base.regularization, &LAMBDA_SHARES),
        }
    }

    fn count(&self) -> usize {
        self.gammas.count() * self.mus.len() * self.lambdas.count()
    }

    /// The result of `task` for each γ and μ in turn, given the number of its first setting.
    fn map_paths<T: Send>(
        &self,
        training: &Training,
        stage: Stage,
        run: &Run,
        task: impl Fn(usize, PathStart, Stage) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let gammas = self.gammas.values(|| training.instances.default_gamma());
        let designs = training.designs(&gammas, stage.part(0, 2), run)?;
        let count = designs.len() * self.mus.len();
        run.map(0..count, |path| {
            let (design, mu) = (&designs[path / self.mus.len()], self.mus[path % self.mus.len()]);
            let minimizer = training.minimizer(design, mu, run)?;
            let lambdas = self.lambdas.values(|| minimizer.lambda0());
            let first = path * lambdas.len();
            task(
                first,
                PathStart { gamma: design.gamma, mu, lambdas, minimizer },
                stage.part(1, 2).part(path, count),
            )
        })
    }
}

struct PathStart<'a> {
    gamma: f64,
    mu: f64,
    lambdas: Vec<f64>,
    minimizer: super::solver::Minimizer<'a>,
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

/// For each γ and μ, the scores of each λ and class (the rows) for each held-out bag.
fn held_out_scores(
    bags: &Bags,
    targets: &Targets,
    fold: &Fold,
    grid: &Grid,
    options: &BagOptions,
    stage: Stage,
    run: &Run,
) -> Result<Vec<Mat<f64>>> {
    let [train, test] = [&fold.train, &fold.test].map(|part| bags.subset(part.iter().copied()));
    let (targets, classes) = (targets.subset(&fold.train), targets.classes.count());
    let training = Training::new(train, &targets, options, run)?;
    grid.map_paths(
        &training,
        stage,
        run,
        |_, PathStart { gamma, lambdas, mut minimizer, .. }, stage| {
            let weights = zeros(training.instances.count(), lambdas.len() * classes, "the path")?;
            let mut all = Term { gamma, weights, intercepts: Vec::new() };
            for (step, &lambda) in lambdas.iter().enumerate() {
                let (term, _) = minimizer.solve(lambda, stage.part(step, lambdas.len()), run)?;
                all.weights.subcols_mut(step * classes, classes).copy_from(&term.weights);
                all.intercepts.extend(term.intercepts);
            }
            training.expansion(vec![all])?.0.scores(&test, Level::Bag, 0, run)
        },
    )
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
        let Some((Term { gamma, weights, intercepts }, _)) = solution else { continue };
        if terms.last().is_none_or(|sum| sum.gamma != gamma) {
            let (rows, classes) = weights.shape();
            terms.push(Term {
                gamma,
                weights: Mat::zeros(rows, classes),
                intercepts: vec![0.0; classes],
            });
        }
        let sum = terms.last_mut().expect("one was just added");
        add_scaled(&mut sum.intercepts, setting.share, &intercepts);
        for class in 0..weights.ncols() {
            add_scaled(
                sum.weights.col_as_slice_mut(class),
                setting.share,
                weights.col_as_slice(class),
            );
        }
    }
    Ok((terms, settings, reports))
}
