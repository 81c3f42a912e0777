//! Checked samples, shifted and scaled as they are read, so large input is never copied whole.

use std::ops::Range;

use faer::{Mat, MatMut};

use super::Pairwise;
use crate::data::{MAX_MAGNITUDE, Matrix, STRIP, require_usable, rows_a_task};
use crate::linalg::simd::{add_scaled, vectorized};
use crate::linalg::{Real, slice, slice_mut};
use crate::run::{Error, Result, Run, blocks, memory};

const MAX_TASKS: usize = 256;
/// Wide data is summarised this many features at a time, so that the sums stay in cache.
const CACHED_FEATURES: usize = 4096;
/// 64 MB of f64.
const MAX_COPIED_ENTRIES: usize = 8_000_000;
/// No scale that f64 holds brings smaller values up to 1.
const MIN_EXTENT: f64 = 1e-300;

/// A non-empty matrix of finite values, read as (x − shift) · scale.
///
/// The scale is a power of two that brings every entry within ±1, so it rounds nothing, and
/// arithmetic in f32 neither overflows nor underflows whatever the data's unit.
///
/// Sparse rows and precomputed distances have no coordinates to read. Their distances come from
/// [`Self::pairwise`], and the matrix holds each sample's distances to a few pivots. Those serve to
/// find copies and to cut the samples into cells, and for nothing else.
#[derive(Clone, Debug)]
pub struct Samples<'a> {
    matrix: Matrix<'a>,
    features: Vec<Summary>,
    shift: Vec<f64>,
    scale: f64,
    pairwise: Option<&'a Pairwise<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Summary {
    mean: f64,
    min: f64,
    max: f64,
}

impl Summary {
    fn of(parts: &[[Vec<f64>; 3]], feature: usize, count: usize) -> Self {
        let column = || parts.iter().map(|part| part.each_ref().map(|stat| stat[feature]));
        let min = column().fold(f64::INFINITY, |min, [_, low, _]| min.min(low));
        let max = column().fold(f64::NEG_INFINITY, |max, [_, _, high]| max.max(high));
        // The clamp makes a constant feature centre to exactly zero.
        let mean = (column().map(|[sum, ..]| sum).sum::<f64>() / count as f64).clamp(min, max);
        Self { mean, min, max }
    }
}

impl<'a> Samples<'a> {
    /// Checks the matrix in one pass. Errors call it `name`. Samples are read with no shift.
    pub fn new(matrix: Matrix<'a>, name: &str, run: &Run) -> Result<Self> {
        Self::within(MAX_MAGNITUDE, matrix, name, run)
    }

    /// Checked samples, or coordinates made from them, of which one may be as large as a sample is long.
    pub(crate) fn of_coordinates(matrix: Matrix<'a>, run: &Run) -> Result<Self> {
        Self::within(f64::MAX, matrix, "X", run)
    }

    fn within(limit: f64, matrix: Matrix<'a>, name: &str, run: &Run) -> Result<Self> {
        matrix.require_entries(name)?;
        let (count, dim) = (matrix.rows(), matrix.cols());
        let width = if dim > count { dim.min(CACHED_FEATURES) } else { dim };
        let task_rows = rows_a_task(width).max(count.div_ceil(MAX_TASKS));
        memory::ensure::<f64>(&[width, 4 * count.div_ceil(task_rows) + 2 * STRIP], name)?;
        // Every verb keeps a few lists of the samples, and of the features.
        memory::ensure::<[usize; 8]>(&[count + dim], name)?;
        let features = run.map(blocks(dim, width), |cols| {
            let parts = run.map(blocks(count, task_rows), |rows| {
                summarize(matrix, [rows, cols.clone()], limit, name, run)
            })?;
            Ok(Vec::from_iter((0..cols.len()).map(|feature| Summary::of(&parts, feature, count))))
        })?;
        let features = features.concat();
        let samples = Self { matrix, features, shift: Vec::new(), scale: 1.0, pairwise: None };
        Ok(samples.shifted(vec![0.0; dim]))
    }

    /// These samples as the pivot distances of `pairwise`.
    pub(super) fn measured_by(self, pairwise: Option<&'a Pairwise<'a>>) -> Self {
        Self { pairwise, ..self }
    }

