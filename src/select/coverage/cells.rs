//! Compact cells of samples, by cuts across their widest direction.

use crate::linalg::slice;
use crate::neighbors::projection::{sort_along, widest_direction};
use crate::run::{Result, Run, memory};
use crate::space::Samples;

/// The direction of a cut is estimated from this many samples.
const PROBES: usize = 128;

/// Cuts `members` into compact cells of at most `limit`, or three times that, each a rising list of positions in it.
pub fn cells(
    samples: &Samples,
    members: &[usize],
    limit: usize,
    run: &Run,
) -> Result<Vec<Vec<usize>>> {
    // Distances to a few pivots make poor cuts, so such samples get fewer.
    let limit = if samples.pairwise().is_some() { 3 * limit } else { limit };
    let mut finished = Vec::new();
    let mut pending = vec![(0..members.len()).collect::<Vec<_>>()];
    while let Some(cell) = pending.pop() {
        if cell.len() <= limit {
            finished.push(cell);
            continue;
        }
        let inside: Vec<usize> = cell.iter().map(|&position| members[position]).collect();
        let line = sort_along(samples, &inside, &widest_direction(probes(samples, &inside)?), run)?;
        let (low, high) = line.split_at(best_cut(&line));
        for side in [low, high] {
            let mut half: Vec<usize> = side.iter().map(|entry| cell[entry.1]).collect();
            half.sort_unstable();
            pending.push(half);
        }
    }
    Ok(finished)
}

fn probes(samples: &Samples, members: &[usize]) -> Result<Vec<Vec<f64>>> {
    let count = PROBES.min(members.len());
    memory::ensure::<f64>(&[2, samples.dim(), count], "a block of samples")?;
    let probes = samples.gather((0..count).map(|i| members[i * members.len() / count]));
    Ok(probes.col_iter().map(|probe| slice(probe).to_vec()).collect())
}

/// The cut in the middle half of a line that leaves the least variance on its two sides.
fn best_cut(line: &[(f64, usize)]) -> usize {
    let count = line.len();
    let mean = line.iter().map(|entry| entry.0).sum::<f64>() / count as f64;
    let (mut sum, mut best) = (0.0, (0.0, count / 2));
    for cut in 1..=3 * count / 4 {
        sum += line[cut - 1].0 - mean;
        let separation = sum * sum / (cut as f64 * (count - cut) as f64);
        if cut >= count / 4 && separation > best.0 {
            best = (separation, cut);
        }
    }
    best.1
}
