//! Greedy facility location on one table.
//!
//! A candidate's gain only falls as picks are added, so an old gain is a bound, and only the
//! candidate with the best bound is measured again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::linalg::simd::{dot, vectorized};
use crate::neighbors::Table;
use crate::run::{ENTRY_WORK, Result, Run, task_size};

/// A sum rounded to four digits, as a key: sums that differ only by rounding tie.
pub fn coarse(sum: f32) -> u32 {
    (sum.to_bits() + (1 << 9)) >> 10
}

/// Up to `count` of `candidates`, each with the [`coarse`] fall in Σ weight · nearest that it
/// brought. `nearest` is each target's distance to a pick, or infinity if there is none yet.
pub fn greedy(
    table: &Table,
    candidates: &[usize],
    weights: &[f32],
    mut nearest: Vec<f32>,
    count: usize,
    run: &Run,
) -> Result<Vec<(u32, usize)>> {
    let mut picks = Vec::new();
    let mut first = None;
    if count > 0 && nearest[0].is_infinite() {
        let costs = keys(table, candidates, |row| dot(row, weights), run)?;
        first = costs.into_iter().zip(candidates).min_by_key(|entry| entry.0).map(|entry| *entry.1);
        if let Some(medoid) = first {
            nearest.copy_from_slice(table.row(medoid));
            picks.push((u32::MAX, medoid));
        }
    }
    if picks.len() == count {
        return Ok(picks);
    }
    let gains = keys(table, candidates, |row| gain(row, &nearest, weights), run)?;
    let open = gains.into_iter().zip(candidates).filter(|entry| Some(*entry.1) != first);
    let mut bounds: BinaryHeap<_> =
        open.map(|(gain, &candidate)| (gain, Reverse(candidate))).collect();
    while picks.len() < count
        && let Some((_, Reverse(candidate))) = bounds.pop()
    {
        let row = table.row(candidate);
        let entry = (coarse(gain(row, &nearest, weights)), Reverse(candidate));
        if bounds.peek().is_some_and(|next| entry < *next) {
            bounds.push(entry);
            continue;
        }
        nearest
            .iter_mut()
            .zip(row)
            .for_each(|(nearest, &distance)| *nearest = nearest.min(distance));
        picks.push((entry.0, candidate));
        run.check()?;
    }
    Ok(picks)
}

/// A [`coarse`] sum over each candidate's row.
fn keys(
    table: &Table,
    candidates: &[usize],
    sum: impl Fn(&[f32]) -> f32 + Sync,
    run: &Run,
) -> Result<Vec<u32>> {
    let parts = run.map(candidates.chunks(task_size(table.targets() * ENTRY_WORK)), |part| {
        Ok(part.iter().map(|&candidate| coarse(sum(table.row(candidate)))).collect::<Vec<_>>())
    })?;
    Ok(parts.concat())
}

/// Σ weight · max(nearest − distance, 0).
pub fn gain(distances: &[f32], nearest: &[f32], weights: &[f32]) -> f32 {
    const LANES: usize = 32;
    vectorized(
        #[inline(always)]
        || {
            let term = |distance: f32, nearest: f32, weight: f32| {
                if distance < nearest { weight * (nearest - distance) } else { 0.0 }
            };
            let [d, n, w] = [distances, nearest, weights].map(<[f32]>::as_chunks::<LANES>);
            let mut lanes = [0.0; LANES];
            for ((d, n), w) in d.0.iter().zip(n.0).zip(w.0) {
                for lane in 0..LANES {
                    lanes[lane] += term(d[lane], n[lane], w[lane]);
                }
            }
            for lane in 0..d.1.len() {
                lanes[lane] += term(d.1[lane], n.1[lane], w.1[lane]);
            }
            lanes.iter().sum()
        },
    )
}