    /// Only these of a whole collection, with no shift.
    pub fn subset<'b>(&self, rows: &'b [usize], run: &Run) -> Result<Samples<'b>>
    where
        'a: 'b,
    {
        Ok(Samples::of_coordinates(self.matrix.with_rows(rows), run)?.measured_by(self.pairwise))
    }

    /// Fails if the values, or their differences, are all too close to 0 to be scaled, yet not 0.
    pub fn require_scalable(&self, name: &str) -> Result<()> {
        let size = self.ranges().map(|(min, max)| max.max(-min)).fold(0.0, f64::max);
        let spread = self.ranges().map(|(min, max)| max - min).fold(0.0, f64::max);
        if [size, spread].iter().any(|&extent| extent > 0.0 && extent < MIN_EXTENT) {
            let text =
                format!("the values of {name} differ by less than {MIN_EXTENT:e}; rescale them");
            return Err(Error::input(text));
        }
        Ok(())
    }

    /// The same samples less their mean, which also keeps distances accurate far from the origin.
    pub fn centered(&self) -> Self {
        self.clone().shifted(self.means().collect())
    }

    /// The same samples less their mean under these weights, whose sum must be above zero.
    pub fn centered_by(&self, weights: &[f64], run: &Run) -> Result<Self> {
        let centered = self.centered();
        let factor = 1.0 / (weights.iter().sum::<f64>() * centered.scale);
        let mut mean = vec![0.0; self.dim()];
        for rows in blocks(self.count(), STRIP) {
            run.check()?;
            let strip = centered.gather::<f64>(rows.clone());
            for (sample, weight) in strip.col_iter().zip(&weights[rows]) {
                add_scaled(&mut mean, weight * factor, slice(sample));
            }
        }
        add_scaled(&mut mean, 1.0, &centered.shift);
        Ok(centered.shifted(mean))
    }

    /// Each feature's median over a few of `members`: a point in their bulk, however wild some are.
    pub(crate) fn rough_median(&self, members: &[usize]) -> Result<Vec<f64>> {
        const PROBES: usize = 9;
        // Golden-ratio steps are even, yet in step with no period in the data.
        let probe =
            |i| members[((0.5 + 0.618_034 * i as f64).fract() * members.len() as f64) as usize];
        let dim = self.dim();
        let mut rows = memory::filled(0.0, PROBES * dim, "a block of samples")?;
        self.matrix.read_rows(&std::array::from_fn::<_, PROBES, _>(probe), &mut rows);
        // Odd-even sort, of every feature at once.
        for round in 0..PROBES {
            for two in rows[round % 2 * dim..].chunks_exact_mut(2 * dim) {
                let (low, high) = two.split_at_mut(dim);
                for (a, b) in low.iter_mut().zip(high) {
                    (*a, *b) = (if *a < *b { *a } else { *b }, if *a < *b { *b } else { *a });
                }
            }
        }
        Ok(rows[PROBES / 2 * dim..][..dim].to_vec())
    }

    fn shifted(self, shift: Vec<f64>) -> Self {
        let extent = (self.features.iter().zip(&shift))
            .map(|(feature, shift)| (feature.max - shift).max(shift - feature.min))
            .fold(0.0, f64::max);
        Self { shift, scale: unit_scale(extent), ..self }
    }

    /// The same samples, for reading one at a time. In column-major input each value would cost a
    /// cache miss, so a small matrix is copied into `storage`.
    pub fn by_rows<'b>(&'b self, storage: &'b mut Vec<f64>, run: &Run) -> Result<Samples<'b>> {
        let (count, dim) = (self.count(), self.dim());
        if !self.matrix.is_column_major() || count * dim > MAX_COPIED_ENTRIES {
            return Ok(self.clone());
        }
        *storage = memory::filled(0.0, count * dim, "a copy of the samples")?;
        let size = rows_a_task(dim);
        run.for_each(blocks(count, size).zip(storage.chunks_mut(size * dim)), |(rows, out)| {
            for (strip, out) in Vec::from_iter(rows).chunks(STRIP).zip(out.chunks_mut(STRIP * dim))
            {
                self.matrix.read_rows(strip, out);
            }
            Ok(())
        })?;
        Ok(Samples { matrix: Matrix::from_rows(&storage[..], count, dim)?, ..self.clone() })
    }

    /// The distances, if they do not come from coordinates. It counts samples as the caller does.
    pub(crate) fn pairwise(&self) -> Option<&'a Pairwise<'a>> {
        self.pairwise
    }

    /// The values, before the shift and the scale.
    pub fn matrix(&self) -> Matrix<'a> {
        self.matrix
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.matrix.rows()
    }

    /// The number of features.
    pub fn dim(&self) -> usize {
        self.matrix.cols()
    }

    /// What one of the caller's units of length measures here.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The mean of each feature, in the caller's units.
    pub fn means(&self) -> impl Iterator<Item = f64> {
        self.features.iter().map(|feature| feature.mean)
    }

    /// The least and greatest value of each feature, in the caller's units.
    pub fn ranges(&self) -> impl Iterator<Item = (f64, f64)> {
        self.features.iter().map(|feature| (feature.min, feature.max))
    }

    /// Writes the given samples into the columns of `out`, which must be contiguous columns.
    pub fn load<T: Real>(&self, indices: impl IntoIterator<Item = usize>, mut out: MatMut<'_, T>) {
        let (indices, scale) = (Vec::from_iter(indices), self.scale);
        self.matrix.for_each_row(&indices, |at, values| {
            let entries =
                slice_mut(out.as_mut().col_mut(at)).iter_mut().zip(values).zip(&self.shift);
            vectorized(
                #[inline(always)]
                || {
                    entries
                        .for_each(|((out, value), shift)| *out = T::narrow((value - shift) * scale))
                },
            );
        });
    }

    /// The given samples as the columns of a new matrix.
    pub fn gather<T: Real>(&self, indices: impl ExactSizeIterator<Item = usize>) -> Mat<T> {
        let mut out = Mat::zeros(self.dim(), indices.len());
        self.load(indices, out.as_mut());
        out
    }
}

