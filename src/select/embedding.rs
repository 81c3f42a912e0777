//! Coordinates whose inner products are a kernel's values, so that the rest is linear.
//!
//! With L Lᵀ the kernel among some landmark samples, sample x gets L⁻¹ k(landmarks, x). That is
//! exact if every sample is a landmark, and otherwise the Nyström approximation. Sparse rows and
//! precomputed distances first get their principal coordinates, and wide data is rotated.

use faer::{Accum, Mat, MatMut};

use super::SelectOptions;
use crate::data::Matrix;
use crate::linalg;
use crate::linalg::simd;
use crate::run::{Error, OptionValue, Result, Run, blocks, memory};
use crate::space::kernel::{
    GAMMA_SAMPLES, Kernel, KernelKind, require_non_negative, require_symmetric, spread_sample,
};
use crate::space::{Metric, Samples, Space, principal_coordinates, rotated};

/// By default, every sample is a landmark up to this many.
const EXACT_SAMPLES: usize = 2048;
/// Above that, there are as many landmarks as fit in this many coordinates, within limits.
const COORDINATES: usize = 1 << 25;
const LANDMARKS: (usize, usize) = (64, 1024);
/// The most principal coordinates, unless there are so few samples that they keep them all.
const PRINCIPAL_AXES: usize = 384;
/// A sample's coordinates may be this much too long, from rounding in the kernel.
const LENGTH_SLACK: f64 = 1e-2;
/// Rotating pays once there are this many features a sample.
const WIDE: f64 = 1.25;
const BLOCK: usize = 128;

/// The rows of `x` under the options' metric.
pub(super) fn space<'a>(x: Matrix<'a>, options: &SelectOptions, run: &Run) -> Result<Space<'a>> {
    let SelectOptions { kernel, metric, standardize, .. } = *options;
    if matches!(kernel, KernelKind::Linear | KernelKind::Rbf) {
        return Space::new(x, metric, standardize, run);
    }
    if metric != Metric::Euclidean || standardize || x.is_condensed() {
        let kernel = kernel.show();
        return Err(Error::option(format!(
            "the {kernel} kernel compares the values as they are; \
             it cannot go with 'metric', 'standardize' or distances"
        )));
    }
    Space::dense(x, metric, None, run)
}

/// The samples that selection works on: the caller's own, or coordinates that stand for them.
pub(super) enum Embedding<'a> {
    Linear(Samples<'a>),
    Coordinates { values: Vec<f64>, count: usize, is_exact: bool },
}

impl<'a> Embedding<'a> {
    /// Like [`Self::new`], for a caller that only measures distances.
    pub fn for_distances(samples: Samples<'a>, options: &SelectOptions, run: &Run) -> Result<Self> {
        match options.kernel {
            KernelKind::Linear => Ok(Self::Linear(samples)),
            _ => Self::new(samples, options, run),
        }
    }

    pub fn new(samples: Samples<'a>, options: &SelectOptions, run: &Run) -> Result<Self> {
        let count = samples.count();
        let Some(pairwise) = samples.pairwise() else {
            if options.kernel == KernelKind::Linear && samples.dim() as f64 > WIDE * count as f64 {
                let values = rotated(&samples, !options.center, run)?;
                return Ok(Self::Coordinates { values, count, is_exact: true });
            }
            return Self::of_kernel(samples, options, run);
        };
        let rank = (COORDINATES / count).clamp(LANDMARKS.0, PRINCIPAL_AXES);
        let rank = options.landmarks.unwrap_or(if count <= LANDMARKS.1 { count } else { rank });
        let (values, keeps_distances) = principal_coordinates(pairwise, rank, run)?;
        let principal = Self::Coordinates { values, count, is_exact: keeps_distances };
        match Embedding::of_kernel(principal.samples(run)?, options, run)? {
            Embedding::Coordinates { values, is_exact, .. } => {
                Ok(Self::Coordinates { values, count, is_exact: is_exact && keeps_distances })
            }
            Embedding::Linear(_) => Ok(principal),
        }
    }

