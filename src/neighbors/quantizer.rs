//! The shift and scale that take the caller's values to f32, ready to be quantised.
//!
//! The origin is a median, so it lies in the bulk of the data however wild some samples are. The
//! unit is the widest feature's range, so scaling or shifting the data leaves the points as they were.

use crate::data::Matrix;
use crate::linalg::simd::vectorized;
use crate::run::Result;
use crate::space::{Pairwise, Samples};

/// What the unit measures. It is large, so that f32 can square a wide range of lengths.
const UNIT: f64 = (1u64 << 40) as f64;

/// An origin and a unit. Only points from the same quantiser can be compared.
pub(crate) struct Quantizer<'a> {
    pub(super) matrix: Matrix<'a>,
    pub(super) pairwise: Option<&'a Pairwise<'a>>,
    origin: Vec<f64>,
    factor: f64,
}

impl<'a> Quantizer<'a> {
    /// A quantiser for all the samples.
    pub(super) fn new(samples: &Samples<'a>) -> Result<Self> {
        Self::around(samples, &Vec::from_iter(0..samples.count()))
    }

    /// A quantiser for samples near `members`, which must not be empty.
    pub(crate) fn around(samples: &Samples<'a>, members: &[usize]) -> Result<Self> {
        let (matrix, origin) = (samples.matrix(), samples.rough_median(members)?);
        Ok(Self { matrix, pairwise: samples.pairwise(), origin, factor: factor(samples) })
    }

    /// What one scaled unit of the samples measures in any table of theirs.
    pub(crate) fn table_unit(samples: &Samples) -> f64 {
        factor(samples) / samples.scale() * UNIT
    }

    /// What one of the caller's units measures here.
    pub(super) fn unit(&self) -> f64 {
        (self.factor * UNIT).min(f64::MAX)
    }

    /// Writes the point of a row of the caller's own values.
    pub(super) fn place(&self, row: &[f64], point: &mut [f32]) {
        let factor = self.factor;
        vectorized(
            #[inline(always)]
            || {
                for ((out, value), origin) in point.iter_mut().zip(row).zip(&self.origin) {
                    *out = ((value - origin) * factor * UNIT) as f32;
                }
            },
        );
    }
}

fn factor(samples: &Samples) -> f64 {
    let widest = samples.ranges().fold(0.0, |widest: f64, (min, max)| widest.max(max - min));
    if widest > 0.0 { widest.recip().min(f64::MAX) } else { samples.scale() }
}
