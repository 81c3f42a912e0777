//! Measures some sites against all the data: each sample's nearest site, and each site's neighbours.

use crate::neighbors::{Points, Quantizer, Table};
use crate::run::{ENTRY_WORK, Result, Run, task_size};
use crate::select::coverage::Distinct;
use crate::select::outliers::{OUTER_NEIGHBOR, SEPARATION, median};

/// Samples in one table.
pub(super) const BLOCK: usize = 512;
/// Far samples are added in at most this many rounds.
const MAX_ROUNDS: usize = 16;

/// A site itself and then its nearest samples, each as a distance and a sample.
pub(super) type Neighbors = [(f32, u32); OUTER_NEIGHBOR + 1];

/// The distinct samples, shared out among a growing set of sites.
pub(super) struct Voronoi<'a> {
    quantizer: &'a Quantizer<'a>,
    distinct: &'a Distinct,
    pub sites: Vec<usize>,
    /// By site. A list ends in infinite distances if there are too few samples.
    pub neighbors: Vec<Neighbors>,
    /// By distinct sample: the distance to its nearest site, and that site's position.
    pub nearest: Vec<(f32, u32)>,
}

impl<'a> Voronoi<'a> {
    pub fn new(quantizer: &'a Quantizer<'a>, distinct: &'a Distinct) -> Self {
        let nearest = vec![(f32::INFINITY, 0); distinct.members.len()];
        Self { quantizer, distinct, sites: Vec::new(), neighbors: Vec::new(), nearest }
    }

    pub fn add(&mut self, sites: &[usize], run: &Run) -> Result<()> {
        let (members, quantizer) = (&self.distinct.members, self.quantizer);
        let (points, first) = (Points::new(quantizer, sites, run)?, self.sites.len() as u32);
        let mut lists = vec![[(f32::INFINITY, 0); OUTER_NEIGHBOR + 1]; sites.len()];
        // Each block is spread over all the samples. In order, a sequence that nears a site would
        // change its list at every step.
        let (stride, size) = (members.len().div_ceil(BLOCK), task_size(ENTRY_WORK * BLOCK));
        for start in 0..stride {
            let block: Vec<usize> = members[start..].iter().copied().step_by(stride).collect();
            let table = Table::new(&points, &Points::new(quantizer, &block, run)?, run)?;
            let (positions, distances) = table.nearest(0..sites.len());
            let held = self.nearest[start..].iter_mut().step_by(stride);
            for ((held, distance), at) in held.zip(distances).zip(positions) {
                if distance < held.0 {
                    *held = (distance, first + at);
                }
            }
            run.for_each(lists.chunks_mut(size).enumerate(), |(task, lists)| {
                let rows = (task * size..).map(|at| table.row(at));
                lists.iter_mut().zip(rows).for_each(|(list, row)| offer(list, row, &block));
                Ok(())
            })?;
        }
        self.neighbors.append(&mut lists);
        self.sites.extend(sites);
        Ok(())
    }

    /// Adds up to `budget` open samples that lie unusually far from every site. Like a
    /// farthest-first traversal, each is at least half as far as the farthest, so that every
    /// separate group gets a site before any gets a second.
    pub fn add_far_samples(&mut self, mut budget: usize, run: &Run) -> Result<()> {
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

/// Puts those of `samples` that are near enough into a site's sorted list.
fn offer(list: &mut Neighbors, distances: &[f32], samples: &[usize]) {
    const LANES: usize = 16;
    for (distances, samples) in distances.chunks(LANES).zip(samples.chunks(LANES)) {
        // Most stretches have nothing near, and this test runs on vectors.
        let bound = list[OUTER_NEIGHBOR].0;
        if !distances.iter().fold(false, |any, &distance| any | (distance < bound)) {
            continue;
        }
        for (&distance, &sample) in distances.iter().zip(samples) {
            let mut place = list.len();
            while place > 0 && distance < list[place - 1].0 {
                place -= 1;
                if place < OUTER_NEIGHBOR {
                    list[place + 1] = list[place];
                }
                list[place] = (distance, sample as u32);
            }
        }
    }
}

/// Lowers each of `nearest` to its distance from a new site, where that is less.
pub(super) fn shorten(nearest: &mut [f32], distances: &[f32]) {
    nearest.iter_mut().zip(distances).for_each(|(nearest, &new)| *nearest = nearest.min(new));
}
