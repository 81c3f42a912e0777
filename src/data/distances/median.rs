//! The median squared distance.

use super::measure_pairs;
use crate::data::Samples;
use crate::run::{Result, Run};

/// The median of all n² squared distances; for many samples, of a fixed sample of pairs.
pub fn median_squared_distance(samples: &Samples, run: &Run) -> Result<f64> {
    let count = samples.count() as u32;
    let mut rng = fastrand::Rng::with_seed(0);
    let pairs: Vec<[u32; 2]> = match count <= 300 {
        true => (0..count * count).map(|at| [at / count, at % count]).collect(),
        false => (0..16384).map(|_| [rng.u32(..count), rng.u32(..count)]).collect(),
    };
    let mut distances = measure_pairs(samples, &pairs, run)?;
    distances.sort_unstable_by(f64::total_cmp);
    Ok((distances[(pairs.len() - 1) / 2] + distances[pairs.len() / 2]) / 2.0)
}
