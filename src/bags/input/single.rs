//! Scaled instances in single precision, which halves the time of every pass over them.

use faer::{Mat, MatMut};

use super::source::Source;
use crate::linalg::simd::vectorized;
use crate::linalg::slice_mut;
use crate::run::{Result, Run};

/// Instances that fix the centre and the unit.
const SAMPLES: usize = 512;
/// Caps a far outlier, so that its squared length is finite.
const MAX_VALUE: f64 = 1e12;

/// Reads instances centred, in a unit that makes their mean squared length about 1.
pub(crate) struct Single<'a> {
    pub source: Source<'a>,
    /// That unit, as a length between scaled instances.
    pub unit: f64,
    shift: Vec<f64>,
    factor: Vec<f64>,
    /// Whether `shift` and `factor` include the source's scaling, and so apply to raw values.
    is_fused: bool,
}

impl<'a> Single<'a> {
    pub fn new(source: Source<'a>, run: &Run) -> Result<Self> {
        let mut sample = source.values(&source.spread(SAMPLES), run)?;
        let (dim, count) = sample.shape();
        let centre = sample.col_iter().fold(faer::Col::zeros(dim), |sum, x| sum + x) / count as f64;
        run.check()?;
        sample.col_iter_mut().for_each(|mut instance| instance -= &centre);
        let spread = sample.norm_l2() / (count as f64).sqrt();
        run.check()?;
        let unit = if spread > 1e-290 { spread } else { 1.0 };
        let (mut shift, mut factor) =
            (Vec::from_iter(centre.iter().copied()), vec![1.0 / unit; dim]);
        let scaling = &source.scaling;
        let is_fused = scaling.axes.is_none();
        for j in (0..scaling.shift.len()).filter(|_| is_fused) {
            let own = scaling.factor[j];
            shift[j] = scaling.shift[j] + if own > 0.0 { shift[j] / own } else { 0.0 };
            factor[j] *= own;
        }
        Ok(Self { source, unit, shift, factor, is_fused })
    }

    pub fn dim(&self) -> usize {
        self.shift.len()
    }

    /// Writes some instances into the top of the columns of `out`.
    pub fn load(&self, chosen: &[usize], mut out: MatMut<f32>, run: &Run) -> Result<()> {
        let mut write = |slot: usize, values: &[f64]| {
            let entries = slice_mut(out.as_mut().col_mut(slot)).iter_mut().zip(values);
            let maps = self.shift.iter().zip(&self.factor);
            vectorized(
                #[inline(always)]
                || {
                    for ((out, value), (shift, factor)) in entries.zip(maps) {
                        *out = ((value - shift) * factor).clamp(-MAX_VALUE, MAX_VALUE) as f32;
                    }
                },
            )
        };
        if self.is_fused {
            self.source.bags.for_each(chosen, write);
        } else {
            let values = self.source.values(chosen, run)?;
            (0..chosen.len()).for_each(|slot| write(slot, values.col_as_slice(slot)));
        }
        Ok(())
    }

    /// Some instances as the columns of a new matrix.
    pub fn gather(&self, chosen: &[usize], run: &Run) -> Result<Mat<f32>> {
        let mut out = crate::linalg::zeros(self.dim(), chosen.len(), "the instances")?;
        self.load(chosen, out.as_mut(), run).map(|()| out)
    }
}
