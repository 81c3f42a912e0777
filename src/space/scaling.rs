//! Centring, standardising and PCA, learnt from training samples and applied to any others.

use std::ops::Range;

use faer::Mat;

use crate::linalg::simd::{scale, vectorized};
use crate::linalg::spectrum::Spectrum;
use crate::linalg::{product, symmetric_product};
use crate::run::{ENTRY_WORK, PeriodicCheck, Result, Run, blocks, memory, task_size};

/// A feature that varies by less than this share of its size is constant but for rounding.
const CONSTANT: f64 = 1e-14;
/// Caps a new sample that lies far outside the training range, so that its square is finite.
const MAX_VALUE: f64 = 1e100;
/// A feature that is rarely set has huge z-scores, which would swamp the distances in all others.
const MAX_Z_SCORE: f64 = 5.0;
/// Components with less than this share of the variance are rounding noise.
const NOISE: f64 = 1e-12;
/// Each task keeps statistics of every feature, so their number is bounded.
const MAX_TASKS: usize = 256;

/// The map x ↦ axesᵀ · ((x − shift) ∘ factor), on samples held as columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    /// What is subtracted from each feature.
    pub shift: Vec<f64>,
    /// What each feature is then multiplied by.
    pub factor: Vec<f64>,
    /// The principal axes as columns, if there is a PCA.
    pub axes: Option<Mat<f64>>,
}

impl Scaling {
    /// Leaves samples of `dim` features as they are.
    pub fn identity(dim: usize) -> Self {
        Self { shift: vec![0.0; dim], factor: vec![1.0; dim], axes: None }
    }

    /// Gives each feature a mean of 0. With `standardize` it also gets a variance of 1, or less if
    /// that would leave one of its values beyond ±5, and a constant feature becomes 0.
    ///
    /// `read` shows a range of the samples to a visitor, one at a time.
    pub(crate) fn learn(
        [count, dim]: [usize; 2],
        standardize: bool,
        read: impl Fn(Range<usize>, &mut dyn FnMut(&[f64])) + Sync,
        run: &Run,
    ) -> Result<Self> {
        let parts = blocks(count, task_size(dim * ENTRY_WORK).max(count.div_ceil(MAX_TASKS)));
        memory::ensure::<f64>(&[4, dim, parts.len()], "the scaling")?;
        let moments = |shift: &[f64], unit: &[f64]| -> Result<Moments> {
            let of_part = |rows| {
                let mut moments = Moments::new(dim);
                read(rows, &mut |sample| moments.add(sample, shift, unit));
                Ok(moments)
            };
            Ok(run.map(parts.clone(), of_part)?.iter().fold(Moments::new(dim), Moments::merged))
        };
        let Self { shift: zeros, factor: ones, .. } = Self::identity(dim);
        let Moments { sums, least, greatest, .. } = moments(&zeros, &ones)?;
        let mean = |j: usize| (sums[j] / count as f64).clamp(least[j], greatest[j]);
        let shift: Vec<f64> = (0..dim).map(mean).collect();
        if !standardize {
            return Ok(Self { shift, factor: ones, axes: None });
        }
        // Squares are taken in units of each feature's extent, where they cannot underflow.
        let unit = |j: usize| match (greatest[j] - shift[j]).max(shift[j] - least[j]) {
            extent if extent > (CONSTANT * shift[j].abs()).max(1e-290) => 1.0 / extent,
            _ => 0.0,
        };
        let unit: Vec<f64> = (0..dim).map(unit).collect();
        let squares = moments(&shift, &unit)?.squares;
        let factor = |j: usize| unit[j] * (count as f64 / squares[j]).sqrt().min(MAX_Z_SCORE);
        Ok(Self { factor: (0..dim).map(factor).collect(), shift, axes: None })
    }

    /// Adds the fewest principal axes that hold `share` of the variance. `self` must centre.
    pub fn with_pca(self, samples: &Mat<f64>, share: f64, run: &Run) -> Result<Self> {
        memory::ensure::<f64>(&[samples.nrows(), samples.ncols()], "the PCA")?;
        let scaled = self.apply(samples.clone(), run)?;
        // The smaller of the two Gram matrices has the same spectrum.
        let is_wide = scaled.nrows() > scaled.ncols();
        let side = if is_wide { scaled.transpose() } else { scaled.as_ref() };
        let spectrum = Spectrum::new(symmetric_product(side, side.transpose(), run)?, run)?;
        let mut left = spectrum.values.iter().sum::<f64>();
        let allowed = (1.0 - share).max(NOISE) * left;
        let kept = spectrum.values.iter().take_while(|&variance| {
            let is_needed = left > allowed;
            left -= variance;
            is_needed
        });
        let mut axes = spectrum.vectors(kept.count().max(1), run)?;
        if is_wide {
            axes = product(scaled.as_ref(), axes.as_ref(), run)?;
            for axis in 0..axes.ncols() {
                let length = axes.col(axis).norm_l2().max(f64::MIN_POSITIVE);
                scale(axes.col_as_slice_mut(axis), 1.0 / length);
            }
        }
        Ok(Self { axes: Some(axes), ..self })
    }

    /// The number of features after the map.
    pub fn output_dim(&self) -> usize {
        self.axes.as_ref().map_or(self.shift.len(), Mat::ncols)
    }

    /// Maps each column.
    pub fn apply(&self, mut samples: Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        let mut check = PeriodicCheck::new(run);
        for sample in 0..samples.ncols() {
            check.advance(samples.nrows())?;
            let values = samples.col_as_slice_mut(sample).iter_mut();
            for ((value, shift), factor) in values.zip(&self.shift).zip(&self.factor) {
                *value = ((*value - shift) * factor).clamp(-MAX_VALUE, MAX_VALUE);
            }
        }
        match &self.axes {
            Some(axes) => product(axes.transpose(), samples.as_ref(), run),
            None => Ok(samples),
        }
    }
}

/// Statistics of each feature over some samples.
struct Moments {
    sums: Vec<f64>,
    squares: Vec<f64>,
    least: Vec<f64>,
    greatest: Vec<f64>,
}

impl Moments {
    fn new(dim: usize) -> Self {
        let [sums, squares, least, greatest] =
            [0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY].map(|start| vec![start; dim]);
        Self { sums, squares, least, greatest }
    }

    /// Counts (sample − shift) ∘ unit.
    fn add(&mut self, sample: &[f64], shift: &[f64], unit: &[f64]) {
        let values =
            sample.iter().zip(shift).zip(unit).map(|((x, shift), unit)| (x - shift) * unit);
        let totals = self.sums.iter_mut().zip(&mut self.squares);
        let ends = self.least.iter_mut().zip(&mut self.greatest);
        vectorized(
            #[inline(always)]
            || {
                for ((value, (sum, square)), (least, greatest)) in values.zip(totals).zip(ends) {
                    (*sum, *square) = (*sum + value, *square + value * value);
                    (*least, *greatest) = (least.min(value), greatest.max(value));
                }
            },
        );
    }

    fn merged(mut self, other: &Self) -> Self {
        for j in 0..self.sums.len() {
            self.sums[j] += other.sums[j];
            self.squares[j] += other.squares[j];
            self.least[j] = self.least[j].min(other.least[j]);
            self.greatest[j] = self.greatest[j].max(other.greatest[j]);
        }
        self
    }
}
