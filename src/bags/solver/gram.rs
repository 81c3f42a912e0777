//! Products with K, which need only its columns for the instances that have a weight.

use faer::Mat;

use crate::bags::design::Design;
use crate::bags::instances::{TILE, take_rows};
use crate::data::dense::{slice, slice_mut, zeros};
use crate::data::kernel::Kernel;
use crate::data::simd::add_scaled;
use crate::run::{Result, Run, blocks, memory};

/// The most entries of K that are kept. Past that, they are computed each time.
const CAPACITY: usize = 1 << 25;
/// Multiply-adds in a product below which a second thread does not pay.
const MIN_SPLIT_WORK: usize = 1 << 19;
/// Columns that one task computes.
const BATCH: usize = 48;

/// The columns of K that were needed lately.
pub(super) struct Gram<'a> {
    design: &'a Design<'a>,
    /// One for each instance; empty if it is not kept.
    columns: Vec<Vec<f64>>,
}

impl<'a> Gram<'a> {
    pub fn new(design: &'a Design<'a>) -> Self {
        Self { design, columns: vec![Vec::new(); design.instances.count()] }
    }

    /// K · weights.
    pub fn multiply(&mut self, weights: &Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        let used = used_rows(weights);
        if self.keep(&used, run)? {
            return combine(self.columns.len(), |j| &self.columns[j], weights, run);
        }
        let Design { instances, gamma, .. } = self.design;
        let weights =
            Mat::from_fn(used.len(), weights.ncols(), |i, column| weights[(used[i], column)]);
        Ok(instances
            .expand(&instances.anchors(&used)?, &[*gamma], &[weights.as_ref()], run)?
            .remove(0))
    }

    /// The kernel among some distinct instances.
    pub fn among(&mut self, chosen: &[usize], run: &Run) -> Result<Mat<f64>> {
        let mut out = zeros(chosen.len(), chosen.len(), "the kernel among the selected instances")?;
        let is_kept = self.keep(chosen, run)?;
        for (slots, batch) in blocks(chosen.len(), BATCH).zip(chosen.chunks(BATCH)) {
            let computed = if is_kept { Vec::new() } else { self.compute(batch, run)? };
            for (place, (slot, &j)) in slots.zip(batch).enumerate() {
                let column = computed.get(place).unwrap_or(&self.columns[j]);
                out.col_as_slice_mut(slot)
                    .iter_mut()
                    .zip(chosen)
                    .for_each(|(out, &i)| *out = column[i]);
            }
        }
        Ok(out)
    }

    /// Makes sure that these columns are kept, unless they cannot all be.
    fn keep(&mut self, needed: &[usize], run: &Run) -> Result<bool> {
        let size = self.columns.len();
        if needed.len() > CAPACITY / size {
            return Ok(false);
        }
        let missing: Vec<usize> =
            needed.iter().copied().filter(|&j| self.columns[j].is_empty()).collect();
        if self.columns.iter().filter(|column| !column.is_empty()).count() + missing.len()
            > CAPACITY / size
        {
            let mut kept = vec![Vec::new(); size];
            needed.iter().for_each(|&j| kept[j] = std::mem::take(&mut self.columns[j]));
            self.columns = kept;
        }
        memory::ensure::<f64>(&[missing.len(), size], "the kernel of the selected instances")?;
        let computed = run.map(missing.chunks(BATCH), |batch| self.compute(batch, run))?;
        missing
            .iter()
            .zip(computed.into_iter().flatten())
            .for_each(|(&j, column)| self.columns[j] = column);
        Ok(true)
    }

    fn compute(&self, batch: &[usize], run: &Run) -> Result<Vec<Vec<f64>>> {
        let Design { instances, gamma, .. } = self.design;
        let anchors = instances.anchors(batch)?;
        let mut buffer = instances.buffer(&anchors);
        let mut columns: Vec<Vec<f64>> =
            batch.iter().map(|_| Vec::with_capacity(instances.count())).collect();
        for rows in blocks(instances.count(), TILE) {
            run.check()?;
            let mut tile = instances.compare(&mut buffer, rows, &anchors, 0..batch.len());
            Kernel { kind: instances.kind, gamma: *gamma }.finish(tile.as_mut());
            for (column, part) in columns.iter_mut().zip(tile.as_ref().col_iter()) {
                column.extend_from_slice(slice(part));
            }
        }
        Ok(columns)
    }
}

fn used_rows(weights: &Mat<f64>) -> Vec<usize> {
    (0..weights.nrows()).filter(|&j| weights.row(j).iter().any(|&weight| weight != 0.0)).collect()
}

/// The product of a matrix, given by its columns, with sparse weights.
pub(super) fn combine<'a>(
    rows: usize,
    column: impl Fn(usize) -> &'a [f64] + Sync,
    weights: &Mat<f64>,
    run: &Run,
) -> Result<Mat<f64>> {
    let (mut out, used) = (Mat::zeros(rows, weights.ncols()), used_rows(weights));
    let is_small = rows * used.len() * weights.ncols() < MIN_SPLIT_WORK;
    let height =
        if is_small { rows } else { rows.div_ceil(2 * rows.div_ceil(4096)).next_multiple_of(8) };
    let mut rest = Some(out.as_mut());
    let strips = blocks(rows, height).map(|rows| (take_rows(&mut rest, rows.len()), rows));
    run.for_each(strips, |(mut out, rows)| {
        for &j in &used {
            let part = &column(j)[rows.clone()];
            for (class, &weight) in
                weights.row(j).iter().enumerate().filter(|(_, weight)| **weight != 0.0)
            {
                add_scaled(slice_mut(out.as_mut().col_mut(class)), weight, part);
            }
        }
        Ok(())
    })?;
    Ok(out)
}
