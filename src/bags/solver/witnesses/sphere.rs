//! Instances lifted onto a unit sphere. A linear function there can peak at any instance, and gives
//! no outlier a huge score.

use std::ops::Range;

use faer::{Accum, Mat, MatRef};

use crate::bags::Bags;
use crate::bags::input::single::Single;
use crate::bags::input::tiles::{TILE, tiles};
use crate::linalg::simd::{dot, scale};
use crate::linalg::{multiply_tile, slice_mut, zeros};
use crate::run::{Result, Run};

/// The coordinate that is appended to each instance, whose mean squared length is about 1.
const LIFT: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Sphere<'a>(pub &'a Single<'a>);

impl Sphere<'_> {
    pub fn bags(&self) -> &Bags<'_> {
        &self.0.source.bags
    }

    pub fn dim(&self) -> usize {
        self.0.dim() + 1
    }

    /// Some instances as columns.
    pub fn gather(&self, chosen: &[usize], run: &Run) -> Result<Mat<f32>> {
        let mut points = zeros(self.dim(), chosen.len(), "the instances")?;
        self.0.load(chosen, points.as_mut(), run)?;
        points.row_mut(self.0.dim()).fill(LIFT);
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
