//! What every way of training shares: the choice of the problem and of its basis.

use super::input::instances::Instances;
use super::input::labels::Targets;
use super::input::precomputed::require_kernel;
use super::input::single::Single;
use super::input::source::Source;
use super::model::calibration::Calibration;
use super::model::classifier::Component;
use super::model::expansion::{Expansion, Term};
use super::solver::bounded::basis::Basis;
use super::solver::bounded::features::Subsample;
use super::solver::witnesses::Search;
use super::solver::{Design, Minimizer, bounded, exact};
use super::stage::Stage;
use super::{BagOptions, Bags, BasisSize, Classifier, Labels, Penalty, Pooling, Setting};
use crate::run::{Error, Report, Result, Run, Solver};
use crate::space::kernel::{KernelKind, spread_sample};

/// The default basis under a linear pooling, and under softmax with many classes.
pub(super) const BASIS: usize = 1024;
/// Under softmax, the default basis has this many members for each bag, within these bounds.
const MEMBERS_A_BAG: f64 = 2.5;
const SOFTMAX_BASIS: [usize; 2] = [256, 512];
/// Under softmax, the instances of each bag that the solve reads, unless the basis needs more.
const KEPT: usize = 24;
/// The exact problem is the default up to this many multiply-adds for the kernel, and up to this
/// many blocks of α. The larger limits are for what L-BFGS would solve slowly or not at all.
const EXACT_WORK: [f64; 2] = [3e10, 3e11];
const EXACT_BLOCKS: [usize; 2] = [500, 20_000];
/// It holds a number for each bag and instance, but by default no more than this.
const EXACT_ENTRIES: f64 = 5e7;

/// Checks the data as a whole, before any of it is held out.
pub(super) fn checked(
    bags: &Bags,
    labels: &Labels,
    options: &BagOptions,
    run: &Run,
) -> Result<Targets> {
    let is_bounded = options.pooling() == Pooling::Softmax
        || matches!(options.basis, BasisSize::AtMost(size) if size < bags.instance_count());
    if options.solver == Solver::Fista && is_bounded {
        let text =
            "solver 'fista' is for the exact convex problem: not softmax, nor a bounded basis";
        return Err(Error::option(text));
    }
    let targets = Targets::new(labels, bags)?;
    bags.check(options.kernel, run)?;
    if options.kernel == KernelKind::Precomputed {
        require_kernel(bags, run)?;
    }
    Ok(targets)
}

/// What is settled on all the bags, and then holds for any fold of them.
#[derive(Clone)]
pub(super) struct Method {
    /// Never `Auto`.
    pub pooling: Pooling,
    /// Under softmax, the classes that have a function, once that is known.
    pub witness_classes: Option<Vec<usize>>,
    /// Whether the solvers of the exact convex problem are used.
    is_exact: bool,
}

impl Method {
    pub fn new(pooling: Pooling, bags: &Bags, targets: &Targets, options: &BagOptions) -> Self {
        let (count, blocks) = (bags.instance_count() as f64, bags.count() * targets.columns());
        // An exponential costs about as much as 40 multiply-adds in a product.
        let dim = if options.kernel == KernelKind::Precomputed { 0 } else { bags.features() + 40 };
        let suits_lbfgs =
            matches!(options.penalty, Penalty::L2 | Penalty::L2L21) && options.tol >= 1e-6;
        let is_quick = count * count * dim as f64 <= EXACT_WORK[usize::from(!suits_lbfgs)]
            && blocks <= EXACT_BLOCKS[usize::from(!suits_lbfgs || options.penalty == Penalty::L2)]
            && count * bags.count() as f64 <= EXACT_ENTRIES;
        let is_exact = pooling != Pooling::Softmax
            && match options.basis {
                BasisSize::Auto => is_quick || options.solver == Solver::Fista,
                BasisSize::All => true,
                BasisSize::AtMost(size) => size >= bags.instance_count(),
            };
        Self { pooling, witness_classes: None, is_exact }
    }
}

/// The size of the basis under a linear pooling. With many classes it is one member a bag, if that
/// makes enough: the penalty then has no kinks, and the solve is many times faster.
fn linear_size(basis: BasisSize, targets: &Targets) -> usize {
    match basis {
        BasisSize::AtMost(size) => size,
        _ if targets.columns() == 1 => BASIS,
        _ => targets.of_bag.len().clamp(SOFTMAX_BASIS[0], BASIS),
    }
}

