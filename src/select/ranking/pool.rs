//! The candidates that `ranking = coverage` chooses among, and how dense the data is around each.
//!
//! The pool is the support of the convex problem, a random sample, and the samples that those two
//! leave far away. The support alone can miss a whole group, and a sample a small one. Every
//! candidate is measured against all the data, so even a group of four is seen to be a group.

use crate::neighbors::{Points, Quantizer, Table};
use crate::run::{Result, Run, memory};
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
/// Far samples are added, one for each pick and this many more, in at most this many rounds.
const SPARE_FAR: usize = 128;
const MAX_ROUNDS: usize = 16;
/// Samples in one table, and the most tasks that keep their own lists of neighbours.
const BLOCK: usize = 256;
const MAX_TASKS: usize = 16;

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
        let radius = |list: &Vec<Neighbor>, rank: usize| list[rank.min(list.len() - 1)].distance();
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
        let spacing = |(core, radius): (&f32, f32)| {
            SEPARATION * core.max(radius).max(isolation.typical_distance())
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

/// Lowers each of `nearest` to its distance from a new pick, where that is less.
pub(super) fn shorten(nearest: &mut [f32], distances: &[f32]) {
    nearest.iter_mut().zip(distances).for_each(|(nearest, &new)| *nearest = nearest.min(new));
}

/// The rank of the neighbour that completes a group. Copies and weights can complete it sooner.
fn core_rank(list: &[Neighbor], distinct: &Distinct, unit_weight: f64) -> usize {
    let mut weight = 0.0;
    let completes = |neighbor: &Neighbor| {
        weight += distinct.weights[neighbor.sample()];
        weight >= (MIN_GROUP as f64 - 0.01) * unit_weight
    };
    list.iter().take(MIN_GROUP).position(completes).unwrap_or(MIN_GROUP - 1)
}

/// A distance and a sample, packed so that they order as an integer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Neighbor(u64);

impl Neighbor {
    fn new(distance: f32, sample: usize) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | sample as u64)
    }

    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn sample(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The distinct samples, shared out among a growing set of sites.
struct Voronoi<'a> {
    quantizer: &'a Quantizer<'a>,
    distinct: &'a Distinct,
    sites: Vec<usize>,
    /// By site: itself, and then its [`OUTER_NEIGHBOR`] nearest samples.
    neighbors: Vec<Vec<Neighbor>>,
    /// By distinct sample: the distance to its nearest site, and that site's position.
    nearest: Vec<(f32, u32)>,
}

impl<'a> Voronoi<'a> {
    fn new(quantizer: &'a Quantizer<'a>, distinct: &'a Distinct) -> Self {
        let nearest = vec![(f32::INFINITY, 0); distinct.members.len()];
        Self { quantizer, distinct, sites: Vec::new(), neighbors: Vec::new(), nearest }
    }

