//! The settings that self-tuning tries.

use crate::bags::options::SCALE;
use crate::bags::solver::Minimizer;
use crate::bags::stage::Stage;
use crate::bags::training::Training;
use crate::bags::{BagOptions, Penalty, With};
use crate::run::{Bounds, Result, Run, options};

pub(crate) const FOLDS: Bounds = Bounds { text: "2 or more", contains: |x| x >= 2.0 };
const GAMMA_MULTIPLES: [f64; 4] = [0.25, 0.5, 1.0, 2.0];
const MUS: [f64; 2] = [0.0, 0.5];
const LAMBDA_SHARES: [f64; 4] = [1e-1, 1e-2, 1e-3, 1e-4];

options! {
    /// What [`Classifier::tune`](crate::bags::Classifier::tune) tries. A single value fixes that parameter.
    pub struct Search {
        /// The values of λ. By default λ0 times 0.1, 0.01, 0.001 and 0.0001.
        regularization: Vec<f64> = Vec::new() => SCALE,
        /// The values of μ, for the penalty l2_l21. By default 0 and 0.5.
        mu: Vec<f64> = Vec::new() => Bounds::UNIT,
        /// The values of γ. By default 0.5, 1, 2 and 4 over the median distance.
        gamma: Vec<f64> = Vec::new() => Bounds::POSITIVE,
        /// The number of folds.
        folds: usize = 5 => FOLDS,
        /// The model is the mean of this many of the best settings.
        average: usize = 8 => Bounds::POSITIVE,
        /// Seeds the shuffle that makes the folds.
        seed: usize = 0,
    }
}

/// The options of [`Classifier::tune`](crate::bags::Classifier::tune).
pub type TuneOptions = With<BagOptions, Search>;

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
pub(crate) struct Grid {
    gammas: Axis,
    pub mus: Vec<f64>,
    lambdas: Axis,
}

impl Grid {
    pub fn new(With { base, added }: &TuneOptions) -> Self {
        let gammas = match base.kernel.has_gamma() {
            true => Axis::new(&added.gamma, base.gamma, &GAMMA_MULTIPLES),
            false => Axis::Given(vec![1.0]),
        };
        let mus = match base.penalty {
            Penalty::L2L21 => Axis::new(&added.mu, base.mu, &MUS).values(|| 1.0),
            _ => vec![base.mu()],
        };
        let lambdas = Axis::new(&added.regularization, base.regularization, &LAMBDA_SHARES);
        Self { gammas, mus, lambdas }
    }

    pub fn count(&self) -> usize {
        self.gammas.count() * self.mus.len() * self.lambdas.count()
    }

    /// The result of `task` for each γ and μ in turn, given the number of its first setting.
    pub fn map_paths<T: Send>(
        &self,
        training: &Training,
        stage: Stage,
        run: &Run,
        task: impl Fn(usize, PathStart, Stage) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let default_gamma = training.source.default_gamma(run)?;
        let gammas = self.gammas.values(|| default_gamma);
        let designs = training.designs(&gammas, stage.part(0, 2), run)?;
        let count = designs.len() * self.mus.len();
        run.map(0..count, |path| {
            let (design, mu) = (&designs[path / self.mus.len()], self.mus[path % self.mus.len()]);
            let minimizer = training.minimizer(design, mu, run)?;
            let lambdas = self.lambdas.values(|| minimizer.lambda0());
            let first = path * lambdas.len();
            task(
                first,
                PathStart { gamma: design.gamma(), mu, lambdas, minimizer },
                stage.part(1, 2).part(path, count),
            )
        })
    }
}

/// One γ and μ, ready to be solved for each λ.
pub(crate) struct PathStart<'a> {
    pub gamma: f64,
    pub mu: f64,
    pub lambdas: Vec<f64>,
    pub minimizer: Minimizer<'a>,
}
