//! Exact distances, one pair at a time.

use crate::linalg::simd::{sum_pairs, vectorized};
use crate::run::{ENTRY_WORK, Result, Run, task_size};
use crate::space::Samples;

/// Shorter rows gain nothing from vector instructions.
const MIN_VECTOR_LENGTH: usize = 32;

/// The squared distance between two rows of the caller's own values, times `scale`².
#[inline(always)]
pub(crate) fn measure(a: &[f64], b: &[f64], scale: f64) -> f64 {
    let term = |a: f64, b: f64| ((a - b) * scale) * ((a - b) * scale);
    match a.len() < MIN_VECTOR_LENGTH {
        true => sum_pairs(a, b, term),
        false => vectorized(
            #[inline(always)]
            || sum_pairs(a, b, term),
        ),
    }
}

/// Measures from the caller's own values, in f64: the distances that every result is defined by.
pub(crate) struct ExactDistance<'a> {
    samples: &'a Samples<'a>,
    held: [(Option<usize>, Vec<f64>); 2],
}

impl<'a> ExactDistance<'a> {
    pub(crate) fn new(samples: &'a Samples<'a>) -> Self {
        Self { samples, held: Default::default() }
    }

    /// The squared distance. A sample that repeats from the last call is not read again.
    pub(crate) fn measure(&mut self, from: usize, to: usize) -> f64 {
        let (matrix, scale) = (self.samples.matrix(), self.samples.scale());
        if let Some(pairwise) = self.samples.pairwise() {
            let distance = pairwise.distance(matrix.source_row(from), matrix.source_row(to));
            return (distance * scale).powi(2);
        }
        let [first, second] = &mut self.held;
        let [a, b] = [(from, first), (to, second)].map(|(index, (held, row))| {
            if let Some(row) = matrix.borrow_row(index) {
                return row;
            }
            if held.replace(index) != Some(index) {
                row.resize(matrix.cols(), 0.0);
                matrix.read_rows(&[index], row);
            }
            &row[..]
        });
        measure(a, b, scale)
    }

    /// The squared distance of each pair.
    pub(crate) fn measure_all(&mut self, pairs: &[[u32; 2]]) -> Vec<f64> {
        pairs.iter().map(|&[a, b]| self.measure(a as usize, b as usize)).collect()
    }
}

/// The squared distance of each pair, in parallel.
pub(crate) fn measure_pairs(samples: &Samples, pairs: &[[u32; 2]], run: &Run) -> Result<Vec<f64>> {
    let size = task_size((samples.dim() + 32) * ENTRY_WORK);
    Ok(run
        .map(pairs.chunks(size), |pairs| Ok(ExactDistance::new(samples).measure_all(pairs)))?
        .concat())
}
