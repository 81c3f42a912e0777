//! What every way of training shares, and the plain fit.

use crate::bags::input::instances::Instances;
use crate::bags::input::labels::Targets;
use crate::bags::input::precomputed::require_kernel;
use crate::bags::model::expansion::{Expansion, Term};
use crate::bags::solver::exact::design::Design;
use crate::bags::solver::exact::{Minimizer, kernel_room};
use crate::bags::stage::Stage;
use crate::bags::{BagOptions, Bags, Classifier, Labels, Penalty, Setting};
use crate::run::{Options, Report, Result, Run};
use crate::space::kernel::KernelKind;
use crate::space::scaling::Scaling;

/// Checks the data as a whole, before any of it is held out.
pub(crate) fn checked(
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
pub(crate) fn default_share(penalty: Penalty) -> f64 {
    match penalty {
        Penalty::L1 | Penalty::Group => 1e-2,
        Penalty::L21 | Penalty::L2L21 | Penalty::L2 => 1e-3,
    }
}

/// Checked bags with their targets and the scaling learnt from them.
pub(crate) struct Training<'a> {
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

    /// A design for each γ. They keep K if `room` holds them all.
    pub fn designs<'b>(
        &'b self,
        gammas: &[f64],
        room: &'b mut [f32],
        stage: Stage,
        run: &Run,
    ) -> Result<Vec<Design<'b>>> {
        Design::new(&self.instances, gammas, self.options.pooling(), room, stage, run)
    }

    /// Room for the K of [`Self::design`], if that pays.
    pub fn room(&self) -> Vec<f32> {
        kernel_room(&self.instances.bags, self.targets, self.options, &[self.options.mu()], 1)
    }

    /// The design of the options' own γ.
    pub fn design<'b>(&'b self, room: &'b mut [f32], run: &Run) -> Result<Design<'b>> {
        let given = self.options.gamma.filter(|_| self.options.kernel.has_gamma());
        let gamma = given.unwrap_or_else(|| self.instances.default_gamma());
        Ok(self.designs(&[gamma], room, Stage::new("kernel"), run)?.remove(0))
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
        let mut room = training.room();
        let (design, mu) = (training.design(&mut room, run)?, options.mu());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;

    /// Only a problem too large for a test would be refused room for K.
    #[test]
    fn a_solve_without_the_kernel_reaches_the_same_optimum() {
        let (mut random, run) = (fastrand::Rng::with_seed(0), Run::new());
        let x: Vec<f64> = (0..900 * 4).map(|_| random.f64()).collect();
        let ids: Vec<usize> = (0..900).map(|row| row % 150).collect();
        let bags = Bags::from_ids(Matrix::from_rows(&x, 900, 4).unwrap(), &ids, 150).unwrap();
        let labels = Labels::Numbers((0..150).map(|bag| (4.0 * x[4 * bag]).floor()).collect());
        let (targets, options) = (Targets::new(&labels, 150).unwrap(), BagOptions::default());
        let training = Training::new(bags, &targets, &options, &run).unwrap();
        let [with, without] = [training.room(), Vec::new()].map(|mut room| {
            let design = training.design(&mut room, &run).unwrap();
            let mut minimizer = training.minimizer(&design, 0.5, &run).unwrap();
            let (_, report) = minimizer.solve(0.01, Stage::new("solving"), &run).unwrap();
            assert!(report.converged);
            (design.kernel.is_some(), report.objective)
        });
        assert!(with.0 && !without.0 && (with.1 / without.1 - 1.0).abs() < options.tol);
    }
}