/// The size of the basis under softmax, and the instances to keep of each bag.
pub(super) fn softmax_sizes(basis: BasisSize, targets: &Targets) -> [usize; 2] {
    let count = targets.of_bag.len();
    match basis {
        BasisSize::Auto => {
            let size = match targets.columns() {
                1 => ((MEMBERS_A_BAG * count as f64) as usize)
                    .clamp(SOFTMAX_BASIS[0], SOFTMAX_BASIS[1]),
                _ => linear_size(basis, targets),
            };
            [size, KEPT.max(size / count)]
        }
        BasisSize::All => [usize::MAX; 2],
        BasisSize::AtMost(size) => [size, KEPT.max(size / count)],
    }
}

/// A basis of at most `size`: the first instance of each bag of the subsample, then the second, and
/// so on.
pub(super) fn leading_members(subsample: &Subsample, size: usize) -> Vec<usize> {
    let mut bags: Vec<&[usize]> =
        (0..subsample.starts.len() - 1).map(|bag| subsample.bag(bag)).collect();
    let mut members = Vec::new();
    while members.len() < size && !bags.is_empty() {
        let chosen = spread_sample(bags.len(), bags.len().min(size - members.len()));
        members.extend(chosen.into_iter().map(|at| bags[at][0]));
        bags.retain_mut(|bag| bag.split_off_first().is_some() && !bag.is_empty());
    }
    members.sort_unstable();
    members
}

/// A basis of at most `size` random instances, as many from each bag.
pub(super) fn random_members(bags: &Bags, size: usize) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(0);
    let shuffled = (0..bags.count()).map(|bag| {
        let mut own = random.choose_multiple(bags.span(bag), size.min(bags.span(bag).len()));
        random.shuffle(&mut own);
        own.into_iter().map(|instance| (instance, 0.0))
    });
    leading_members(&Subsample::new(shuffled), size)
}

/// Checked bags with their targets, ready for any γ.
pub(super) struct Training<'a> {
    pub options: &'a BagOptions,
    pub targets: &'a Targets,
    pub source: Source<'a>,
    /// The instances that may have a weight, in rising order.
    pub members: Vec<usize>,
    pub method: Method,
    bag_weights: Vec<f64>,
    form: Form<'a>,
}

