//! Some samples, ready to be a side of a [`Table`](super::Table).

use std::sync::OnceLock;

use super::{Quantized, Quantizer, Table};
use crate::data::rows_a_task;
use crate::linalg::simd::add_scaled;
use crate::run::{Result, Run, memory};
use crate::space::{Pairwise, Targets};

/// Samples whose nearest points one task finds.
const BLOCK: usize = 256;

/// Samples in the units of one [`Quantizer`].
pub(crate) enum Points<'a> {
    Dense(DensePoints),
    Pairwise(PairwisePoints<'a>),
}

/// A copy of the samples, both in f32 and quantised.
pub(crate) struct DensePoints {
    dim: usize,
    values: Vec<f32>,
    pub(super) codes: Quantized,
}

pub(crate) struct PairwisePoints<'a> {
    pub(super) pairwise: &'a Pairwise<'a>,
    /// As the caller counts them.
    pub(super) rows: Vec<usize>,
    /// What one of the caller's units measures in a table.
    pub(super) unit: f64,
    targets: OnceLock<Result<Targets>>,
}

impl<'a> Points<'a> {
    pub(crate) fn new(quantizer: &Quantizer<'a>, members: &[usize], run: &Run) -> Result<Self> {
        let Some(pairwise) = quantizer.pairwise else {
            return DensePoints::new(quantizer, members, run).map(Self::Dense);
        };
        let rows = members.iter().map(|&member| quantizer.matrix.source_row(member)).collect();
        let (unit, targets) = (quantizer.unit(), OnceLock::new());
        Ok(Self::Pairwise(PairwisePoints { pairwise, rows, unit, targets }))
    }

    pub(crate) fn count(&self) -> usize {
        match self {
            Self::Dense(points) => points.codes.count(),
            Self::Pairwise(points) => points.rows.len(),
        }
    }

    /// For each of `members`, the position of the nearest of these points and the distance to it,
    /// as a [`Table`] has them.
    pub(crate) fn nearest_to(
        &self,
        quantizer: &Quantizer<'a>,
        members: &[usize],
        run: &Run,
    ) -> Result<(Vec<u32>, Vec<f32>)> {
        let parts = run.map(members.chunks(BLOCK), |block| {
            let block = Points::new(quantizer, block, run)?;
            Ok(match self {
                Self::Dense(_) => Table::new(self, &block, run)?.nearest(0..self.count()),
                // With these as the targets, their index is made only once.
                Self::Pairwise(_) => Table::new(&block, self, run)?.nearest_targets(),
            })
        })?;
        let (positions, distances): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        Ok((positions.concat(), distances.concat()))
    }
}

impl PairwisePoints<'_> {
    pub(super) fn as_targets(&self) -> Result<&Targets> {
        let targets = self.targets.get_or_init(|| self.pairwise.targets(self.rows.clone()));
        targets.as_ref().map_err(Clone::clone)
    }
}

impl DensePoints {
    fn new(quantizer: &Quantizer, members: &[usize], run: &Run) -> Result<Self> {
        let dim = quantizer.matrix.cols();
        let mut values = memory::filled(0.0, members.len() * dim, "a block of samples")?;
        let (mut codes, size) = (Quantized::zeros(members.len(), dim)?, rows_a_task(dim));
        let tasks = members.chunks(size).zip(values.chunks_mut(size * dim)).zip(codes.parts(size));
        run.for_each(tasks, |((members, values), mut slots)| {
            quantizer.matrix.for_each_row(members, |at, row| {
                let point = &mut values[at * dim..][..dim];
                quantizer.place(row, point);
                slots.set(at, point);
            });
            Ok(())
        })?;
        Ok(Self { dim, values, codes })
    }

    pub(super) fn get(&self, position: usize) -> &[f32] {
        &self.values[position * self.dim..][..self.dim]
    }

    /// Moves each point to the weighted mean of its group of `others`, unless that has no weight.
    pub(crate) fn moved_to_means(
        mut self,
        others: &Self,
        groups: &[Vec<(usize, f32)>],
        run: &Run,
    ) -> Result<Self> {
        run.for_each(self.values.chunks_mut(self.dim).zip(groups), |(point, group)| {
            let total: f32 = group.iter().map(|entry| entry.1).sum();
            if total > 0.0 {
                point.fill(0.0);
                group.iter().for_each(|&(at, w)| add_scaled(point, w / total, others.get(at)));
            }
            Ok(())
        })?;
        Ok(Self { codes: Quantized::of_points(self.values.chunks(self.dim), self.dim)?, ..self })
    }
}
