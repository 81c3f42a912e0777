//! A copy of some samples, ready to be a side of a [`Table`](super::Table).

use super::{Quantized, Quantizer};
use crate::data::rows_a_task;
use crate::linalg::simd::add_scaled;
use crate::run::{Result, Run, memory};

/// Samples in one [`Quantizer`], both in f32 and rounded.
pub(crate) struct Points {
    dim: usize,
    values: Vec<f32>,
    pub(super) codes: Quantized,
}

impl Points {
    pub(crate) fn new(quantizer: &Quantizer, members: &[usize], run: &Run) -> Result<Self> {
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

    pub(crate) fn count(&self) -> usize {
        self.codes.count()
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