    fn add(&mut self, sites: &[usize], run: &Run) -> Result<()> {
        let (members, quantizer) = (&self.distinct.members, self.quantizer);
        let (points, first) = (Points::new(quantizer, sites, run)?, self.sites.len() as u32);
        let size = members.len().div_ceil(MAX_TASKS).max(2 * BLOCK);
        let tasks = members.chunks(size).zip(self.nearest.chunks_mut(size));
        memory::ensure::<Neighbor>(&[tasks.len(), sites.len(), 8 * OUTER_NEIGHBOR], "the ranking")?;
        let parts = run.map(tasks, |(members, nearest)| {
            let mut lists = vec![Nearest::default(); sites.len()];
            for (block, nearest) in members.chunks(BLOCK).zip(nearest.chunks_mut(BLOCK)) {
                let table = Table::new(&points, &Points::new(quantizer, block, run)?, run)?;
                let (positions, distances) = table.nearest(0..sites.len());
                for (held, (distance, at)) in
                    nearest.iter_mut().zip(distances.into_iter().zip(positions))
                {
                    if distance < held.0 {
                        *held = (distance, first + at);
                    }
                }
                lists
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, list)| list.offer(table.row(at), block));
            }
            Ok(lists)
        })?;
        self.neighbors.extend((0..sites.len()).map(|at| {
            let mut all: Vec<_> = parts.iter().flat_map(|lists| &lists[at].kept).copied().collect();
            keep_nearest(&mut all);
            all.sort_unstable();
            all
        }));
        self.sites.extend(sites);
        Ok(())
    }

    /// Adds up to `budget` open samples that lie unusually far from every site. Like a
    /// farthest-first traversal, each is at least half as far as the farthest, so that every
    /// separate group gets a site before any gets a second.
    fn add_far_samples(&mut self, mut budget: usize, run: &Run) -> Result<()> {
        let Distinct { members, open, .. } = self.distinct;
        let mut others: Vec<usize> = (0..members.len())
            .filter(|&at| open[members[at]] && self.nearest[at].0 > 0.0)
            .collect();
        let usual = match others.len() > budget {
            true => SEPARATION * median(others.iter().map(|&at| self.nearest[at].0.into())) as f32,
            false => {
                let rest: Vec<usize> = others.iter().map(|&at| members[at]).collect();
                return if rest.is_empty() { Ok(()) } else { self.add(&rest, run) };
            }
        };
        for round in 0..MAX_ROUNDS {
            let distance = |at: &usize| self.nearest[*at].0;
            others.retain(|at| distance(at) > usual);
            if others.is_empty() || budget == 0 {
                break;
            }
            let bar = usual.max(others.iter().map(distance).fold(0.0, f32::max) / 2.0);
            let mut far: Vec<usize> =
                others.iter().copied().filter(|at| distance(at) > bar).collect();
            fastrand::Rng::with_seed(round as u64).shuffle(&mut far);
            far.truncate(2 * budget);
            let mut distances: Vec<f32> = far.iter().map(distance).collect();
            let far: Vec<usize> = far.iter().map(|&at| members[at]).collect();
            let points = Points::new(self.quantizer, &far, run)?;
            let (table, mut sites) = (Table::new(&points, &points, run)?, Vec::new());
            while sites.len() < budget
                && let Some(at) =
                    (0..far.len()).max_by(|&a, &b| distances[a].total_cmp(&distances[b]))
                && distances[at] > bar
            {
                sites.push(far[at]);
                shorten(&mut distances, table.row(at));
            }
            budget -= sites.len();
            self.add(&sites, run)?;
        }
        Ok(())
    }
}

/// A site's nearest samples so far, in no order, and some that are not yet sorted out.
#[derive(Clone, Default)]
struct Nearest {
    kept: Vec<Neighbor>,
    /// No sample this far is among the nearest.
    bound: Option<f32>,
}

impl Nearest {
    fn offer(&mut self, distances: &[f32], samples: &[usize]) {
        const LANES: usize = 16;
        for (distances, samples) in distances.chunks(LANES).zip(samples.chunks(LANES)) {
            let bound = self.bound.unwrap_or(f32::INFINITY);
            // Most stretches have nothing near, and this test runs on vectors.
            if distances.iter().fold(false, |any, &distance| any | (distance < bound)) {
                let near = distances.iter().zip(samples).filter(|entry| *entry.0 < bound);
                self.kept.extend(near.map(|(&distance, &sample)| Neighbor::new(distance, sample)));
                if self.kept.len() > 3 * OUTER_NEIGHBOR {
                    keep_nearest(&mut self.kept);
                    self.bound = Some(self.kept[OUTER_NEIGHBOR].distance());
                }
            }
        }
    }
}

/// Keeps a site and its [`OUTER_NEIGHBOR`] nearest samples, with the farthest of them last.
fn keep_nearest(neighbors: &mut Vec<Neighbor>) {
    if neighbors.len() > OUTER_NEIGHBOR {
        neighbors.select_nth_unstable(OUTER_NEIGHBOR);
        neighbors.truncate(OUTER_NEIGHBOR + 1);
    }
}
