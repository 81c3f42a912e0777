//! The samples' coordinates on a few principal axes, which rule out most pairs at a small cost.
//!
//! Split a sample into p, on the axes, and r, off them. Then ‖x − y‖² lies within 2‖rₓ‖‖rᵧ‖ of
//! ‖x‖² + ‖y‖² − 2⟨pₓ, pᵧ⟩. That holds for any orthonormal axes; good ones make it tight.

use faer::{Accum, Mat, MatMut};

use super::products::{Lanes, line_by_line};
use super::tiles::lanes_where;
use super::{LANES, Quantized, Shortlists, Tile};
use crate::linalg;
use crate::linalg::simd::{dot, scale, vectorized};
use crate::run::{Result, Run, blocks, task_size};

/// Each axis stands for this many features, within these limits.
const FEATURES_PER_AXIS: usize = 8;
const MIN_AXES: usize = 32;
const MAX_AXES: usize = 64;
/// Axes that hold less than this share of the squared norms rule out too few pairs.
const MIN_SHARE: f64 = 0.6;
/// The axes come from this many samples and power steps.
pub(super) const PROBES: usize = 512;
const STEPS: usize = 3;

pub(crate) struct PcaBound {
    /// The coordinates, but with the squared norms of the whole samples.
    pub(crate) codes: Quantized,
    /// The product of two samples' residual norms bounds the error of their estimate.
    residual_norms: Vec<f32>,
}

impl PcaBound {
    /// With fewer features than this, the bound saves too little.
    pub(crate) const MIN_FEATURES: usize = 4 * MIN_AXES;

    /// `None` if the bound would not pay. `members` are the samples that matter.
    pub(crate) fn new(full: &Quantized, members: &[u32], run: &Run) -> Result<Option<Self>> {
        if full.dim() < Self::MIN_FEATURES {
            return Ok(None);
        }
        let mut probes = linalg::zeros::<f32>(full.dim(), PROBES, "the search for neighbours")?;
        for (at, column) in probes.col_iter_mut().enumerate() {
            full.decode(members[at * members.len() / PROBES], linalg::slice_mut(column));
        }
        let rank = (full.dim() / FEATURES_PER_AXIS).clamp(MIN_AXES, MAX_AXES);
        let (axes, share) = principal_axes(probes, rank, run)?;
        if share < MIN_SHARE {
            return Ok(None);
        }
        let mut points = linalg::zeros::<f32>(rank, full.count(), "the search for neighbours")?;
        let (mut rest, mut tasks) = (points.as_mut(), Vec::new());
        let size = task_size(full.dim() * rank).max(LANES);
        for samples in blocks(full.count(), size) {
            let part;
            (part, rest) = rest.split_at_col_mut(samples.len());
            tasks.push((samples, part));
        }
        let block = || Mat::zeros(full.dim(), size);
        run.for_each_with(tasks, block, |block, (samples, part): (_, MatMut<f32>)| {
            let mut block = block.subcols_mut(0, samples.len());
            for (sample, column) in samples.zip(block.as_mut().col_iter_mut()) {
                full.decode(sample as u32, linalg::slice_mut(column));
            }
            linalg::multiply_tile(part, Accum::Replace, axes.transpose(), block.as_ref(), 1.0);
            Ok(())
        })?;

        let mut codes = Quantized::of_points(points.col_iter().map(linalg::slice), rank)?;
        // Projecting and rounding move p by this share of the norm. It enters ⟨pₓ, pᵧ⟩ twice and
        // ‖r‖² twice.
        let margin = 4.5 * (projection_error(rank, full.dim()) + codes.tolerance().share);
        let residual_norms = codes.scales.iter_mut().zip(&full.scales).map(|(row_scale, whole)| {
            let off_axes = (whole.squared_norm - row_scale.squared_norm).max(0.0);
            row_scale.squared_norm = whole.squared_norm;
            (2.0 * (off_axes + margin * whole.squared_norm)).sqrt()
        });
        let residual_norms = residual_norms.collect();
        Ok(Some(Self { codes, residual_norms }))
    }

    /// Adds to `survivors` the rows of a tile of coordinates that might still enter some shortlist.
    pub(crate) fn filter(&self, tile: &Tile, sides: &[Shortlists], survivors: &mut Vec<u32>) {
        // A lone side simply stands in for both.
        let sides = [&sides[0], &sides[sides.len() - 1]];
        let mut residual_norms = [0.0; LANES];
        residual_norms
            .iter_mut()
            .zip(tile.lanes)
            .for_each(|(residual, &at)| *residual = self.residual_norms[at as usize]);
        vectorized(
            #[inline(always)]
            || {
                let limits = [sides[0].limits(tile.lanes), sides[1].limits(tile.lanes)];
                let signs = [sides[0].side.sign(), sides[1].side.sign()];
                let mut end = survivors.len();
                survivors.resize(end + tile.rows.len(), 0);
                for (Lanes(line), &row) in tile.lines.iter().zip(tile.rows) {
                    line_by_line();
                    let row_residual = self.residual_norms[row as usize];
                    let row_limits = [sides[0].limit(row), sides[1].limit(row)];
                    let mut excess = [0.0; LANES];
                    for lane in 0..LANES {
                        let [a, b] = [0, 1].map(|side| {
                            let (own, other) = (limits[side][lane], row_limits[side]);
                            signs[side] * line[lane] - if own > other { own } else { other }
                        });
                        excess[lane] = if a < b { a } else { b };
                    }
                    survivors[end] = row;
                    end += usize::from(
                        lanes_where(|lane| excess[lane] <= residual_norms[lane] * row_residual)
                            .size()
                            > 0,
                    );
                }
                survivors.truncate(end);
            },
        );
    }
}

/// How far rounding can move a point's coordinates on `rank` axes, as a share of its norm.
pub(super) fn projection_error(rank: usize, dim: usize) -> f32 {
    (rank as f32).sqrt() * (dim + 4) as f32 * f32::EPSILON / 2.0
}

/// Orthonormal axes of [`PROBES`] points, by subspace iteration, and the share that they hold.
pub(super) fn principal_axes(
    mut probes: Mat<f32>,
    rank: usize,
    run: &Run,
) -> Result<(Mat<f32>, f64)> {
    for column in probes.col_iter_mut().map(linalg::slice_mut) {
        // At unit length, no wild sample takes an axis for itself.
        scale(column, dot(column, column).sqrt().max(f32::MIN_POSITIVE).recip());
    }
    let mut rng = fastrand::Rng::with_seed(0);
    let mut places = Mat::from_fn(PROBES, rank, |_, _| rng.f32() - 0.5);
    let mut axes = Mat::new();
    for _ in 0..STEPS {
        axes = linalg::orthonormal_basis(
            linalg::product(probes.as_ref(), places.as_ref(), run)?.as_ref(),
        );
        places = linalg::product(probes.transpose(), axes.as_ref(), run)?;
    }
    let held: f32 = places.col_iter().map(linalg::slice).map(|place| dot(place, place)).sum();
    Ok((axes, f64::from(held) / PROBES as f64))
}