/// The sum, least and greatest value of some features over some rows.
fn summarize(
    matrix: Matrix,
    [rows, cols]: [Range<usize>; 2],
    limit: f64,
    name: &str,
    run: &Run,
) -> Result<[Vec<f64>; 3]> {
    let (dim, features) = (cols.len(), matrix.with_cols(cols));
    let mut stats = [0.0, f64::INFINITY, f64::NEG_INFINITY].map(|start| vec![start; dim]);
    let [sum, min, max] = stats.each_mut().map(|stat| &mut stat[..dim]);
    for part in Vec::from_iter(rows).chunks(rows_a_task(dim)) {
        run.check()?;
        vectorized(
            #[inline(always)]
            || {
                features.for_each_row(
                    part,
                    #[inline(always)]
                    |_, row| include(row, sum, min, max),
                )
            },
        );
        // NaN shows in a sum, and any other bad value in an end of its range.
        if !(0..dim).all(|j| !sum[j].is_nan() && max[j].max(-min[j]) <= limit) {
            require_usable_rows(matrix, part, name)?;
        }
    }
    Ok(stats)
}

#[inline(always)]
fn include(row: &[f64], sum: &mut [f64], min: &mut [f64], max: &mut [f64]) {
    for (((&value, sum), min), max) in row.iter().zip(sum).zip(min).zip(max) {
        *sum += value;
        (*min, *max) = (min.min(value), max.max(value));
    }
}

/// Fails at the first value of these rows that is NaN or too large.
pub(super) fn require_usable_rows(matrix: Matrix, rows: &[usize], name: &str) -> Result<()> {
    let mut values = vec![0.0; matrix.cols()];
    rows.iter().try_for_each(|&row| {
        matrix.read_rows(&[row], &mut values);
        (0..).zip(&values).try_for_each(|(col, &value)| require_usable(value, name, [row, col]))
    })
}

/// The power of two that brings values of this size within ±1.
pub(super) fn unit_scale(extent: f64) -> f64 {
    if extent > 0.0 { (-extent.log2().ceil()).min(1000.0).exp2() } else { 1.0 }
}
