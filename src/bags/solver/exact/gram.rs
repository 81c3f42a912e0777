//! Products with K, which need only its columns for the instances that have a weight.

use faer::{Mat, MatMut};

use super::design::Design;
use crate::bags::input::tiles::TILE;
use crate::linalg::simd::add_scaled;
use crate::linalg::{slice_mut, strips};
use crate::run::{ENTRY_WORK, Result, Run, blocks, is_short, memory};
use crate::space::kernel::Kernel;

/// The most entries of K that are kept. Past that, they are computed each time.
const CAPACITY: usize = 1 << 25;
/// Past this many, an old column makes way for a new one, as fresh memory costs more than it saves.
const SOFT_CAPACITY: usize = 1 << 23;

/// The columns of K that were needed lately.
pub(super) struct Gram<'a> {
    design: &'a Design<'a>,
    /// The slots, one after another. Only those in use take up memory.
    values: Vec<f64>,
    slot_of: Vec<Option<usize>>,
    owners: Vec<usize>,
}

impl<'a> Gram<'a> {
    pub fn new(design: &'a Design<'a>) -> Self {
        let slot_of = vec![None; design.instances.count()];
        Self { design, values: Vec::new(), slot_of, owners: Vec::new() }
    }

    /// K · weights.
    pub fn multiply(&mut self, weights: &Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        let (used, size) = (used_rows(weights), self.slot_of.len());
        if self.keep(&used, run)? {
            let column =
                |j: usize| &self.values[self.slot_of[j].expect("it was kept") * size..][..size];
            return combine(size, column, weights, run);
        }
        let Design { instances, gamma, .. } = self.design;
        let weights =
            Mat::from_fn(used.len(), weights.ncols(), |i, column| weights[(used[i], column)]);
        let alone: Vec<usize> = (0..=size).collect();
        Ok(instances
            .expand(&alone, &instances.anchors(&used)?, &[*gamma], &[weights.as_ref()], run)?
            .remove(0))
    }

    /// Makes sure that the columns in this sorted list are kept, unless they cannot all be.
    fn keep(&mut self, needed: &[usize], run: &Run) -> Result<bool> {
        let size = self.slot_of.len();
        let slots = (CAPACITY / size).min(size);
        if needed.len() > slots {
            return Ok(false);
        }
        if self.values.is_empty() {
            let Ok(values) = memory::filled(0.0, slots * size, "the kernel") else {
                return Ok(false);
            };
            self.values = values;
        }
        let missing: Vec<usize> =
            needed.iter().copied().filter(|&j| self.slot_of[j].is_none()).collect();
        let count = self.owners.len();
        let fresh = count
            ..(count + missing.len())
                .min(slots.min(SOFT_CAPACITY / size).max(needed.len()).max(count));
        let stale = (0..count).filter(|&slot| needed.binary_search(&self.owners[slot]).is_err());
        let taken: Vec<usize> = stale.take(missing.len() - fresh.len()).chain(fresh).collect();
        for (&slot, &j) in taken.iter().zip(&missing) {
            match self.owners.get_mut(slot) {
                Some(owner) => self.slot_of[std::mem::replace(owner, j)] = None,
                None => self.owners.push(j),
            }
            self.slot_of[j] = Some(slot);
        }
        self.compute(&missing, &taken, run).map(|()| true)
    }

    /// Writes each instance's column into its slot.
    fn compute(&mut self, missing: &[usize], slots: &[usize], run: &Run) -> Result<()> {
        let Design { instances, gamma, .. } = self.design;
        let (anchors, size) = (instances.anchors(missing)?, self.slot_of.len());
        let all = MatMut::from_column_major_slice_mut(
            &mut self.values[..size * self.owners.len()],
            size,
            self.owners.len(),
        );
        let unknown = all.subrows_mut(0, if missing.is_empty() { 0 } else { size });
        run.for_each_with(
            strips(unknown, TILE),
            || instances.buffer(&anchors),
            |buffer, (mut out, rows)| {
                for cols in blocks(missing.len(), TILE) {
                    run.check()?;
                    let mut tile = instances.compare(buffer, rows.clone(), &anchors, cols.clone());
                    Kernel { kind: instances.kind, gamma: *gamma }.finish(tile.as_mut());
                    for (&slot, column) in slots[cols].iter().zip(tile.col_iter_mut()) {
                        slice_mut(out.as_mut().col_mut(slot)).copy_from_slice(slice_mut(column));
                    }
                }
                Ok(())
            },
        )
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
    let is_small = is_short(rows * used.len() * weights.ncols() * ENTRY_WORK);
    let height =
        if is_small { rows } else { rows.div_ceil(2 * rows.div_ceil(4096)).next_multiple_of(8) };
    run.for_each(strips(out.as_mut(), height), |(mut out, rows)| {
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
