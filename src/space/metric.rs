//! The metrics, and the one place where each is applied to the caller's matrix.
//!
//! Cosine and standardising rescale the rows as they are read, and the rest of the library sees
//! Euclidean samples. Sparse rows and precomputed distances are measured pair by pair.

use super::precomputed::Precomputed;
use super::samples::{require_usable_rows, unit_scale};
use super::sparse::{SparseRows, summed_entries};
use super::{Moments, Pairwise, Samples};
use crate::data::{MAX_MAGNITUDE, Matrix, Rescaling, STRIP, rows_a_task};
use crate::linalg::simd::dot;
use crate::run::{Error, Result, Run, blocks, check_at, choice, memory};

/// Sparse rows with at least one entry in this many stored are quicker to read as dense ones.
const MAX_DENSE_READ_RATIO: usize = 16;
/// So are rows of at most this length, however few entries they store.
const MAX_DENSE_READ_COLS: usize = 256;

choice! {
    /// How far apart two samples are.
    pub enum Metric {
        /// The straight-line distance.
        Euclidean = "euclidean",
        /// The Euclidean distance between the samples scaled to unit length: √(2 − 2 cos).
        Cosine = "cosine",
        /// The caller gives the distances in place of samples.
        Precomputed = "precomputed",
    }
}

/// The caller's matrix under a metric. It owns what the [`Samples`] borrow.
pub(crate) struct Space<'a> {
    source: Source<'a>,
    /// What the features were standardised by, if they were.
    pub moments: Option<Moments>,
}

enum Source<'a> {
    Coordinates(Matrix<'a>, Option<Rescaling>),
    Pairwise { pairwise: Pairwise<'a>, pivot_distances: Vec<f64> },
}

impl<'a> Space<'a> {
    /// The space of the argument `X`.
    pub fn new(x: Matrix<'a>, metric: Metric, standardize: bool, run: &Run) -> Result<Self> {
        x.require_entries("X")?;
        if metric == Metric::Precomputed || x.is_condensed() {
            if standardize || metric == Metric::Cosine {
                let option = if standardize { "'standardize'" } else { "the cosine metric" };
                return Err(Error::option(format!("{option} needs features; X holds distances")));
            }
            return Self::pairwise(Pairwise::Precomputed(Precomputed::new(x, run)?), None, run);
        }
        let moments = standardize.then(|| Moments::new(x, "X", run)).transpose()?;
        Self::of_features(x, metric, moments, run)
    }

    /// The space of the rows of `X` and then of those of another argument, called `name`.
    pub fn stacked(
        parts: &'a [Matrix<'a>; 2],
        name: &str,
        metric: Metric,
        moments: Option<Moments>,
        run: &Run,
    ) -> Result<Self> {
        let [x, other] = *parts;
        if metric == Metric::Precomputed || x.is_condensed() || other.is_condensed() {
            let text = format!("comparing X with {name} needs features, not precomputed distances");
            return Err(Error::option(text));
        }
        x.require_entries("X")?;
        other.require_entries(name)?;
        if x.cols() != other.cols() {
            let text = format!("{name} has {} columns, but X has {}", other.cols(), x.cols());
            return Err(Error::input(text));
        }
        // Checked alone first, so that an error names its own row.
        match other.nonzeros() {
            None => drop(Samples::new(other, name, run)?),
            Some(_) => (0..other.rows()).try_for_each(|row| {
                check_at(row, run).and_then(|()| summed_entries(other, row, name, &mut Vec::new()))
            })?,
        }
        Self::of_features(Matrix::stacked(parts), metric, moments, run)
    }

    fn of_features(
        x: Matrix<'a>,
        metric: Metric,
        moments: Option<Moments>,
        run: &Run,
    ) -> Result<Self> {
        match is_sparse(x) {
            true => Self::sparse(x, metric, moments, run),
            false => Self::dense(x, metric, moments, run),
        }
    }

    /// Rows that are read in place, however they are stored.
    pub fn dense(
        x: Matrix<'a>,
        metric: Metric,
        moments: Option<Moments>,
        run: &Run,
    ) -> Result<Self> {
        let mut rescaling = Rescaling { stored_cols: x.cols(), ..Default::default() };
        if let Some(moments) = &moments {
            (rescaling.shifts, rescaling.col_factors) = (moments.means.clone(), moments.factors());
        }
        let is_rescaled = match metric {
            Metric::Euclidean | Metric::Precomputed => moments.is_some(),
            Metric::Cosine => {
                rescaling.row_factors = inverse_norms(x.rescaled(&rescaling), "X", run)?;
                // At the origin, a row of zeros would be nearer to every row than most are to each
                // other. On an axis of its own it has a cosine of 0 with them all.
                rescaling.marks_zero_rows = rescaling.row_factors.contains(&0.0);
                true
            }
        };
        Ok(Self { source: Source::Coordinates(x, is_rescaled.then_some(rescaling)), moments })
    }

    fn sparse(x: Matrix, metric: Metric, moments: Option<Moments>, run: &Run) -> Result<Self> {
        if moments.is_some() && metric == Metric::Cosine {
            let text = "'standardize' with the cosine metric would make sparse rows dense";
            return Err(Error::option(format!("{text}; use one of the two")));
        }
        // No distance depends on the means, so the zeros can stay.
        let factors = moments.as_ref().map(Moments::factors);
        let rows = SparseRows::new(x, factors.as_deref(), metric == Metric::Cosine, run)?;
        Self::pairwise(Pairwise::Sparse(rows), moments, run)
    }

    fn pairwise(pairwise: Pairwise<'a>, moments: Option<Moments>, run: &Run) -> Result<Self> {
        let pivot_distances = pairwise.pivot_distances(run)?;
        Ok(Self { source: Source::Pairwise { pairwise, pivot_distances }, moments })
    }

    /// The checked samples, with no shift.
    pub fn samples(&self, run: &Run) -> Result<Samples<'_>> {
        match &self.source {
            Source::Coordinates(x, None) => Samples::new(*x, "X", run),
            Source::Coordinates(x, Some(by)) => Samples::new(x.rescaled(by), "X", run),
            Source::Pairwise { pairwise, pivot_distances } => {
                let (rows, cols) = (pairwise.count(), pivot_distances.len() / pairwise.count());
                let pivots = Matrix::from_rows(pivot_distances, rows, cols)?;
                Ok(Samples::new(pivots, "X", run)?.measured_by(Some(pairwise)))
            }
        }
    }
}

