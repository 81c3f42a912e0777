//! Instances that are ready for the kernel, and sums of the kernel over them.

use std::ops::Range;

use faer::prelude::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef};

use super::tiles::{TILE, add_row_sums, tiles, within};
use crate::bags::{BagOptions, Bags, Pooling};
use crate::linalg::{columns, multiply_tile, zeros};
use crate::run::{Error, Result, Run, blocks, memory};
use crate::space::kernel::{Kernel, KernelKind, double_gamma};
use crate::space::scaling::Scaling;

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
    /// Learns a scaling from these bags, and applies it to them.
    pub fn learn(bags: Bags<'a>, options: &BagOptions, run: &Run) -> Result<(Self, Scaling)> {
        let kind = options.kernel;
        let takes_raw_values = matches!(kind, KernelKind::Chi2 | KernelKind::Precomputed);
        if takes_raw_values && options.pca.is_some() {
            return Err(Error::option("option 'pca' needs the rbf or the linear kernel"));
        }
        let values = raw_values(&bags, kind, run)?;
        let mut scaling = if options.standardize && !takes_raw_values {
            Scaling::standardizing(&values)
        } else if kind == KernelKind::Rbf || options.pca.is_some() {
            // Centring leaves distances as they are, and keeps their digits.
            Scaling::centering(&values)
        } else {
            Scaling::identity(values.nrows())
        };
        if let Some(share) = options.pca {
            scaling = scaling.with_pca(&values, share, run)?;
        }
        Ok((Self::from_values(bags, kind, scaling.apply(values, run)?, 0), scaling))
    }

    /// Applies a scaling. In a precomputed kernel, these instances' columns start at `offset`.
    pub fn new(
        bags: Bags<'a>,
        kind: KernelKind,
        scaling: &Scaling,
        offset: usize,
        run: &Run,
    ) -> Result<Self> {
        let values = scaling.apply(raw_values(&bags, kind, run)?, run)?;
        Ok(Self::from_values(bags, kind, values, offset))
    }

    fn from_values(bags: Bags<'a>, kind: KernelKind, values: Mat<f64>, offset: usize) -> Self {
        let columns = (0..bags.instance_count()).map(|i| offset + bags.row(i)).collect();
        Self { bags, kind, own: Anchors { values, columns } }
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

    pub fn default_gamma(&self) -> f64 {
        self.kind.default_gamma(self.count(), |chosen| columns(self.own.values.as_ref(), chosen))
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
        let values = self.own.values.get(.., rows.clone());
        self.compare_values(tile.rb_mut(), (values, &|i| rows.start + i), anchors, cols);
        tile
    }

    /// The same for any instances, given by their values and by which instance each one is.
    pub fn compare_values(
        &self,
        mut out: MatMut<f64>,
        (values, instance): (MatRef<f64>, &dyn Fn(usize) -> usize),
        anchors: &Anchors,
        cols: Range<usize>,
    ) {
        if self.kind != KernelKind::Precomputed {
            return self.kind.compare(out, values, anchors.values.get(.., cols));
        }
        for i in 0..out.nrows() {
            let row = instance(i);
            for (j, &column) in anchors.columns[cols.clone()].iter().enumerate() {
                out[(i, j)] = self.bags.get(row, column);
            }
        }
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

    /// The pooling weight, under each γ, of a bag that holds the given instances.
    pub fn pooling_weights(
        &self,
        span: Range<usize>,
        pooling: Pooling,
        gammas: &[f64],
        run: &Run,
    ) -> Result<Vec<f64>> {
        let mut totals = vec![1.0; gammas.len()];
        if pooling == Pooling::Normalized && (span.len() > 1 || !self.kind.has_gamma()) {
            totals.fill(0.0);
            let side = span.len().min(TILE);
            let (mut buffer, mut spare) = (Mat::zeros(side, side), Mat::new());
            for (place, rows) in tiles(span.clone()).enumerate() {
                for cols in tiles(span.clone()).take(place + 1) {
                    run.check()?;
                    let copies = if rows == cols { 1.0 } else { 2.0 };
                    let compared = self.compare(&mut buffer, rows.clone(), &self.own, cols);
                    self.each_kernel(compared, gammas, &mut spare, |index, tile| {
                        totals[index] += copies * tile.sum()
                    });
                }
            }
        }
        Ok(totals.into_iter().map(|total| pooling.weight(span.len(), total)).collect())
    }
}

impl Pooling {
    /// `total` is the sum of the kernel over all pairs of the bag's instances.
    pub(crate) fn weight(self, size: usize, total: f64) -> f64 {
        match self {
            Self::Sum => 1.0,
            Self::Mean => 1.0 / size as f64,
            Self::Normalized if total > 0.0 => 1.0 / total.sqrt(),
            Self::Normalized => 0.0,
        }
    }
}

fn raw_values(bags: &Bags, kind: KernelKind, run: &Run) -> Result<Mat<f64>> {
    match kind {
        KernelKind::Precomputed => Ok(Mat::zeros(0, bags.instance_count())),
        _ => bags.gather(run),
    }
}
