//! Instances that are held in memory, ready for the kernel, and sums of the kernel over them.

use std::ops::Range;

use faer::prelude::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef};

use super::source::Source;
use super::tiles::{TILE, add_row_sums, tiles, within};
use crate::bags::Bags;
use crate::linalg::{columns, multiply_tile, zeros};
use crate::run::{Result, Run, blocks, memory};
use crate::space::kernel::{Kernel, KernelKind, double_gamma};

/// Some instances as the kernel's second argument.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Anchors {
    /// Their scaled features as columns. A precomputed kernel has none.
    pub values: Mat<f64>,
    /// Their columns in a precomputed kernel.
    pub columns: Vec<usize>,
}

impl Anchors {
    pub fn count(&self) -> usize {
        self.columns.len()
    }
}

/// The scaled instances of some bags, bag after bag.
pub(crate) struct Instances<'a> {
    pub bags: Bags<'a>,
    pub kind: KernelKind,
    pub own: Anchors,
}

impl<'a> Instances<'a> {
    /// Copies all of the source's instances.
    pub fn new(source: &Source<'a>, run: &Run) -> Result<Self> {
        let own = source.anchors(&Vec::from_iter(0..source.bags.instance_count()), run)?;
        Ok(Self { bags: source.bags.clone(), kind: source.kind, own })
    }

    pub fn count(&self) -> usize {
        self.own.count()
    }

    /// Copies some of the instances.
    pub fn anchors(&self, chosen: &[usize]) -> Result<Anchors> {
        memory::ensure::<f64>(&[self.own.values.nrows(), chosen.len()], "the selected instances")?;
        let values = columns(self.own.values.as_ref(), chosen);
        Ok(Anchors { values, columns: chosen.iter().map(|&i| self.own.columns[i]).collect() })
    }

    /// The corner of `buffer` that holds [`KernelKind::compare`] of some instances and anchors.
    pub fn compare<'b>(
        &self,
        buffer: &'b mut Mat<f64>,
        rows: Range<usize>,
        anchors: &Anchors,
        cols: Range<usize>,
    ) -> MatMut<'b, f64> {
        let mut tile = buffer.submatrix_mut(0, 0, rows.len(), cols.len());
        if self.kind == KernelKind::Precomputed {
            for (j, &column) in anchors.columns[cols].iter().enumerate() {
                rows.clone()
                    .for_each(|row| tile[(row - rows.start, j)] = self.bags.get(row, column));
            }
        } else {
            let (own, others) = (self.own.values.get(.., rows), anchors.values.get(.., cols));
            self.kind.compare(tile.rb_mut(), own, others);
        }
        tile
    }

    /// Space for any tile between these instances and `anchors`.
    pub fn buffer(&self, anchors: &Anchors) -> Mat<f64> {
        Mat::zeros(TILE.min(self.count()), TILE.min(anchors.count()))
    }

    /// Calls `visit` with the index of each γ and that kernel's tile. The distances are shared.
    pub fn each_kernel(
        &self,
        mut compared: MatMut<f64>,
        gammas: &[f64],
        spare: &mut Mat<f64>,
        mut visit: impl FnMut(usize, MatRef<f64>),
    ) {
        let (rows, cols) = compared.shape();
        // In the default grid, each kernel is the square of the one before.
        let is_doubling =
            self.kind.has_gamma() && gammas.windows(2).all(|pair| pair[1] == 2.0 * pair[0]);
        for (index, &gamma) in gammas.iter().enumerate() {
            let mut tile = if is_doubling || index + 1 == gammas.len() {
                compared.rb_mut()
            } else {
                spare.resize_with(rows.max(spare.nrows()), cols.max(spare.ncols()), |_, _| 0.0);
                let mut copy = spare.submatrix_mut(0, 0, rows, cols);
                copy.copy_from(compared.as_ref());
                copy
            };
            match is_doubling && index > 0 {
                true => double_gamma(tile.rb_mut()),
                false => Kernel { kind: self.kind, gamma }.finish(tile.rb_mut()),
            }
            visit(index, tile.as_ref());
        }
    }

    /// K(instances, anchors) · weights for each γ and its weights, with the rows summed in groups.
    ///
    /// `starts` has each group's first instance, and then the number of instances.
    pub fn expand(
        &self,
        starts: &[usize],
        anchors: &Anchors,
        gammas: &[f64],
        weights: &[MatRef<f64>],
        run: &Run,
    ) -> Result<Vec<Mat<f64>>> {
        let blank = |groups: usize| -> Result<Vec<Mat<f64>>> {
            weights.iter().map(|weights| zeros(groups, weights.ncols(), "the scores")).collect()
        };
        let strips = run.map(blocks(self.count(), TILE), |rows| {
            let first = starts.partition_point(|&start| start <= rows.start) - 1;
            let last = starts.partition_point(|&start| start < rows.end);
            let groups = within(&starts[first..=last], &rows);
            let (mut sums, mut buffer) = (blank(groups.len())?, self.buffer(anchors));
            let (mut pooled, mut spare) = (Mat::zeros(groups.len(), buffer.ncols()), Mat::new());
            for cols in blocks(anchors.count(), TILE) {
                run.check()?;
                let compared = self.compare(&mut buffer, rows.clone(), anchors, cols.clone());
                self.each_kernel(compared, gammas, &mut spare, |index, tile| {
                    let tile = if groups.len() == rows.len() {
                        tile
                    } else {
                        pooled.fill(0.0);
                        add_row_sums(pooled.as_mut(), tile, &groups);
                        pooled.subcols(0, cols.len())
                    };
                    let weights = weights[index].get(cols.clone(), ..);
                    multiply_tile(sums[index].as_mut(), Accum::Add, tile, weights, 1.0);
                });
            }
            Ok((first, sums))
        })?;
        let mut totals = blank(starts.len() - 1)?;
        for (first, sums) in strips {
            for (total, sums) in totals.iter_mut().zip(sums) {
                let mut rows = total.subrows_mut(first, sums.nrows());
                rows += sums;
            }
        }
        Ok(totals)
    }

    /// Under each γ, the sums of the kernel over all pairs of some instances, and over its diagonal.
    pub fn kernel_sums(
        &self,
        span: Range<usize>,
        gammas: &[f64],
        run: &Run,
    ) -> Result<Vec<[f64; 2]>> {
        let (mut sums, side) = (vec![[0.0; 2]; gammas.len()], span.len().min(TILE));
        let (mut buffer, mut spare) = (Mat::zeros(side, side), Mat::new());
        for (place, rows) in tiles(span.clone()).enumerate() {
            for cols in tiles(span.clone()).take(place + 1) {
                run.check()?;
                let is_diagonal = rows == cols;
                let compared = self.compare(&mut buffer, rows.clone(), &self.own, cols);
                self.each_kernel(compared, gammas, &mut spare, |index, tile| {
                    let [all, diagonal] = &mut sums[index];
                    *all += if is_diagonal { tile.sum() } else { 2.0 * tile.sum() };
                    *diagonal +=
                        if is_diagonal { tile.diagonal().column_vector().sum() } else { 0.0 };
                });
            }
        }
        Ok(sums)
    }
}