enum Form<'a> {
    Exact(Instances<'a>),
    /// With the instances that stand for each bag, under softmax.
    Bounded(Single<'a>, Option<Subsample>),
}

impl<'a> Training<'a> {
    /// `subsample` is the result of the search for witnesses, if that has been made.
    pub fn new(
        source: Source<'a>,
        targets: &'a Targets,
        options: &'a BagOptions,
        mut method: Method,
        subsample: Option<Subsample>,
        stage: Stage,
        run: &Run,
    ) -> Result<Self> {
        let (bags, bag_weights) = (&source.bags, targets.weights(&options.class_weight)?);
        let (members, form) = if method.is_exact {
            ((0..bags.instance_count()).collect(), Form::Exact(Instances::new(&source, run)?))
        } else if method.pooling == Pooling::Softmax {
            let (single, [size, kept]) =
                (Single::new(source.clone(), run)?, softmax_sizes(options.basis, targets));
            let subsample = match subsample {
                Some(subsample) => subsample,
                None => {
                    let training_sets = &[&Vec::from_iter(0..bags.count())[..]];
                    let (classes, bag_weights) = (method.witness_classes.as_deref(), &bag_weights);
                    let search = Search {
                        single: &single,
                        targets,
                        bag_weights,
                        training_sets,
                        classes,
                        kept,
                    };
                    let mut found = search.run(stage, run)?;
                    method.witness_classes = Some(found.classes);
                    found.subsamples.remove(0)
                }
            };
            (leading_members(&subsample, size), Form::Bounded(single, Some(subsample)))
        } else {
            let size = linear_size(options.basis, targets);
            (random_members(bags, size), Form::Bounded(Single::new(source.clone(), run)?, None))
        };
        Ok(Self { options, targets, source, members, method, bag_weights, form })
    }

    /// A design for each γ.
    pub fn designs(&self, gammas: &[f64], stage: Stage, run: &Run) -> Result<Vec<Design<'_>>> {
        let Method { pooling, witness_classes, .. } = &self.method;
        let (single, subsample) = match &self.form {
            Form::Bounded(single, subsample) => (single, subsample),
            Form::Exact(instances) => {
                let designs = exact::design::Design::new(instances, gammas, *pooling, stage, run)?;
                return Ok(designs.into_iter().map(Design::Exact).collect());
            }
        };
        let design = |(index, &gamma)| {
            let stage = stage.part(index, gammas.len());
            stage.report(0.0, run)?;
            let basis = Basis::new(single, self.members.clone(), gamma, run)?;
            let features = match subsample {
                Some(subsample) => basis.instance_features(subsample.clone().unweighted(), run)?,
                None => basis.pooled_features(*pooling, stage, run)?,
            };
            Ok(Design::Bounded(Box::new(bounded::Design {
                basis,
                features,
                witness_classes: witness_classes.as_deref(),
            })))
        };
        gammas.iter().enumerate().map(design).collect()
    }

    /// The design of the options' own γ.
    pub fn design(&self, run: &Run) -> Result<Design<'_>> {
        let gamma = self.source.gamma(self.options, self.method.pooling, run)?;
        Ok(self.designs(&[gamma], Stage::new("kernel"), run)?.remove(0))
    }

    pub fn minimizer<'b>(
        &'b self,
        design: &'b Design<'b>,
        mu: f64,
        run: &Run,
    ) -> Result<Minimizer<'b>> {
        let Self { targets, bag_weights, options, .. } = self;
        Ok(match design {
            Design::Exact(own) => Minimizer::Exact(exact::Minimizer::new(
                own,
                targets,
                bag_weights,
                options,
                mu,
                run,
            )?),
            Design::Bounded(own) => Minimizer::Bounded(bounded::Minimizer::new(
                own,
                targets,
                bag_weights,
                options,
                mu,
                run,
            )?),
        })
    }

    /// Solves with the options' own γ, μ and λ.
    pub fn solve(&self, run: &Run) -> Result<(Term, Setting, Report)> {
        let (design, mu) = (self.design(run)?, self.options.mu());
        let mut minimizer = self.minimizer(&design, mu, run)?;
        let default = self.options.default_share() * minimizer.lambda0();
        let regularization = self.options.regularization.unwrap_or(default);
        let (term, report) = minimizer.solve(regularization, Stage::new("solving"), run)?;
        let gamma = design.gamma();
        Ok((
            term,
            Setting {
                pooling: self.method.pooling,
                gamma,
                mu,
                regularization,
                share: 1.0,
                accuracy: None,
                log_loss: None,
            },
            report,
        ))
    }

    /// The terms' functions, and the instances that they use.
    pub fn expansion(&self, terms: Vec<Term>, run: &Run) -> Result<(Expansion, Vec<usize>)> {
        let is_whole = self.members.len() == self.source.bags.instance_count();
        let is_exact =
            self.method.is_exact || (is_whole && self.method.pooling == Pooling::Softmax);
        Expansion::new(&self.source, &self.members, self.method.pooling, is_exact, terms, run)
    }

    pub fn classifier(
        &self,
        terms: Vec<Term>,
        settings: Vec<Setting>,
        report: Report,
        calibration: Option<Calibration>,
        run: &Run,
    ) -> Result<Classifier> {
        let (bags, (expansion, kept)) = (&self.source.bags, self.expansion(terms, run)?);
        let classes = self.targets.classes.clone();
        let sole_witness_class = match self.method.witness_classes.as_deref() {
            Some(&[class]) => Some(class),
            _ => None,
        };
        let is_calibrated = calibration.is_some();
        let of_bags = calibration.unwrap_or_else(|| Calibration::identity(classes.count()));
        let mut of_instances = of_bags.clone();
        // An instance is one of many, so the odds of a typical bag are shared among its instances.
        if let Some(class) = sole_witness_class.filter(|_| is_calibrated) {
            let log_sizes = (0..bags.count()).map(|bag| (bags.span(bag).len() as f64).ln());
            of_instances.shifts[class] -=
                of_bags.scale.max(1.0) * log_sizes.sum::<f64>() / bags.count() as f64;
        }
        let positions = kept.into_iter().map(|instance| bags.position(instance)).collect();
        Ok(Classifier {
            features: bags.features(),
            feature_names: Vec::new(),
            classes,
            components: vec![Component { expansion, positions, of_bags, of_instances }],
            sole_witness_class,
            settings,
            report,
        })
    }
}
