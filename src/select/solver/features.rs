//! The vectors that the solvers see in place of the samples, read a block at a time.

use faer::{Mat, MatRef};

use super::basis::Basis;
use crate::linalg::{self, Real};
use crate::run::{Result, Run};
use crate::select::roles::Roles;
use crate::select::{Method, SelectOptions};
use crate::space::Samples;

/// A kernel's coordinates can leave a sample this share of its length outside a span that holds it.
const SPAN_TOLERANCE: f64 = 1e-5;

pub(in crate::select) struct Features<'a> {
    samples: Samples<'a>,
    /// The span of the included samples, which is taken out of every sample.
    included_span: Option<Basis>,
    /// Squared norms below this are what rounding leaves of a sample within that span.
    pub noise: f64,
    /// How many coordinates at the start of each vector XV must match exactly. SMRS has one, which
    /// is always 1, so that each column of V sums to 1. A residual holds its multiplier there.
    pub constraints: usize,
    /// What one of the caller's units of length measures here.
    pub scale: f64,
}

impl<'a> Features<'a> {
    pub fn new(
        members: &Samples<'a>,
        roles: &Roles,
        options: &SelectOptions,
        run: &Run,
    ) -> Result<Self> {
        let samples = match (options.center, &options.weights) {
            (false, _) => members.clone(),
            (true, None) => members.centered(),
            (true, Some(_)) => members.centered_by(&roles.weights, run)?,
        };
        let scale = samples.scale();
        let mut features = Self { samples, included_span: None, noise: 0.0, constraints: 0, scale };
        if !roles.included.is_empty() {
            let included = features.load::<f64>(&roles.included, run)?;
            let mut span = Basis::empty(features.dim());
            span.extend(included.as_ref(), SPAN_TOLERANCE, run)?;
            let squares = linalg::column_dots(included.as_ref(), included.as_ref());
            features.noise = SPAN_TOLERANCE.powi(2) * squares.into_iter().fold(0.0, f64::max);
            features.included_span = Some(span);
        }
        features.constraints = usize::from(options.method == Method::Smrs);
        Ok(features)
    }

    pub fn count(&self) -> usize {
        self.samples.count()
    }

    pub fn dim(&self) -> usize {
        self.constraints + self.samples.dim()
    }

    /// Vectors without the coordinates of the constraints.
    pub fn fitted<'m>(&self, vectors: MatRef<'m, f64>) -> MatRef<'m, f64> {
        vectors.get(self.constraints.., ..)
    }

    /// These samples' vectors, as columns.
    pub fn load<T: Real>(&self, samples: &[usize], run: &Run) -> Result<Mat<T>> {
        let Some(span) = &self.included_span else { return self.read(samples) };
        let mut vectors = self.read::<f64>(samples)?;
        span.remove_from(vectors.as_mut().get_mut(self.constraints.., ..), run)?;
        Ok(linalg::convert(vectors.as_ref()))
    }

    fn read<T: Real>(&self, samples: &[usize]) -> Result<Mat<T>> {
        let mut vectors = linalg::zeros(self.dim(), samples.len(), "a block of samples")?;
        let (mut ones, rest) = vectors.as_mut().split_at_row_mut(self.constraints);
        ones.fill(T::narrow(1.0));
        self.samples.load(samples.iter().copied(), rest);
        Ok(vectors)
    }
}
