//! The regularisation path, and the ranking of instances by when they enter it.

use super::choice::{Choice, choose};
use crate::bags::input::source::Source;
use crate::bags::options::SCALE;
use crate::bags::stage::Stage;
use crate::bags::training::{Training, checked};
use crate::bags::{BagOptions, Bags, Labels, Selected, Weight, With};
use crate::run::{Bounds, Options, Report, Result, Run, memory, options};

/// The default path runs from λ0 down to this share of it.
const LAST_SHARE: f64 = 1e-4;
const STEPS: Bounds = Bounds { text: "from 1 to 10000", contains: |x| (1.0..=1e4).contains(&x) };

options! {
    /// Where a path stops to solve.
    pub struct Steps {
        /// The values of λ. By default they fall evenly, on a log scale, from λ0 to λ0 / 10,000.
        regularization: Vec<f64> = Vec::new() => SCALE,
        /// The number of default values of λ.
        steps: usize = 20 => STEPS,
    }
}

/// The options of [`path`].
pub type PathOptions = With<BagOptions, Steps>;

/// The solutions at a falling sequence of λ.
#[derive(Clone, Debug)]
pub struct Path {
    /// The distinct labels, sorted.
    pub classes: Labels,
    /// One for each λ, from the largest down.
    pub steps: Vec<PathStep>,
    /// The instances that ever have a weight: the earliest first, and among those the heaviest.
    pub ranking: Vec<Entry>,
}

/// The solution at one λ.
#[derive(Clone, Debug)]
pub struct PathStep {
    /// λ.
    pub regularization: f64,
    /// How the solve ended.
    pub report: Report,
    /// The number of instances that have a weight.
    pub selected: usize,
    /// The non-zero weights, bag after bag.
    pub weights: Vec<Weight>,
}

/// An instance at the first step where it has a weight.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// That step.
    pub step: usize,
    /// The instance and its weight there.
    pub selected: Selected,
}

/// Solves for each λ, starting from the solution before.
pub fn path(bags: &Bags, labels: &Labels, options: &PathOptions, run: &Run) -> Result<Path> {
    options.validate()?;
    let With { base: options, added: steps } = options;
    let targets = checked(bags, labels, options, run)?;
    let (source, stage) = (Source::learn(bags.clone(), options, run)?, Stage::new("choosing"));
    let Choice { method, subsample, .. } =
        choose(&source, &targets, options, false, stage, run)?.remove(0);
    let training = Training::new(source, &targets, options, method, subsample, stage.at(1.0), run)?;
    let design = training.design(run)?;
    let mut minimizer = training.minimizer(&design, options.mu(), run)?;
    let lambdas = steps.lambdas(minimizer.lambda0());
    let mut path =
        Path { classes: targets.classes.clone(), steps: Vec::new(), ranking: Vec::new() };
    let mut has_entered = vec![false; bags.instance_count()];
    for (step, &regularization) in lambdas.iter().enumerate() {
        let stage = Stage::new("solving").part(step, lambdas.len());
        let (term, report) = minimizer.solve(regularization, stage, run)?;
        memory::ensure::<Weight>(&[term.weights.nrows(), term.weights.ncols()], "the path")?;
        let mut solution = PathStep { regularization, report, selected: 0, weights: Vec::new() };
        for (&instance, weights) in training.members.iter().zip(term.weights.row_iter()) {
            if weights.iter().any(|&weight| weight != 0.0) {
                let row = (bags.position(instance), weights.iter().copied().collect::<Vec<_>>());
                if !std::mem::replace(&mut has_entered[instance], true) {
                    path.ranking.push(Entry { step, selected: Selected::new(row.clone()) });
                }
                solution.selected += 1;
                solution.weights.extend(Weight::non_zero(row));
            }
        }
        path.steps.push(solution);
    }
    path.ranking
        .sort_by(|a, b| a.step.cmp(&b.step).then(b.selected.weight.total_cmp(&a.selected.weight)));
    Ok(path)
}

impl Steps {
    fn lambdas(&self, lambda0: f64) -> Vec<f64> {
        let mut lambdas = self.regularization.clone();
        if lambdas.is_empty() {
            let last = (self.steps - 1).max(1) as f64;
            lambdas
                .extend((0..self.steps).map(|step| lambda0 * LAST_SHARE.powf(step as f64 / last)));
        }
        lambdas.sort_by(|a, b| b.total_cmp(a));
        lambdas
    }
}
