//! Kernels between samples, a tile at a time, so that no one needs the whole matrix.

mod checks;
mod tiles;

use faer::{Accum, Mat, MatMut, MatRef};

use crate::linalg::multiply_tile;
use crate::run::choice;
pub use checks::{require_non_negative, require_symmetric, require_symmetric_entries};
pub(crate) use tiles::double_gamma;

/// Samples whose distances set the default γ: their 32,640 pairs fix a median well enough.
pub(crate) const GAMMA_SAMPLES: usize = 256;
/// Distances below this share of the largest are rounding noise between copies.
const COPY_DISTANCE: f64 = 1e-13;

choice! {
    /// How alike two samples are.
    pub enum KernelKind {
        /// Σ xy.
        Linear = "linear",
        /// exp(−γ Σ (x − y)²).
        Rbf = "rbf",
        /// exp(−γ Σ (x − y)² / (x + y)), for values of 0 or more.
        Chi2 = "chi2",
        /// The caller gives the kernel's values in place of samples.
        Precomputed = "precomputed",
    }
}

impl KernelKind {
    /// Whether the kernel is exp(−γ · distance).
    pub fn has_gamma(self) -> bool {
        matches!(self, Self::Rbf | Self::Chi2)
    }

    /// Writes what the kernel is a function of, for each column i of `a` and j of `b`, into
    /// out(i, j): the distance if it has a γ, and otherwise the inner product.
    ///
    /// All columns must be contiguous. Centre the samples for `Rbf`, or distances lose digits.
    pub fn compare(self, out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
        match self {
            Self::Rbf => tiles::squared_distances(out, a, b),
            Self::Chi2 => tiles::chi2_distances(out, a, b),
            Self::Linear | Self::Precomputed => {
                multiply_tile(out, Accum::Replace, a.transpose(), b, 1.0)
            }
        }
    }

    /// 2 / the median distance between distinct samples, or 1 if there is none.
    ///
    /// `gather` returns the samples at some indices below `count`, as columns.
    pub fn default_gamma(self, count: usize, gather: impl FnOnce(&[usize]) -> Mat<f64>) -> f64 {
        if !self.has_gamma() {
            return 1.0;
        }
        let size = count.min(GAMMA_SAMPLES);
        let samples = gather(&spread_sample(count, size));
        let mut tile = Mat::zeros(size, size);
        self.compare(tile.as_mut(), samples.as_ref(), samples.as_ref());
        let mut distances: Vec<f64> =
            (0..size).flat_map(|j| tile.col_as_slice(j)[..j].iter().copied()).collect();
        let largest = samples.col_iter().map(|sample| match self {
            Self::Rbf => sample.squared_norm_l2(),
            _ => sample.sum(),
        });
        let noise = (COPY_DISTANCE * largest.fold(0.0, f64::max)).max(1e-300);
        distances.retain(|&distance| distance > noise);
        match distances.len() {
            0 => 1.0,
            pairs => 2.0 / *distances.select_nth_unstable_by(pairs / 2, f64::total_cmp).1,
        }
    }
}

/// `size` indices below `count`, one at random from each stretch: a fixed stride could fall in step
/// with the data.
pub(crate) fn spread_sample(count: usize, size: usize) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(0);
    (0..size).map(|part| random.usize(part * count / size..(part + 1) * count / size)).collect()
}

/// A kernel with its width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kernel {
    /// Which function it is.
    pub kind: KernelKind,
    /// γ, in the units of the samples that it is given. Only `Rbf` and `Chi2` read it.
    pub gamma: f64,
}

impl Kernel {
    /// Writes k(column i of `a`, column j of `b`) into out(i, j), on this thread.
    ///
    /// See [`KernelKind::compare`]. A precomputed kernel has no samples: read its entries instead.
    pub fn tile(&self, mut out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
        self.kind.compare(out.as_mut(), a, b);
        self.finish(out);
    }

    /// Turns the output of [`KernelKind::compare`] into the kernel's values.
    pub fn finish(&self, tile: MatMut<f64>) {
        if self.kind.has_gamma() {
            tiles::decay(tile, self.gamma);
        }
    }
}
