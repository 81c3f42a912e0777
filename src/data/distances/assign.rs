//! The nearest pick of every sample.

use super::{Ruler, keep_least};
use crate::data::Samples;
use crate::run::{Result, Run, blocks};

/// Each sample's nearest pick, as a position in `picks`, and its squared distance.
///
/// A pick belongs to itself. Other ties go to the earlier pick. `picks` must not be empty.
pub fn assign(samples: &Samples, picks: &[usize], run: &Run) -> Result<(Vec<usize>, Vec<f64>)> {
    let parts = run.map(blocks(samples.count(), 128), |rows| {
        let mut ruler = Ruler::new(samples);
        let nearest = rows.map(|row| {
            let mut entries: Vec<_> =
                picks.iter().map(|&pick| ruler.measure(row, pick)).zip(0..).collect();
            keep_least(&mut entries, 1);
            (entries[0].1 as usize, entries[0].0)
        });
        Ok(nearest.collect::<Vec<_>>())
    })?;
    let (mut positions, distances): (Vec<_>, Vec<_>) = parts.into_iter().flatten().unzip();
    picks.iter().enumerate().rev().for_each(|(position, &pick)| positions[pick] = position);
    Ok((positions, distances))
}
