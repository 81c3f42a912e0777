//! The pooled kernel B, with B_gj = w_g Σ_{i in g} k(x_i, x_j). K itself is never held.
//!
//! The bags are cut into runs. The tile of K between two runs is computed once, and gives the two
//! blocks of B that no other tile touches.

use std::ops::Range;

use faer::prelude::ReborrowMut;
use faer::{Mat, MatMut, MatRef};

use super::Pooling;
use super::instances::{Instances, TILE, tiles};
use super::stage::Stage;
use crate::data::dense::{slice, take_rows, zeros};
use crate::data::simd::{add_scaled, vectorized};
use crate::run::{Error, Result, Run, memory};

/// Columns of a tile that are summed side by side, so that the additions overlap.
const SIDE_BY_SIDE: usize = 8;
/// The solvers square the entries of B, and square the results.
const MAX_ENTRY: f64 = 1e60;

/// The training instances under one kernel.
pub(super) struct Design<'a> {
    pub instances: &'a Instances<'a>,
    pub gamma: f64,
    /// B: bags × instances.
    pub pooled: Mat<f64>,
    /// w: one a bag.
    pub pooling_weights: Vec<f64>,
}

/// The blocks of each γ's B that two runs of bags fill.
struct Pair<'a> {
    runs: [Range<usize>; 2],
    /// The bags of the first run × the instances of the second.
    direct: Vec<MatMut<'a, f64>>,
    /// The other way round; none if the two runs are the same.
    mirrored: Vec<MatMut<'a, f64>>,
}

impl<'a> Design<'a> {
    /// One design for each γ.
    pub fn new(
        instances: &'a Instances<'a>,
        gammas: &[f64],
        pooling: Pooling,
        stage: Stage,
        run: &Run,
    ) -> Result<Vec<Self>> {
        let (bags, purpose) = (&instances.bags, "the kernel between bags and instances");
        memory::ensure::<f64>(&[gammas.len(), bags.count(), instances.count()], purpose)?;
        let mut sums = run.map(gammas, |_| {
            let mut sums = Mat::with_capacity(bags.count(), instances.count());
            memory::prefer_large_pages(sums.as_ptr(), bags.count() * instances.count());
            sums.resize_with(bags.count(), instances.count(), |_, _| 0.0);
            Ok(sums)
        })?;
        let pairs = pairs(&mut sums, &bags.runs(TILE), bags.starts());
        let count = pairs.len() as f64;
        let scratch = || (instances.buffer(&instances.own), Mat::new());
        run.for_each_with(
            pairs.into_iter().enumerate(),
            scratch,
            |(buffer, spare), (done, pair)| {
                stage.report(done as f64 / count, run)?;
                pair.fill(instances, gammas, buffer, spare, run)
            },
        )?;
        run.map(sums.into_iter().zip(gammas), |(sums, &gamma)| {
            Self::weighted(instances, gamma, sums, pooling)
        })
    }

    fn weighted(
        instances: &'a Instances<'a>,
        gamma: f64,
        mut pooled: Mat<f64>,
        pooling: Pooling,
    ) -> Result<Self> {
        let weight = |bag| {
            let span = instances.bags.span(bag);
            pooling.weight(span.len(), span.map(|instance| pooled[(bag, instance)]).sum())
        };
        let pooling_weights: Vec<f64> = (0..pooled.nrows()).map(weight).collect();
        let mut is_usable = true;
        for instance in 0..pooled.ncols() {
            let column = pooled.col_as_slice_mut(instance);
            is_usable &= vectorized(
                #[inline(always)]
                || {
                    column.iter_mut().zip(&pooling_weights).fold(
                        true,
                        |is_usable, (entry, weight)| {
                            *entry *= weight;
                            is_usable & (entry.abs() <= MAX_ENTRY)
                        },
                    )
                },
            );
        }
        match is_usable {
            true => Ok(Self { instances, gamma, pooled, pooling_weights }),
            false => Err(Error::input(format!(
                "the kernel has values beyond {MAX_ENTRY:e}; scale the data down"
            ))),
        }
    }

    /// G, the kernel between bags: G_gh = w_h Σ_{j in h} B_gj.
    pub fn bag_kernel(&self, run: &Run) -> Result<Mat<f64>> {
        let count = self.pooled.nrows();
        let mut kernel = zeros(count, count, "the kernel between bags")?;
        for (bag, &weight) in self.pooling_weights.iter().enumerate() {
            run.check()?;
            for instance in self.instances.bags.span(bag) {
                add_scaled(
                    kernel.col_as_slice_mut(bag),
                    weight,
                    self.pooled.col_as_slice(instance),
                );
            }
        }
        Ok(kernel)
    }
}

