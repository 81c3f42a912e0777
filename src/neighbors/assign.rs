//! The nearest pick of every sample.

use super::measure;
use super::products::{Lanes, line_by_line};
use super::tiles::lanes_where;
use super::tolerance::Tolerance;
use super::{Copies, LANES, Panel, Quantized, Quantizer, Side, TILE_ROWS, TileSpace, TopK};
use crate::data::Matrix;
use crate::linalg::simd::vectorized;
use crate::run::{ENTRY_WORK, Result, Run, blocks, memory, task_size};
use crate::space::{Pairwise, Samples};

/// Reading and measuring a sample costs as much as comparing it with this many picks.
const OVERHEAD_PICKS: usize = 128;

/// Each sample's nearest pick, as a position in `picks`, and its squared distance.
///
/// A pick belongs to itself. Other ties go to the earlier pick. `picks` must not be empty.
pub fn assign(samples: &Samples, picks: &[usize], run: &Run) -> Result<(Vec<usize>, Vec<f64>)> {
    let (mut positions, distances) = assign_first(samples, samples.count(), picks, run)?;
    picks.iter().enumerate().rev().for_each(|(position, &pick)| positions[pick] = position);
    Ok((positions, distances))
}

/// The same for the first `count` samples. Every tie goes to the earlier pick.
pub(crate) fn assign_first(
    samples: &Samples,
    count: usize,
    picks: &[usize],
    run: &Run,
) -> Result<(Vec<usize>, Vec<f64>)> {
    match samples.pairwise() {
        Some(pairwise) => assign_pairwise(samples, pairwise, count, picks, run),
        None => assign_dense(samples, count, picks, run),
    }
}

fn assign_pairwise(
    samples: &Samples,
    pairwise: &Pairwise,
    count: usize,
    picks: &[usize],
    run: &Run,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let matrix = samples.matrix();
    let to_picks = pairwise.targets(picks.iter().map(|&pick| matrix.source_row(pick)).collect())?;
    let size = task_size((picks.len() + OVERHEAD_PICKS) * ENTRY_WORK);
    let parts = run.map(blocks(count, size), |part| {
        let (mut distances, mut top_k) = (vec![0.0; picks.len()], TopK::new(Side::Nearest, 1));
        let mut nearest = Vec::with_capacity(part.len());
        for sample in part {
            pairwise.distances(matrix.source_row(sample), &to_picks, &mut distances);
            for (position, distance) in (0..).zip(&distances) {
                top_k.offer_in_order(position, (distance * samples.scale()).powi(2));
            }
            nearest.extend(top_k.finish().map(|(position, least)| (position as usize, least)));
        }
        Ok(nearest)
    })?;
    Ok(parts.into_iter().flatten().unzip())
}

fn assign_dense(
    samples: &Samples,
    count: usize,
    picks: &[usize],
    run: &Run,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let (matrix, dim) = (samples.matrix(), samples.dim());
    let mut values = memory::filled(0.0, picks.len() * dim, "the picks")?;
    matrix.read_rows(picks, &mut values);
    let quantizer = Quantizer::new(samples)?;
    let codes = Quantized::of_rows(&quantizer, values.chunks(dim))?;
    let rows = Samples::new(Matrix::from_rows(&values, picks.len(), dim)?, "the picks", run)?;
    let distinct = Copies::of(&rows, 1, run)?.kept;
    let targets = QuantizedPicks { tolerance: codes.tolerance(), codes, distinct };

    let (mut positions, mut distances) = (vec![0; count], vec![0.0; count]);
    let work = (dim + 16) * (targets.distinct.len() + OVERHEAD_PICKS);
    let size = task_size(work).next_multiple_of(LANES);
    let tasks = blocks(count, size).zip(positions.chunks_mut(size).zip(distances.chunks_mut(size)));
    let scratch = || (Vec::new(), Vec::new(), TopK::new(Side::Nearest, 1));
    run.for_each_with(tasks, scratch, |(buffer, space, top_k), (task, (positions, distances))| {
        let mut results = positions.iter_mut().zip(distances);
        for strip in Vec::from_iter(task).chunks(LANES) {
            let rows = matrix.lend_rows(strip, buffer);
            let candidates =
                targets.candidates(&Quantized::of_rows(&quantizer, rows.clone())?, space);
            let lists = candidates.chunk_by(|a, b| a.lane == b.lane);
            for ((row, list), (position, distance)) in rows.zip(lists).zip(&mut results) {
                for &Candidate { pick, .. } in list {
                    let target = &values[pick as usize * dim..][..dim];
                    top_k.offer(pick, measure(row, target, samples.scale()));
                }
                for (pick, least) in top_k.finish() {
                    (*position, *distance) = (pick as usize, least);
                }
            }
        }
        Ok(())
    })?;
    Ok((positions, distances))
}

struct QuantizedPicks {
    codes: Quantized,
    tolerance: Tolerance,
    /// Those that are no copy of an earlier one.
    distinct: Vec<u32>,
}

/// A pick that may be the nearest to the sample in a lane.
struct Candidate {
    lane: usize,
    pick: u32,
    estimate: f32,
}

impl QuantizedPicks {
    /// What the estimates cannot rule out, lane by lane. Each of `samples` has at least one.
    fn candidates(&self, samples: &Quantized, space: &mut TileSpace) -> Vec<Candidate> {
        let lanes: [u32; LANES] = std::array::from_fn(|lane| lane as u32);
        let panel = Panel::new(samples, &lanes[..samples.count()]);
        let tolerance = self.tolerance.or(samples.tolerance());
        let (mut least, mut limits) = ([f32::INFINITY; LANES], [0.0; LANES]);
        let mut found = Vec::with_capacity(2 * LANES);
        for picks in self.distinct.chunks(TILE_ROWS) {
            let tile = panel.tile(&self.codes, picks, space);
            vectorized(
                #[inline(always)]
                || {
                    for Lanes(line) in tile.lines.iter() {
                        line_by_line();
                        let held = least;
                        for lane in 0..LANES {
                            least[lane] =
                                if line[lane] < held[lane] { line[lane] } else { held[lane] };
                        }
                    }
                    for lane in 0..LANES {
                        let norm = panel.squared_norms.0[lane];
                        limits[lane] = tolerance.limit(Side::Nearest, least[lane], norm);
                    }
                    for (Lanes(line), &pick) in tile.lines.iter().zip(picks) {
                        for lane in lanes_where(|lane| line[lane] <= limits[lane]) {
                            found.push(Candidate { lane, pick, estimate: line[lane] });
                        }
                    }
                },
            );
        }
        found.retain(|candidate| candidate.estimate <= limits[candidate.lane]);
        found.sort_unstable_by_key(|candidate| candidate.lane);
        found
    }
}
