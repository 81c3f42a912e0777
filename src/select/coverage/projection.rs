//! What sorting samples along a line can tell: which are copies, and where to cut them into cells.

use crate::data::distances::Ruler;
use crate::data::simd::{add_scaled, dot};
use crate::data::{Samples, dense};
use crate::run::{Result, Run, memory};

/// Samples are copies if they are within this share of the data's typical spread.
const COPY_TOLERANCE: f64 = 1e-9;
/// The direction of a cut is estimated from this many samples.
const PROBES: usize = 128;
/// Entries that one task reads.
const TASK_ENTRIES: usize = 1 << 17;
const STRIP: usize = 16;

/// Each member's place along `direction`, with its position in `members`, in rising order.
fn line_up(
    samples: &Samples,
    members: &[usize],
    direction: &[f64],
    run: &Run,
) -> Result<Vec<(f64, usize)>> {
    let mut line: Vec<_> = (0..members.len()).map(|position| (0.0, position)).collect();
    let size = (TASK_ENTRIES / samples.dim()).max(STRIP);
    run.for_each(line.chunks_mut(size), |part| {
        let mut block = dense::zeros(samples.dim(), part.len().min(STRIP), "a block of samples")?;
        for strip in part.chunks_mut(STRIP) {
            samples.load(strip.iter().map(|entry| members[entry.1]), block.as_mut());
            for (entry, sample) in strip.iter_mut().zip(block.col_iter()) {
                entry.0 = dot(dense::slice(sample), direction);
            }
        }
        Ok(())
    })?;
    line.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    Ok(line)
}

fn random_direction(dim: usize) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(0);
    (0..dim).map(|_| (0.5 + rng.f64()) * if rng.bool() { 1.0 } else { -1.0 }).collect()
}

/// For each sample, a sample that stands for it and for all its copies.
pub fn originals(samples: &Samples, run: &Run) -> Result<Vec<usize>> {
    let count = samples.count();
    let mut originals: Vec<usize> = (0..count).collect();
    let line = line_up(samples, &originals, &random_direction(samples.dim()), run)?;
    let tolerance = COPY_TOLERANCE * (line[3 * count / 4].0 - line[count / 4].0);
    let mut ruler = Ruler::new(samples);
    let (mut place, mut original) = line[0];
    for (step, &(next_place, next)) in line.iter().enumerate().skip(1) {
        if next_place - place <= tolerance && ruler.measure(original, next).sqrt() <= tolerance {
            originals[next] = original;
        } else {
            (place, original) = (next_place, next);
        }
        if step % 4096 == 0 {
            run.check()?;
        }
    }
    Ok(originals)
}

/// Cuts `members` into compact cells of at most `limit`, each a rising list of positions in it.
pub fn cells(
    samples: &Samples,
    members: &[usize],
    limit: usize,
    run: &Run,
) -> Result<Vec<Vec<usize>>> {
    let mut finished = Vec::new();
    let mut pending = vec![(0..members.len()).collect::<Vec<_>>()];
    while let Some(cell) = pending.pop() {
        if cell.len() <= limit {
            finished.push(cell);
            continue;
        }
        let inside: Vec<usize> = cell.iter().map(|&position| members[position]).collect();
        let line = line_up(samples, &inside, &widest_direction(samples, &inside)?, run)?;
        let (low, high) = line.split_at(best_cut(&line));
        for side in [low, high] {
            let mut half: Vec<usize> = side.iter().map(|entry| cell[entry.1]).collect();
            half.sort_unstable();
            pending.push(half);
        }
    }
    Ok(finished)
}

/// Roughly the first principal axis, by a few power steps on some of the members.
fn widest_direction(samples: &Samples, members: &[usize]) -> Result<Vec<f64>> {
    let count = PROBES.min(members.len());
    memory::ensure::<f64>(&[samples.dim(), count], "a block of samples")?;
    let probes = samples.gather::<f64>((0..count).map(|i| members[i * members.len() / count]));
    let probes = || probes.col_iter().map(dense::slice);
    let mut direction = random_direction(samples.dim());
    for _ in 0..4 {
        let places: Vec<f64> = probes().map(|probe| dot(probe, &direction)).collect();
        let mean = places.iter().sum::<f64>() / count as f64;
        let mut next = vec![0.0; samples.dim()];
        probes().zip(places).for_each(|(probe, place)| add_scaled(&mut next, place - mean, probe));
        let norm = dot(&next, &next).sqrt();
        if norm > 0.0 {
            direction = next.iter().map(|entry| entry / norm).collect();
        }
    }
    Ok(direction)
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
