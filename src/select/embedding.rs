//! Coordinates whose inner products are a kernel's values, so that the rest is linear.
//!
//! With L Lᵀ the kernel among some landmark samples, sample x gets L⁻¹ k(landmarks, x). That is
//! exact if every sample is a landmark, and otherwise the Nyström approximation.

use faer::{Accum, Mat, MatMut};

use super::SelectOptions;
use crate::data::Matrix;
use crate::linalg;
use crate::linalg::simd;
use crate::run::{Error, Result, Run, blocks, memory};
use crate::space::Samples;
use crate::space::kernel::{
    GAMMA_SAMPLES, Kernel, KernelKind, require_non_negative, require_symmetric, spread_sample,
};

/// By default, every sample is a landmark up to this many.
const EXACT_SAMPLES: usize = 2048;
/// Above that, there are as many landmarks as fit in this many coordinates, within limits.
const COORDINATES: usize = 1 << 25;
const LANDMARKS: (usize, usize) = (64, 1024);
/// A sample's coordinates may be this much too long, from rounding in the kernel.
const LENGTH_SLACK: f64 = 1e-2;
const BLOCK: usize = 128;

/// The samples that selection works on: the caller's own, or their coordinates under a kernel.
pub(super) enum Embedding<'a> {
    Linear(Samples<'a>),
    Kernel { coordinates: Vec<f64>, landmarks: usize },
}

impl<'a> Embedding<'a> {
    pub fn new(samples: Samples<'a>, options: &SelectOptions, run: &Run) -> Result<Self> {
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
        let coordinates = embed(&samples, Kernel { kind: options.kernel, gamma }, &landmarks, run)?;
        Ok(Self::Kernel { coordinates, landmarks: landmarks.len() })
    }

    pub fn samples(&self, run: &Run) -> Result<Samples<'_>> {
        match self {
            Self::Linear(samples) => Ok(samples.clone()),
            Self::Kernel { coordinates, landmarks } => {
                let rows = coordinates.len() / landmarks;
                Samples::new(Matrix::from_rows(coordinates, rows, *landmarks)?, "the kernel", run)
            }
        }
    }

    pub fn is_approximate(&self) -> bool {
        matches!(self, Self::Kernel { coordinates, landmarks } if coordinates.len() > landmarks.pow(2))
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