/// Shares the matrices out among the pairs of runs.
fn pairs<'a>(sums: &'a mut [Mat<f64>], runs: &[Range<usize>], starts: &[usize]) -> Vec<Pair<'a>> {
    let places = (0..runs.len()).flat_map(|high| (0..=high).map(move |low| [low, high]));
    let empty = |places: [usize; 2]| Pair {
        runs: places.map(|place| runs[place].clone()),
        direct: Vec::new(),
        mirrored: Vec::new(),
    };
    let mut pairs: Vec<Pair> = places.map(empty).collect();
    for sums in sums {
        let mut columns = Some(sums.as_mut().transpose_mut());
        for (j, run) in runs.iter().enumerate() {
            let mut strip =
                Some(take_rows(&mut columns, starts[run.end] - starts[run.start]).transpose_mut());
            for (i, run) in runs.iter().enumerate() {
                let pair = &mut pairs[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)];
                let blocks = if i <= j { &mut pair.direct } else { &mut pair.mirrored };
                blocks.push(take_rows(&mut strip, run.len()));
            }
        }
    }
    pairs
}

impl Pair<'_> {
    fn fill(
        mut self,
        instances: &Instances,
        gammas: &[f64],
        buffer: &mut Mat<f64>,
        spare: &mut Mat<f64>,
        run: &Run,
    ) -> Result<()> {
        let [row_starts, col_starts] =
            self.runs.map(|run| &instances.bags.starts()[run.start..=run.end]);
        let span = |starts: &[usize]| starts[0]..starts[starts.len() - 1];
        for rows in tiles(span(row_starts)) {
            for cols in tiles(span(col_starts)) {
                run.check()?;
                let (row_bags, col_bags) = (within(row_starts, &rows), within(col_starts, &cols));
                let compared =
                    instances.compare(buffer, rows.clone(), &instances.own, cols.clone());
                instances.each_kernel(compared, gammas, spare, |index, tile| {
                    let out = self.direct[index].rb_mut();
                    add_row_sums(
                        out.subcols_mut(cols.start - col_starts[0], cols.len()),
                        tile,
                        &row_bags,
                    );
                    if let Some(out) = self.mirrored.get_mut(index) {
                        let out = out.rb_mut().subcols_mut(rows.start - row_starts[0], rows.len());
                        add_column_sums(out, tile, &col_bags);
                    }
                });
            }
        }
        Ok(())
    }
}

/// The part of a tile that each bag takes up.
fn within(starts: &[usize], tile: &Range<usize>) -> Vec<Range<usize>> {
    let place = |start: usize| start.clamp(tile.start, tile.end) - tile.start;
    starts.windows(2).map(|ends| place(ends[0])..place(ends[1])).collect()
}

/// out(g, j) += the sum of column j over bag g's rows.
fn add_row_sums(mut out: MatMut<f64>, tile: MatRef<f64>, bags: &[Range<usize>]) {
    let last = tile.ncols() - 1;
    for first in (0..=last).step_by(SIDE_BY_SIDE) {
        let columns: [&[f64]; SIDE_BY_SIDE] =
            std::array::from_fn(|lane| slice(tile.col(last.min(first + lane))));
        for (bag, rows) in bags.iter().enumerate() {
            let parts = columns.map(|column| &column[rows.clone()]);
            let mut sums = [0.0; SIDE_BY_SIDE];
            for row in 0..rows.len() {
                for lane in 0..SIDE_BY_SIDE {
                    sums[lane] += parts[lane][row];
                }
            }
            for (col, sum) in (first..=last).zip(sums) {
                out[(bag, col)] += sum;
            }
        }
    }
}

/// out(g, i) += the sum of row i over bag g's columns.
fn add_column_sums(mut out: MatMut<f64>, tile: MatRef<f64>, bags: &[Range<usize>]) {
    let mut sums = [0.0; TILE];
    for (bag, cols) in bags.iter().enumerate() {
        let sums = &mut sums[..tile.nrows()];
        sums.fill(0.0);
        cols.clone().for_each(|col| add_scaled(sums, 1.0, slice(tile.col(col))));
        for (row, sum) in sums.iter().enumerate() {
            out[(bag, row)] += sum;
        }
    }
}
