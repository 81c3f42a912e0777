//! The options of a bag classifier.

use crate::bags::ClassWeight;
use crate::run::{
    Bounds, OptionInfo, OptionValue, Options, Result, Solver, Value, choice, options,
    unknown_option,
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
    /// How the scores of a bag's instances make the bag's score.
    pub enum Pooling {
        /// `Softmax`, or its mean with `Normalized` if that predicts held-out bags better.
        Auto = "auto",
        /// log mean exp, a soft maximum: one witness decides, however large the bag.
        Softmax = "softmax",
        /// The sum over √(1ᵀK_gg1), which gives every bag the same length in the kernel's space.
        Normalized = "normalized",
        /// The sum.
        Sum = "sum",
        /// The mean.
        Mean = "mean",
    }
}

/// Which training instances may have a weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BasisSize {
    /// All of them if that is quick, and else a bounded number.
    Auto,
    /// All of them: the exact problem, whose time grows as the square of their number.
    All,
    /// At most this many.
    AtMost(usize),
}

impl OptionValue for BasisSize {
    fn expected() -> String {
        "auto, all or a whole number".into()
    }
    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Text(text) if text == "auto" => Some(Self::Auto),
            Value::Text(text) if text == "all" => Some(Self::All),
            number => usize::parse(number).map(Self::AtMost),
        }
    }
    fn show(&self) -> String {
        match self {
            Self::Auto => "auto".into(),
            Self::All => "all".into(),
            Self::AtMost(size) => size.show(),
        }
    }
    fn numbers(&self) -> Vec<f64> {
        if let Self::AtMost(size) = self { size.numbers() } else { Vec::new() }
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
        /// γ of the rbf and chi2 kernels, on the scaled features. By default 2 / the median distance, or 1.4 / it under softmax.
        gamma: Option<f64> = None => Bounds::POSITIVE,
        /// How the instances' scores make their bag's. By default auto.
        pooling: Option<Pooling> = None,
        /// The most training instances that may have a weight. With all, the problem is the exact one.
        basis: BasisSize = BasisSize::Auto => Bounds::POSITIVE,
        /// Whether probabilities are calibrated on held-out bags. By default with softmax, and where auto chooses.
        calibrate: Option<bool> = None,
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
    /// The pooling, which is `Auto` only if there is a choice to make.
    pub(crate) fn pooling(&self) -> Pooling {
        let is_smooth = matches!(self.penalty, Penalty::L2 | Penalty::L2L21);
        match self.pooling.unwrap_or(Pooling::Auto) {
            Pooling::Auto if self.kernel == KernelKind::Precomputed => Pooling::Mean,
            Pooling::Auto if !is_smooth || self.solver == Solver::Fista => Pooling::Normalized,
            pooling => pooling,
        }
    }

    pub(crate) fn calibrates(&self) -> bool {
        self.calibrate.unwrap_or(matches!(self.pooling(), Pooling::Auto | Pooling::Softmax))
    }

    /// The default λ as a share of λ0.
    pub(crate) fn default_share(&self) -> f64 {
        match self.penalty {
            Penalty::L1 | Penalty::Group => 1e-2,
            Penalty::L21 | Penalty::L2L21 | Penalty::L2 => 1e-3,
        }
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
