//! The options of a bag classifier.

use crate::bags::ClassWeight;
use crate::run::{
    Bounds, OptionInfo, Options, Result, Solver, Value, choice, options, unknown_option,
};
use crate::space::kernel::KernelKind;

/// Beyond this range, the squares of the solver's numbers overflow.
pub(crate) const SCALE: Bounds =
    Bounds { text: "from 1e-100 to 1e100", contains: |x| (1e-100..=1e100).contains(&x) };
const SHARE: Bounds = Bounds { text: "above 0 and at most 1", contains: |x| x > 0.0 && x <= 1.0 };
const CLASS_WEIGHT: Bounds =
    Bounds { text: "from 1e-12 to 1e12", contains: |x| (1e-12..=1e12).contains(&x) };

choice! {
    /// What the weights α pay. α_gc holds the weights of bag g's instances for class c.
    pub enum Penalty {
        /// Σ ‖α_gc‖₁²: few instances within each bag.
        L21 = "l21",
        /// `mu` · l21 + (1 − `mu`) · l2.
        L2L21 = "l2_l21",
        /// Σ α_cᵀ K α_c: every instance stays.
        L2 = "l2",
        /// Σ |α_jc|: few instances.
        L1 = "l1",
        /// Σ ‖α_gc‖₂: few bags.
        Group = "group",
    }
}

choice! {
    /// The weight w_g by which the sum over a bag's instances is multiplied.
    pub enum Pooling {
        /// 1 / √(1ᵀK_gg1), which gives every bag the same length in the kernel's space.
        Normalized = "normalized",
        /// 1.
        Sum = "sum",
        /// 1 / the bag's size.
        Mean = "mean",
    }
}

options! {
    /// The options of [`Classifier::fit`](crate::bags::Classifier::fit).
    pub struct BagOptions {
        /// What the instances' weights pay.
        penalty: Penalty = Penalty::L2L21,
        /// The share of l21 in the penalty l2_l21. By default 0.5.
        mu: Option<f64> = None => Bounds::UNIT,
        /// λ, which divides the loss. By default it comes from the data.
        regularization: Option<f64> = None => SCALE,
        /// How alike two instances are.
        kernel: KernelKind = KernelKind::Rbf,
        /// γ of the rbf and chi2 kernels, on the scaled features. By default 2 / the median distance.
        gamma: Option<f64> = None => Bounds::POSITIVE,
        /// How a bag's instances are added up. By default normalized, or mean with a precomputed kernel.
        pooling: Option<Pooling> = None,
        /// Whether each class has an intercept, which is not penalised.
        fit_intercept: bool = true,
        /// Whether features get mean 0 and variance 1, or less to stay within ±5. Never with chi2.
        standardize: bool = true,
        /// Keeps the principal components that hold this share of the variance.
        pca: Option<f64> = None => SHARE,
        /// How much the bags of each class count.
        class_weight: ClassWeight = ClassWeight::Equal => CLASS_WEIGHT,
        /// The algorithm.
        solver: Solver = Solver::Auto,
        /// The relative duality gap at which a solve stops.
        tol: f64 = 1e-4 => Bounds::POSITIVE,
        /// The most steps in a solve. By default 2,000, or 100,000 for fista.
        max_iter: Option<usize> = None => Bounds::POSITIVE,
    }
}

impl BagOptions {
    pub(crate) fn pooling(&self) -> Pooling {
        let is_precomputed = self.kernel == KernelKind::Precomputed;
        self.pooling.unwrap_or(if is_precomputed { Pooling::Mean } else { Pooling::Normalized })
    }

    /// The share of the penalty that is not l2.
    pub(crate) fn mu(&self) -> f64 {
        match self.penalty {
            Penalty::L2L21 => self.mu.unwrap_or(0.5),
            Penalty::L2 => 0.0,
            Penalty::L21 | Penalty::L1 | Penalty::Group => 1.0,
        }
    }

    pub(crate) fn max_iter(&self) -> usize {
        self.max_iter.unwrap_or(if self.solver == Solver::Fista { 100_000 } else { 2_000 })
    }
}

/// One set of options with more added. Where both have a name, it sets the added one.
#[derive(Clone, Debug, Default)]
pub struct With<Base, Added> {
    /// The options that are built on.
    pub base: Base,
    /// The verb's own.
    pub added: Added,
}

impl<Base: Options, Added: Options> Options for With<Base, Added> {
    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let names =
            |options: Vec<OptionInfo>| -> Vec<_> { options.iter().map(|info| info.name).collect() };
        if names(Added::describe()).contains(&name) {
            self.added.set(name, value)
        } else if names(Base::describe()).contains(&name) {
            self.base.set(name, value)
        } else {
            Err(unknown_option(name, &names(Self::describe())))
        }
    }

    fn validate(&self) -> Result<()> {
        self.base.validate().and_then(|()| self.added.validate())
    }

    fn describe() -> Vec<OptionInfo> {
        let (mut base, added) = (Base::describe(), Added::describe());
        base.retain(|info| added.iter().all(|other| other.name != info.name));
        [base, added].concat()
    }
}