    fn of_kernel(samples: Samples<'a>, options: &SelectOptions, run: &Run) -> Result<Self> {
        let (samples, unit) = match options.kernel {
            KernelKind::Linear => return Ok(Self::Linear(samples)),
            KernelKind::Rbf => {
                let centered = samples.centered();
                let unit = centered.scale().powi(2);
                (centered, unit)
            }
            KernelKind::Chi2 => {
                require_non_negative(&samples, "X")?;
                let unit = samples.scale();
                (samples, unit)
            }
            KernelKind::Precomputed => {
                require_symmetric(samples.matrix(), "X", run)?;
                (samples, 1.0)
            }
        };
        let count = samples.count();
        memory::ensure::<f64>(&[samples.dim(), count.min(GAMMA_SAMPLES)], "the kernel")?;
        let gather = |indices: &[usize]| samples.gather(indices.iter().copied());
        let gamma = match options.gamma {
            Some(gamma) => (gamma / unit).min(f64::MAX),
            None => options.kernel.default_gamma(count, gather),
        };
        let landmarks = landmarks(count, options.landmarks);
        let values = embed(&samples, Kernel { kind: options.kernel, gamma }, &landmarks, run)?;
        Ok(Self::Coordinates { values, count, is_exact: landmarks.len() == count })
    }

    pub fn samples(&self, run: &Run) -> Result<Samples<'_>> {
        match self {
            Self::Linear(samples) => Ok(samples.clone()),
            Self::Coordinates { values, count, .. } => {
                let coordinates = Matrix::from_rows(values, *count, values.len() / count)?;
                Samples::of_coordinates(coordinates, run)
            }
        }
    }

    pub fn is_approximate(&self) -> bool {
        matches!(self, Self::Coordinates { is_exact: false, .. })
    }
}

/// The samples that span the space.
fn landmarks(count: usize, wanted: Option<usize>) -> Vec<usize> {
    let size = match wanted {
        Some(wanted) => wanted.min(count),
        None if count <= EXACT_SAMPLES => count,
        None => (COORDINATES / count).clamp(LANDMARKS.0, LANDMARKS.1),
    };
    spread_sample(count, size)
}

/// Each sample's coordinates, one sample after another.
fn embed(samples: &Samples, kernel: Kernel, landmarks: &[usize], run: &Run) -> Result<Vec<f64>> {
    let (count, size) = (samples.count(), landmarks.len());
    let given = (kernel.kind == KernelKind::Precomputed).then(|| samples.matrix());
    memory::ensure::<f64>(&[size, count + 3 * size + samples.dim()], "the kernel")?;
    let mut values = vec![0.0; size * count];
    let anchors = given.is_none().then(|| samples.gather(landmarks.iter().copied()));
    run.for_each(blocks(count, BLOCK).zip(values.chunks_mut(BLOCK * size)), |(range, out)| {
        run.progress("kernel", range.start as f64 / count as f64)?;
        if let Some(anchors) = &anchors {
            memory::ensure::<f64>(&[samples.dim(), range.len()], "the kernel")?;
            let tile = MatMut::from_column_major_slice_mut(out, size, range.len());
            kernel.tile(tile, anchors.as_ref(), samples.gather(range).as_ref());
            return Ok(());
        }
        let pairs = range.flat_map(|row| landmarks.iter().map(move |&col| (row, col)));
        out.iter_mut()
            .zip(pairs)
            .for_each(|(out, (row, col))| *out = samples.matrix().get(row, col));
        Ok(())
    })?;

    let among_landmarks = Mat::from_fn(size, size, |i, j| values[landmarks[j] * size + i]);
    let root = linalg::padded_cholesky(among_landmarks, run)?.ok_or_else(not_semi_definite)?;
    let inverse = linalg::invert_lower(root.as_ref(), run)?;
    run.for_each(values.chunks_mut(BLOCK * size), |out| {
        let mut tile = MatMut::from_column_major_slice_mut(out, size, out.len() / size);
        let before = tile.to_owned();
        linalg::multiply_tile(
            tile.as_mut(),
            Accum::Replace,
            inverse.as_ref(),
            before.as_ref(),
            1.0,
        );
        Ok(())
    })?;

    if let Some(given) = given {
        let slack = LENGTH_SLACK * (0..count).map(|i| given.get(i, i)).fold(0.0, f64::max);
        if values.chunks(size).enumerate().any(|(i, x)| simd::dot(x, x) > given.get(i, i) + slack) {
            return Err(not_semi_definite());
        }
    }
    Ok(values)
}

fn not_semi_definite() -> Error {
    Error::input("X is not positive semi-definite, as a precomputed kernel must be")
}
