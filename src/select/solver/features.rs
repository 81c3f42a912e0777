//! The vectors that the solvers see in place of the samples.
//!
//! Only inner products matter, so data with more features than samples is rotated into as many
//! dimensions as there are samples. Other data is read in place, a block at a time.

use faer::Mat;

use super::basis::Basis;
use super::scatter::scatter;
use crate::linalg::{self, Real, slice, slice_mut};
use crate::run::{Error, ErrorKind, Result, Run, blocks};
use crate::select::roles::Roles;
use crate::select::{Method, SelectOptions};
use crate::space::Samples;

/// Rotating pays once there are this many features a sample.
const WIDE: f64 = 1.25;
/// Features of every sample that are read at a time, to rotate wide data.
const FEATURE_BLOCK: usize = 256;
/// Rotation separates copies by less than this share of their length.
const SPAN_TOLERANCE: f64 = 1e-5;

enum Source<'a> {
    InPlace(Samples<'a>),
    Rotated(Mat<f64>),
}

pub(in crate::select) struct Features<'a> {
    source: Source<'a>,
    /// The span of the included samples, which is taken out of every sample.
    known: Option<Basis>,
    /// Squared lengths below this are what rounding leaves of a sample within that span.
    pub noise: f64,
    /// For SMRS, each vector starts with an extra 1, which must be matched exactly.
    pub affine: bool,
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
        let mut features = Self { source, known: None, noise: 0.0, affine: false, scale };
        if !roles.included.is_empty() {
            let included = features.load::<f64>(&roles.included, run)?;
            let mut known = Basis::empty(features.dim());
            known.extend(included.as_ref(), SPAN_TOLERANCE, run)?;
            let lengths = linalg::column_dots(included.as_ref(), included.as_ref());
            features.noise = SPAN_TOLERANCE.powi(2) * lengths.into_iter().fold(0.0, f64::max);
            features.known = Some(known);
        }
        features.affine = options.method == Method::Smrs;
        Ok(features)
    }

    pub fn count(&self) -> usize {
        match &self.source {
            Source::InPlace(samples) => samples.count(),
            Source::Rotated(columns) => columns.ncols(),
        }
    }

    pub fn dim(&self) -> usize {
        usize::from(self.affine)
            + match &self.source {
                Source::InPlace(samples) => samples.dim(),
                Source::Rotated(columns) => columns.nrows(),
            }
    }

    /// These samples' vectors, as columns.
    pub fn load<T: Real>(&self, samples: &[usize], run: &Run) -> Result<Mat<T>> {
        let Some(known) = &self.known else { return self.read(samples) };
        let mut vectors = self.read::<f64>(samples)?;
        known.remove_from(vectors.as_mut().get_mut(usize::from(self.affine).., ..), run)?;
        Ok(linalg::convert(vectors.as_ref()))
    }

    fn read<T: Real>(&self, samples: &[usize]) -> Result<Mat<T>> {
        let mut vectors = linalg::zeros(self.dim(), samples.len(), "a block of samples")?;
        let (mut ones, rest) = vectors.as_mut().split_at_row_mut(usize::from(self.affine));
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
    let mut ranges: Vec<_> = blocks(dim, FEATURE_BLOCK).collect();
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
