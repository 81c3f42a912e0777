//! The vectors that the solvers see in place of the samples.
//!
//! Only inner products matter, so data with more features than samples is rotated into as many
//! dimensions as there are samples. Other data is read in place, a block at a time.

use faer::{Mat, MatRef};

use super::basis::Basis;
use super::scatter::scatter;
use super::tasks::block_size;
use crate::linalg::{self, Real, slice, slice_mut};
use crate::run::{Error, ErrorKind, Result, Run, blocks};
use crate::select::roles::Roles;
use crate::select::{Method, SelectOptions};
use crate::space::Samples;

/// Rotating pays once there are this many features a sample.
const WIDE: f64 = 1.25;
/// Rotation separates copies by less than this share of their length.
const SPAN_TOLERANCE: f64 = 1e-5;

enum Source<'a> {
    InPlace(Samples<'a>),
    Rotated(Mat<f64>),
}

pub(in crate::select) struct Features<'a> {
    source: Source<'a>,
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
        let source = match samples.dim() as f64 > WIDE * samples.count() as f64 {
            true => Source::Rotated(rotate(&samples, run)?),
            false => Source::InPlace(samples),
        };
        let mut features = Self { source, included_span: None, noise: 0.0, constraints: 0, scale };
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
        match &self.source {
            Source::InPlace(samples) => samples.count(),
            Source::Rotated(columns) => columns.ncols(),
        }
    }

    pub fn dim(&self) -> usize {
        self.constraints
            + match &self.source {
                Source::InPlace(samples) => samples.dim(),
                Source::Rotated(columns) => columns.nrows(),
            }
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
        match &self.source {
            Source::InPlace(source) => source.load(samples.iter().copied(), rest),
            Source::Rotated(columns) => {
                for (out, &sample) in rest.col_iter_mut().zip(samples) {
                    let pairs = slice_mut(out).iter_mut().zip(slice(columns.col(sample)));
                    pairs.for_each(|(out, &value)| *out = T::narrow(value));
                }
            }
        }
        Ok(vectors)
    }
}

/// Lᵀ, where L Lᵀ holds the samples' inner products.
fn rotate(samples: &Samples, run: &Run) -> Result<Mat<f64>> {
    let (count, dim) = (samples.count(), samples.dim());
    let mut ranges: Vec<_> = blocks(dim, block_size(dim, count, count)).collect();
    let load = |range: &mut std::ops::Range<usize>| {
        Ok([samples.with_features(range.clone()).gather::<f64>(0..count).transpose().to_owned()])
    };
    let [products] = scatter(count, dim, &mut ranges, load, run)?;
    if (0..count).all(|i| products[(i, i)] == 0.0) {
        return Ok(Mat::zeros(1, count));
    }
    let root = linalg::padded_cholesky(products, run)?
        .ok_or_else(|| Error::new(ErrorKind::Internal, "inner products were not semi-definite"))?;
    Ok(root.transpose().to_owned())
}
