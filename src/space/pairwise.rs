//! Exact distances among samples that have no dense coordinates, in the caller's units.

use super::kernel::spread_sample;
use super::precomputed::Precomputed;
use super::sparse::{InvertedIndex, SparseRows};
use crate::data::rows_a_task;
use crate::run::{Result, Run, memory};

const PIVOTS: usize = 16;

#[derive(Debug)]
pub(crate) enum Pairwise<'a> {
    Sparse(SparseRows),
    Precomputed(Precomputed<'a>),
}

impl Pairwise<'_> {
    pub fn count(&self) -> usize {
        match self {
            Self::Sparse(rows) => rows.count(),
            Self::Precomputed(matrix) => matrix.count(),
        }
    }

    pub fn distance(&self, from: usize, to: usize) -> f64 {
        match self {
            Self::Sparse(rows) => rows.distance(from, to),
            Self::Precomputed(matrix) => matrix.distance(from, to),
        }
    }

    /// Prepares to measure from any sample to all of `rows` at once.
    pub fn targets(&self, rows: Vec<usize>) -> Result<Targets> {
        let index = match self {
            Self::Sparse(sparse) => InvertedIndex::new(sparse, &rows)?,
            Self::Precomputed(_) => InvertedIndex::default(),
        };
        Ok(Targets { rows, index })
    }

    /// Writes the distance from a sample to each target.
    pub fn distances(&self, from: usize, to: &Targets, out: &mut [f64]) {
        match self {
            Self::Sparse(rows) => rows.distances(from, &to.rows, &to.index, out),
            Self::Precomputed(matrix) => matrix.distances(from, &to.rows, out),
        }
    }

    /// Each sample's distances to a few fixed ones, one sample after another.
    pub(super) fn pivot_distances(&self, run: &Run) -> Result<Vec<f64>> {
        let mut pivots = spread_sample(self.count(), PIVOTS.min(self.count()));
        // The unit of length comes from these, and with no triangle inequality only this bounds it.
        if let Self::Precomputed(matrix) = self {
            pivots[0] = matrix.farthest_row;
        }
        let (width, size) = (pivots.len(), rows_a_task(64 * PIVOTS));
        let mut distances = memory::filled(0.0, self.count() * width, "X")?;
        let pivots = self.targets(pivots)?;
        run.for_each(distances.chunks_mut(size * width).enumerate(), |(task, part)| {
            (task * size..)
                .zip(part.chunks_mut(width))
                .for_each(|(i, out)| self.distances(i, &pivots, out));
            Ok(())
        })?;
        // Many sparse rows share no column with any pivot, and must still differ from each other.
        if let Self::Sparse(rows) = self {
            let firsts = distances.iter_mut().step_by(width);
            firsts.zip(rows.random_projection()).for_each(|(first, place)| *first += place);
        }
        Ok(distances)
    }
}

/// Some samples to measure to.
pub(crate) struct Targets {
    rows: Vec<usize>,
    /// Empty unless the rows are sparse.
    index: InvertedIndex,
}
