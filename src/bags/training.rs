//! What every way of training shares, and the plain fit.

use super::design::Design;
use super::expansion::{Expansion, Term};
use super::instances::Instances;
use super::labels::Targets;
use super::precomputed::require_kernel;
use super::solver::Minimizer;
use super::stage::Stage;
use super::{BagOptions, Bags, Classifier, Labels, Penalty, Setting};
use crate::data::kernel::KernelKind;
use crate::data::scaling::Scaling;
use crate::run::{Options, Report, Result, Run};

/// Checks the data as a whole, before any of it is held out.
pub(super) fn checked(
    bags: &Bags,
    labels: &Labels,
    kernel: KernelKind,
    run: &Run,
) -> Result<Targets> {
    let targets = Targets::new(labels, bags.count())?;
    bags.check(kernel, run)?;
    if kernel == KernelKind::Precomputed {
        require_kernel(bags, run)?;
    }
    Ok(targets)
}

/// The default λ as a share of λ0.
pub(super) fn default_share(penalty: Penalty) -> f64 {
    match penalty {
        Penalty::L1 | Penalty::Group => 1e-2,
        Penalty::L21 | Penalty::L2L21 | Penalty::L2 => 1e-3,
    }
}

/// Checked bags with their targets and the scaling learnt from them.
pub(super) struct Training<'a> {
    pub options: &'a BagOptions,
    pub targets: &'a Targets,
    pub instances: Instances<'a>,
    bag_weights: Vec<f64>,
    scaling: Scaling,
}

impl<'a> Training<'a> {
    pub fn new(
        bags: Bags<'a>,
        targets: &'a Targets,
        options: &'a BagOptions,
        run: &Run,
    ) -> Result<Self> {
        let bag_weights = targets.weights(&options.class_weight)?;
        let (instances, scaling) = Instances::learn(bags, options, run)?;
        Ok(Self { options, targets, instances, bag_weights, scaling })
    }

    pub fn designs(&self, gammas: &[f64], stage: Stage, run: &Run) -> Result<Vec<Design<'_>>> {
        Design::new(&self.instances, gammas, self.options.pooling(), stage, run)
    }

    /// The design of the options' own γ.
    pub fn design(&self, run: &Run) -> Result<Design<'_>> {
        let given = self.options.gamma.filter(|_| self.options.kernel.has_gamma());
        let gamma = given.unwrap_or_else(|| self.instances.default_gamma());
        Ok(self.designs(&[gamma], Stage::new("kernel"), run)?.remove(0))
    }

    pub fn minimizer<'b>(
        &'b self,
        design: &'b Design<'b>,
        mu: f64,
        run: &Run,
    ) -> Result<Minimizer<'b>> {
        Minimizer::new(design, self.targets, &self.bag_weights, self.options, mu, run)
    }

    /// The terms' functions, and the instances that they use.
    pub fn expansion(&self, terms: Vec<Term>) -> Result<(Expansion, Vec<usize>)> {
        Expansion::new(&self.instances, &self.scaling, self.options.pooling(), terms)
    }

    pub fn classifier(
        &self,
        terms: Vec<Term>,
        settings: Vec<Setting>,
        report: Report,
    ) -> Result<Classifier> {
        let (bags, (expansion, kept)) = (&self.instances.bags, self.expansion(terms)?);
        let positions = kept.into_iter().map(|instance| bags.position(instance)).collect();
        let (classes, features) = (self.targets.classes.clone(), bags.features());
        Ok(Classifier { classes, features, expansion, positions, settings, report })
    }
}

impl Classifier {
    /// Trains on bags with one label each.
    pub fn fit(bags: &Bags, labels: &Labels, options: &BagOptions, run: &Run) -> Result<Self> {
        options.validate()?;
        let targets = checked(bags, labels, options.kernel, run)?;
        let training = Training::new(bags.clone(), &targets, options, run)?;
        let (design, mu) = (training.design(run)?, options.mu());
        let mut minimizer = training.minimizer(&design, mu, run)?;
        let default = default_share(options.penalty) * minimizer.lambda0();
        let regularization = options.regularization.unwrap_or(default);
        let (term, report) = minimizer.solve(regularization, Stage::new("solving"), run)?;
        let setting = Setting {
            gamma: design.gamma,
            mu,
            regularization,
            share: 1.0,
            accuracy: None,
            log_loss: None,
        };
        training.classifier(vec![term], vec![setting], report)
    }
}
