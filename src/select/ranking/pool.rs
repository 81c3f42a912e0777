//! The candidates that `ranking = coverage` chooses among, and how dense the data is around each.
//!
//! The pool is the support of the convex problem, a random sample, and the samples that those two
//! leave far away. The support alone can miss a whole group, and a sample a small one. Every
//! candidate is measured against all the data, so even a group of four is seen to be a group.

use super::voronoi::{BLOCK, Neighbors, Voronoi, shorten};
use crate::neighbors::{Points, Quantizer, Table};
use crate::run::{Result, Run};
use crate::select::coverage::Distinct;
use crate::select::coverage::sample::weighted_sample;
use crate::select::outliers::{
    Isolation, MIN_GROUP, OUTER_NEIGHBOR, SEPARATION, THRESHOLD, median,
};
use crate::space::Samples;

/// The random sample is one in so many samples, within these limits, and so many more a pick.
const SAMPLES_A_DRAW: usize = 8;
const DRAWS: (usize, usize) = (512, 2048);
const DRAWS_A_PICK: usize = 2;
/// Far samples are added: one for each pick, and this many more.
const SPARE_FAR: usize = 128;

/// All but `isolated_share` go by position in `members`. Distances are in the table's unit.
pub(super) struct Pool {
    pub members: Vec<usize>,
    pub table: Table,
    /// The weight of the samples that are nearer to this candidate than to any other.
    pub masses: Vec<f32>,
    /// The radius that takes in [`MIN_GROUP`] samples, itself included.
    pub core_distances: Vec<f32>,
    /// The widest gap to other candidates that is no sign of a separate group.
    pub spacings: Vec<f32>,
    /// Whether its core distance makes it an outlier.
    pub isolated: Vec<bool>,
    /// The share of the data that is as isolated.
    pub isolated_share: f64,
    /// The distance to the nearest included sample; infinite if there is none.
    pub to_included: Vec<f32>,
}

impl Pool {
    /// A pool for `k` picks. Some of `distinct` must be open.
    pub fn new(
        samples: &Samples,
        distinct: &Distinct,
        support: &[usize],
        included: &[usize],
        k: usize,
        run: &Run,
    ) -> Result<Self> {
        let open: Vec<usize> =
            distinct.members.iter().copied().filter(|&member| distinct.open[member]).collect();
        let size = (open.len() / SAMPLES_A_DRAW).clamp(DRAWS.0, DRAWS.1) + DRAWS_A_PICK * k;
        // Half the chance follows the weights and half is even, since a light sample can be a good pick.
        let lightness: Vec<f64> = distinct.weights.iter().map(|weight| weight.recip()).collect();
        let drawn = weighted_sample(&open, &distinct.weights, &lightness, size);
        let mut members: Vec<usize> = drawn.iter().map(|entry| entry.0).collect();
        let leaders = support.iter().map(|&sample| distinct.leaders[sample]);
        let mut undrawn: Vec<usize> = (leaders.take(size))
            .filter(|&leader| distinct.open[leader] && members.binary_search(&leader).is_err())
            .collect();
        undrawn.sort_unstable();
        undrawn.dedup();
        members.append(&mut undrawn);

        let quantizer = Quantizer::around(samples, &members)?;
        let mut voronoi = Voronoi::new(&quantizer, distinct);
        voronoi.add(&members, run)?;
        voronoi.add_far_samples(k + SPARE_FAR, run)?;
        let Voronoi { sites: members, neighbors, nearest, .. } = voronoi;

        let (mut masses, mut radii) = (vec![0.0; members.len()], vec![0f32; members.len()]);
        for (&member, &(distance, site)) in distinct.members.iter().zip(&nearest) {
            masses[site as usize] += distinct.weights[member] as f32;
            // An excluded sample may be far from every candidate, and says nothing of their gaps.
            if distinct.open[member] {
                radii[site as usize] = radii[site as usize].max(distance);
            }
        }
        let last = distinct.members.len() - 1;
        let radius = |list: &Neighbors, rank: usize| list[rank.min(last)].0;
        let isolation = Isolation::new(
            (neighbors[..drawn.len()].iter())
                .map(|list| [MIN_GROUP - 1, OUTER_NEIGHBOR].map(|rank| radius(list, rank))),
        );
        let unit_weight = median(distinct.members.iter().map(|&member| distinct.weights[member]));
        let core_distances: Vec<f32> = neighbors
            .iter()
            .map(|list| radius(list, core_rank(list, distinct, unit_weight)))
            .collect();
        let isolated: Vec<bool> =
            core_distances.iter().map(|&core| isolation.score(core) > THRESHOLD).collect();
        let isolated_weight: f64 =
            drawn.iter().zip(&isolated).map(|(entry, &is)| if is { entry.1 } else { 0.0 }).sum();
        // Candidates in one group can be as far apart as two of their cells are wide.
        let spacing = |(&core, radius): (&f32, f32)| {
            SEPARATION * core.max(isolation.typical_distance()) + 2.0 * (radius - core).max(0.0)
        };

        let points = Points::new(&quantizer, &members, run)?;
        let mut to_included = vec![f32::INFINITY; members.len()];
        for block in included.chunks(BLOCK) {
            let table = Table::new(&Points::new(&quantizer, block, run)?, &points, run)?;
            (0..block.len()).for_each(|at| shorten(&mut to_included, table.row(at)));
        }
        Ok(Self {
            table: Table::new(&points, &points, run)?,
            spacings: core_distances.iter().zip(radii).map(spacing).collect(),
            isolated_share: isolated_weight / drawn.iter().map(|entry| entry.1).sum::<f64>(),
            members,
            masses,
            core_distances,
            isolated,
            to_included,
        })
    }
}

/// The rank of the neighbour that completes a group. Copies and weights can complete it sooner.
fn core_rank(list: &Neighbors, distinct: &Distinct, unit_weight: f64) -> usize {
    let mut weight = 0.0;
    let completes = |&(_, sample): &(f32, u32)| {
        weight += distinct.weights[sample as usize];
        weight >= (MIN_GROUP as f64 - 0.01) * unit_weight
    };
    list.iter().take(MIN_GROUP).position(completes).unwrap_or(MIN_GROUP - 1)
}