/// Whether distances are quicker to find from the nonzeros alone.
fn is_sparse(x: Matrix) -> bool {
    let entries = x.rows().saturating_mul(x.cols());
    let is_mostly_zero = |nonzeros: usize| nonzeros.saturating_mul(MAX_DENSE_READ_RATIO) < entries;
    x.cols() > MAX_DENSE_READ_COLS && x.nonzeros().is_some_and(is_mostly_zero)
}

fn inverse_norms(x: Matrix, name: &str, run: &Run) -> Result<Vec<f64>> {
    memory::ensure::<f64>(&[x.cols(), STRIP], name)?;
    let (mut factors, size) = (memory::filled(0.0, x.rows(), name)?, rows_a_task(x.cols()));
    run.for_each(blocks(x.rows(), size).zip(factors.chunks_mut(size)), |(rows, factors)| {
        let rows = Vec::from_iter(rows);
        x.for_each_row(&rows, |at, row| factors[at] = inverse_norm(row));
        match factors.iter().all(|&factor| factor == 0.0 || factor >= MAX_MAGNITUDE.recip()) {
            true => Ok(()),
            false => require_usable_rows(x, &rows, name),
        }
    })?;
    Ok(factors)
}

/// 1 / ‖row‖: 0 for a row of zeros, and NaN for one that is not finite.
pub(super) fn inverse_norm(row: &[f64]) -> f64 {
    match dot(row, row) {
        squared if !squared.is_finite() => f64::NAN,
        squared if squared > 1e-280 => squared.sqrt().recip(),
        // The squares may have underflowed.
        _ => {
            let scale = unit_scale(row.iter().fold(0.0, |most, value| value.abs().max(most)));
            let squared: f64 = row.iter().map(|value| (value * scale).powi(2)).sum();
            if squared > 0.0 { (scale / squared.sqrt()).min(f64::MAX) } else { 0.0 }
        }
    }
}
