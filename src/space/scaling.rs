//! Centring, standardising and PCA, learnt from training samples and applied to any others.

use faer::Mat;

use crate::linalg::simd::{add_scaled, scale};
use crate::linalg::spectrum::Spectrum;
use crate::linalg::{product, symmetric_product};
use crate::run::{Result, Run, memory};

/// A feature that varies by less than this share of its size is constant but for rounding.
const CONSTANT: f64 = 1e-14;
/// Caps a new sample that lies far outside the training range, so that its square is finite.
const MAX_VALUE: f64 = 1e100;
/// A feature that is rarely set has huge z-scores, which would swamp the distances in all others.
const MAX_Z_SCORE: f64 = 5.0;
/// Components with less than this share of the variance are rounding noise.
const NOISE: f64 = 1e-12;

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

    /// Gives each feature a mean of 0.
    pub fn centering(samples: &Mat<f64>) -> Self {
        let mut scaling = Self::identity(samples.nrows());
        for sample in 0..samples.ncols() {
            add_scaled(&mut scaling.shift, 1.0, samples.col_as_slice(sample));
        }
        scale(&mut scaling.shift, 1.0 / samples.ncols() as f64);
        scaling
    }

    /// Gives each feature a mean of 0 and a variance of 1, or less if that would leave one of its
    /// values beyond ±5. A constant feature becomes 0.
    pub fn standardizing(samples: &Mat<f64>) -> Self {
        let (dim, count) = samples.shape();
        let columns = || (0..count).map(|sample| samples.col_as_slice(sample));
        // A second pass takes out the first one's rounding, which would hide a constant feature.
        let (mut shift, mut error) = (Self::centering(samples).shift, vec![0.0; dim]);
        for sample in columns() {
            error
                .iter_mut()
                .zip(sample)
                .zip(&shift)
                .for_each(|((error, value), mean)| *error += value - mean);
        }
        add_scaled(&mut shift, 1.0 / count as f64, &error);
        let (mut extent, mut squares) = (vec![0.0; dim], vec![0.0; dim]);
        for sample in columns() {
            for ((extent, value), mean) in extent.iter_mut().zip(sample).zip(&shift) {
                *extent = (value - mean).abs().max(*extent);
            }
        }
        // Squares are taken in units of each feature's extent, where they cannot underflow.
        let varies = |j: usize| extent[j] > (CONSTANT * shift[j].abs()).max(1e-290);
        let unit: Vec<f64> =
            (0..dim).map(|j| if varies(j) { 1.0 / extent[j] } else { 0.0 }).collect();
        for sample in columns() {
            for (((sum, value), shift), unit) in
                squares.iter_mut().zip(sample).zip(&shift).zip(&unit)
            {
                *sum += ((value - shift) * unit).powi(2);
            }
        }
        let factor = |j: usize| unit[j] * (count as f64 / squares[j]).sqrt().min(MAX_Z_SCORE);
        Self { factor: (0..dim).map(factor).collect(), shift, axes: None }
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
        for sample in 0..samples.ncols() {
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
