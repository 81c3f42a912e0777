//! Each sample's nearest other samples, with their distances.

use super::search::{Recall, Request, Search, search};
use crate::neighbors::measure_pairs;
use crate::run::{Result, Run};
use crate::space::Samples;

/// One of a sample's neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor {
    /// Which sample it is.
    pub index: usize,
    /// How far it is, in the scaled units of the [`Samples`].
    pub squared_distance: f64,
}

/// The same number of neighbours for every sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbors {
    entries: Vec<Neighbor>,
    each: usize,
    /// Whether some may not be the nearest. Their distances are exact either way.
    pub approximate: bool,
}

impl Neighbors {
    /// The neighbours of one sample, nearest first.
    pub fn of(&self, sample: usize) -> &[Neighbor] {
        &self.entries[sample * self.each..][..self.each]
    }
}

/// The `k` nearest other samples of each sample, or all the others if there are fewer.
pub fn nearest(samples: &Samples, k: usize, method: Search, run: &Run) -> Result<Neighbors> {
    let mut storage = Vec::new();
    let samples = &samples.by_rows(&mut storage, run)?;
    let request =
        Request { counts: [k, 0], mutual_only: false, median: false, method, recall: Recall::HIGH };
    let found = search(samples, &request, run)?;
    let [nearest, _] = &found.neighbors;
    let pairs = nearest.pairs(run)?;
    let mut entries: Vec<Neighbor> = (pairs.iter().zip(measure_pairs(samples, &pairs, run)?))
        .map(|(pair, squared_distance)| Neighbor { index: pair[1] as usize, squared_distance })
        .collect();
    for list in entries.chunks_mut(nearest.each.max(1)) {
        list.sort_by(|a, b| a.squared_distance.total_cmp(&b.squared_distance));
    }
    Ok(Neighbors { entries, each: nearest.each, approximate: found.approximate })
}
