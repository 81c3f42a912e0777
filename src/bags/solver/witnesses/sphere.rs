//! Instances lifted onto a unit sphere. A linear function there can peak at any instance, and gives
//! no outlier a huge score.

use std::ops::Range;

use faer::{Accum, Mat, MatMut, MatRef};

use crate::bags::Bags;
use crate::bags::input::single::Single;
use crate::bags::input::tiles::{TILE, tiles};
use crate::data::Matrix;
use crate::linalg::simd::{dot, scale};
use crate::linalg::{multiply_tile, slice_mut, zeros};
use crate::run::{Result, Run, memory};
use crate::space::{Samples, rotated};

/// The coordinate that is appended to each instance, whose mean squared length is about 1.
const LIFT: f32 = 0.5;
/// Rotating the instances pays once there are this many features for each.
const WIDE: usize = 3;

pub(super) struct Sphere<'a> {
    pub single: &'a Single<'a>,
    /// For wide data, the instances in as many dimensions as there are instances.
    rotated: Option<Vec<f64>>,
}

impl<'a> Sphere<'a> {
    pub fn new(single: &'a Single<'a>, run: &Run) -> Result<Self> {
        let (count, dim) = (single.source.bags.instance_count(), single.dim());
        if dim <= WIDE * count {
            return Ok(Self { single, rotated: None });
        }
        let mut values = memory::filled(0f32, count * dim, "the instances")?;
        let columns = MatMut::from_column_major_slice_mut(&mut values, dim, count);
        single.load(&Vec::from_iter(0..count), columns, run)?;
        let samples = Samples::of_coordinates(Matrix::from_rows(&values, count, dim)?, run)?;
        Ok(Self { single, rotated: Some(rotated(&samples, true, run)?) })
    }

    pub fn bags(&self) -> &Bags<'_> {
        &self.single.source.bags
    }

    pub fn dim(&self) -> usize {
        let count = self.bags().instance_count();
        1 + self.rotated.as_ref().map_or(self.single.dim(), |values| values.len() / count)
    }

    /// Some instances as columns.
    pub fn gather(&self, chosen: &[usize], run: &Run) -> Result<Mat<f32>> {
        let (mut points, dim) = (zeros(self.dim(), chosen.len(), "the instances")?, self.dim() - 1);
        match &self.rotated {
            Some(values) => {
                for (point, &instance) in points.col_iter_mut().map(slice_mut).zip(chosen) {
                    let entries = point.iter_mut().zip(&values[instance * dim..][..dim]);
                    entries.for_each(|(entry, &value)| *entry = value as f32);
                }
            }
            None => self.single.load(chosen, points.as_mut(), run)?,
        }
        points.row_mut(dim).fill(LIFT);
        normalize(&mut points);
        Ok(points)
    }

    /// One pass over the instances, a run of bags to a task. `add` gets each tile of points, with
    /// its place among the run's instances. `finish` makes a result for each bag of the run.
    pub fn map_runs<S, T: Send>(
        &self,
        start: impl Fn(&Range<usize>, usize) -> Result<S> + Sync,
        add: impl Fn(&mut S, MatRef<f32>, Range<usize>) + Sync,
        finish: impl Fn(&S, usize, Range<usize>) -> T + Sync,
        run: &Run,
    ) -> Result<Vec<T>> {
        let bags = self.bags();
        let of_run = |members: Range<usize>| {
            let [first, end] = [members.start, members.end].map(|bag| bags.starts()[bag]);
            let within = |span: Range<usize>| span.start - first..span.end - first;
            let mut state = start(&members, end - first)?;
            for tile in tiles(first..end) {
                run.check()?;
                let points = self.gather(&Vec::from_iter(tile.clone()), run)?;
                add(&mut state, points.as_ref(), within(tile));
            }
            Ok(members.map(|bag| finish(&state, bag, within(bags.span(bag)))).collect::<Vec<T>>())
        };
        Ok(run.map(bags.runs(TILE), of_run)?.into_iter().flatten().collect())
    }

    /// What `visit` makes of each bag, given its instances' scores under each column of `weights`.
    pub fn map_scores<T: Send>(
        &self,
        weights: &[&[f64]],
        visit: impl Fn(usize, MatRef<f32>) -> T + Sync,
        run: &Run,
    ) -> Result<Vec<T>> {
        let weights = Mat::from_fn(self.dim(), weights.len(), |j, c| weights[c][j] as f32);
        self.map_runs(
            |_, count| zeros::<f32>(count, weights.ncols(), "the scores"),
            |scores, points, rows| {
                let out = scores.get_mut(rows, ..);
                multiply_tile(out, Accum::Replace, points.transpose(), weights.as_ref(), 1.0)
            },
            |scores, bag, rows| visit(bag, scores.get(rows, ..)),
            run,
        )
    }
}

/// Gives each column a length of 1.
pub(super) fn normalize(points: &mut Mat<f32>) {
    for point in points.col_iter_mut().map(slice_mut) {
        scale(point, 1.0 / dot(point, point).sqrt().max(1e-15));
    }
}
