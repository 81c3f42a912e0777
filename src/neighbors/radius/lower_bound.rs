//! A cheap test that most pairs lie beyond a radius.
//!
//! No projection onto orthonormal axes lengthens a distance. Near-copies are far closer than
//! typical pairs, so a few principal axes rule out nearly all of those. A pilot sample says how few.

use faer::{Accum, Mat};

use crate::data::rows_a_task;
use crate::linalg::simd::{dot, squared_distance};
use crate::linalg::{self, slice, slice_mut};
use crate::neighbors::pca_bound::{PROBES, principal_axes, projection_error};
use crate::neighbors::{LANES, Quantized, Quantizer, Side};
use crate::run::{ENTRY_WORK, Result, Run, blocks, memory};
use crate::space::Samples;

/// The numbers of axes that the pilot tries.
const RANKS: [usize; 7] = [8, 16, 24, 32, 48, 64, 128];
/// With fewer samples than this, finding axes costs more than it saves.
const MIN_SAMPLES: usize = 4 * PROBES;
/// Screening a pair costs about as much as this many more axes.
const SCREEN_COST: usize = 24;
const PURPOSE: &str = "the search for copies";

pub(super) struct LowerBound {
    /// Each sample's coordinates on the axes, or all its features.
    pub codes: Quantized,
    /// For each sample, the greatest estimate that another within the radius can have.
    limits: Vec<f32>,
}

impl LowerBound {
    /// The axes suit `members`, which must not be empty.
    pub fn new(samples: &Samples, radius: f64, members: &[u32], run: &Run) -> Result<Self> {
        let (count, dim, quantizer) = (samples.count(), samples.dim(), Quantizer::new(samples)?);
        let radius = (radius * quantizer.unit()).min(1e18) as f32;
        let place = |rows: &[usize]| {
            let mut points = linalg::zeros::<f32>(dim, rows.len(), PURPOSE)?;
            quantizer.matrix.for_each_row(rows, |at, row| {
                quantizer.place(row, slice_mut(points.col_mut(at)));
            });
            Ok(points)
        };
        let mut axes = None;
        if members.len() >= MIN_SAMPLES && dim >= 2 * RANKS[0] {
            let mut rng = fastrand::Rng::with_seed(0);
            let mut probes = rng.choose_multiple(members, 2 * PROBES);
            rng.shuffle(&mut probes);
            let probes = place(&Vec::from_iter(probes.into_iter().map(|&probe| probe as usize)))?;
            axes = cheapest_axes(probes, radius, run)?;
        }

        let rank = axes.as_ref().map_or(dim, Mat::ncols);
        let (mut codes, size) = (Quantized::zeros(count, rank)?, rows_a_task(dim));
        let mut norms = memory::filled(0.0, count, PURPOSE)?;
        let tasks = blocks(count, size).zip(codes.parts(size)).zip(norms.chunks_mut(size));
        run.for_each(tasks, |((rows, mut slots), norms)| {
            let mut points = place(&Vec::from_iter(rows))?;
            for (norm, point) in norms.iter_mut().zip(points.col_iter().map(slice)) {
                *norm = dot(point, point).sqrt();
            }
            if let Some(axes) = &axes {
                let mut projected = Mat::zeros(rank, points.ncols());
                let out = projected.as_mut();
                linalg::multiply_tile(out, Accum::Replace, axes.transpose(), points.as_ref(), 1.0);
                points = projected;
            }
            points.col_iter().enumerate().for_each(|(at, point)| slots.set(at, slice(point)));
            Ok(())
        })?;

        let error = if axes.is_some() { projection_error(rank, dim) } else { 0.0 };
        let tolerance = codes.tolerance();
        let limits = norms.iter().zip(&codes.scales).map(|(norm, scale)| {
            let reach = radius + error * (2.0 * norm + radius);
            tolerance.limit(Side::Nearest, reach * reach, scale.squared_norm)
        });
        Ok(Self { limits: limits.collect(), codes })
    }

    /// False only if the two lie beyond the radius.
    pub fn admits(&self, query: u32, other: u32) -> bool {
        self.codes.estimate(query, other) <= self.limits[query as usize]
    }

    /// The limit of each lane of a panel.
    pub fn limits(&self, lanes: &[u32]) -> [f32; LANES] {
        let limit = |&query: &u32| self.limits[query as usize];
        std::array::from_fn(|lane| lanes.get(lane).map_or(f32::NEG_INFINITY, limit))
    }
}

/// The axes that make screening and then measuring the probes' pairs cheapest, if any beat none.
fn cheapest_axes(probes: Mat<f32>, radius: f32, run: &Run) -> Result<Option<Mat<f32>>> {
    let dim = probes.nrows();
    let ranks = &RANKS[..RANKS.partition_point(|&rank| 2 * rank <= dim)];
    // Axes spread out the points that they were fitted to, so others must judge them.
    let (fitted, held_out) = probes.split_at_col(PROBES);
    let (axes, _) = principal_axes(fitted.to_owned(), ranks[ranks.len() - 1], run)?;
    let points = linalg::product(axes.transpose(), held_out, run)?;
    let mut passed = vec![0; ranks.len()];
    for (a, b) in (0..PROBES).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let [a, b] = [a, b].map(|probe| points.col_as_slice(probe));
        let passes = |&&rank: &&usize| squared_distance(&a[..rank], &b[..rank]) <= radius * radius;
        passed.iter_mut().zip(ranks.iter().take_while(passes)).for_each(|(count, _)| *count += 1);
    }
    let (pairs, exact_cost) = (PROBES * (PROBES - 1) / 2, (dim + 128) * ENTRY_WORK);
    let cost = |(&rank, passed): (&usize, usize)| (rank + passed * exact_cost / pairs, rank);
    let (least, rank) = ranks.iter().zip(passed).map(cost).fold((dim, dim), Ord::min);
    let is_worthwhile = 3 * (least + SCREEN_COST) <= 2 * (dim + SCREEN_COST);
    Ok(is_worthwhile.then(|| axes.subcols(0, rank).to_owned()))
}
