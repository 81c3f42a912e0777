//! The nearest pick of every sample.

use super::frame::Frame;
use super::{Copies, LANES, Ranking, Shortlists, Side, fingerprint, measure};
use crate::data::{Matrix, Samples};
use crate::run::{Result, Run, memory};

/// Multiply-adds in one task.
const TASK_WORK: usize = 1 << 23;
/// Reading and measuring a sample costs as much as comparing it with this many picks.
const OVERHEAD_PICKS: usize = 128;

/// Each sample's nearest pick, as a position in `picks`, and its squared distance.
///
/// A pick belongs to itself. Other ties go to the earlier pick. `picks` must not be empty.
pub fn assign(samples: &Samples, picks: &[usize], run: &Run) -> Result<(Vec<usize>, Vec<f64>)> {
    let (count, dim, scale) = (samples.count(), samples.dim(), samples.scale());
    let mut targets = memory::filled(0.0, picks.len() * dim, "the picks")?;
    samples.matrix().read_rows(picks, &mut targets);
    let prints: Vec<u64> = targets.chunks(dim).map(fingerprint).collect();
    let distinct = Copies::find(Matrix::from_rows(&targets, picks.len(), dim)?, &prints, 1, run)?;
    let frame = Frame::new(samples)?;
    let target_codes = frame.encode(&targets)?;
    let tolerance = target_codes.tolerance();
    // In a random order the best so far seldom changes, even if the picks are sorted.
    let mut order = distinct.kept.clone();
    fastrand::Rng::with_seed(0).shuffle(&mut order);

    let (mut positions, mut distances) = (vec![0; count], vec![0.0; count]);
    let work = (dim + 16) * (order.len() + OVERHEAD_PICKS);
    let size = (TASK_WORK / work + 1).next_multiple_of(LANES);
    let tasks = positions.chunks_mut(size).zip(distances.chunks_mut(size)).enumerate();
    let scratch = || (Vec::new(), Vec::new(), Ranking::new(Side::Nearest, 1));
    run.for_each_with(tasks, scratch, |(rows, space, ranking), (task, (positions, distances))| {
        let strips = positions.chunks_mut(LANES).zip(distances.chunks_mut(LANES));
        for (start, (positions, distances)) in (task * size..).step_by(LANES).zip(strips) {
            rows.resize(positions.len() * dim, 0.0);
            samples.matrix().read_rows(&Vec::from_iter(start..start + positions.len()), rows);
            let codes = frame.encode(rows)?;
            let lists = Shortlists::new(&codes, Side::Nearest, 1, tolerance.or(codes.tolerance()))?;
            lists.fill(&target_codes, &order, space);
            for (lane, row) in rows.chunks(dim).enumerate() {
                let mut confirm = |pick: u32| {
                    let target = &targets[pick as usize * dim..][..dim];
                    ranking.offer(pick, measure(row, target, scale));
                };
                let list = lists.of(lane as u32);
                match lists.overflowed(&list) {
                    true => distinct.kept.iter().for_each(|&pick| confirm(pick)),
                    false => list.iter().for_each(|entry| confirm(entry.1)),
                }
                for (pick, distance) in ranking.finish() {
                    (positions[lane], distances[lane]) = (pick as usize, distance);
                }
            }
        }
        Ok(())
    })?;
    picks.iter().enumerate().rev().for_each(|(position, &pick)| positions[pick] = position);
    Ok((positions, distances))
}
