//! Tables of distances, from some candidates to the targets that they might cover.
//!
//! These are estimates, good to about four digits, for searches that only compare sums of them.

use faer::MatMut;

use super::points::{DensePoints, PairwisePoints};
use super::products::{Lanes, line_by_line};
use super::tiles::lanes_where;
use super::{LANES, Panel, Points, TILE_ROWS, Tile, list_below};
use crate::linalg::simd::{sum_pairs, vectorized};
use crate::linalg::{mirror_lower, slice_mut, strips};
use crate::run::{ENTRY_WORK, Result, Run, is_short, memory, task_size};

/// Targets that one task handles.
const TASK: usize = 4 * LANES;
/// A squared distance below this share of the two squared norms has lost too many digits.
const CANCELLATION: f32 = 1e-3;
/// So has one between points that are nearly too short to be rounded.
const LEAST_SQUARE: f32 = 1e-14;
/// Such points are enlarged this many times, so that f32 can square their differences.
const ZOOM: f32 = 1e21;

/// Euclidean distances, a row for each candidate.
pub(crate) struct Table {
    distances: Vec<f32>,
    targets: usize,
}

impl Table {
    /// The distances between two sets from the same quantiser.
    pub(crate) fn new(candidates: &Points, targets: &Points, run: &Run) -> Result<Self> {
        let (height, width) = (candidates.count(), targets.count());
        let mut distances = memory::filled(0.0, height * width, "a table of distances")?;
        match (candidates, targets) {
            (Points::Dense(from), Points::Dense(to)) => estimate(from, to, &mut distances, run)?,
            (Points::Pairwise(from), Points::Pairwise(to)) => {
                measure(from, to, &mut distances, run)?
            }
            _ => unreachable!("one quantiser makes one kind of points"),
        }
        Ok(Self { distances, targets: width })
    }

    /// The distances from one candidate to every target.
    pub(crate) fn row(&self, candidate: usize) -> &[f32] {
        &self.distances[candidate * self.targets..][..self.targets]
    }

    /// The number of rows.
    pub(crate) fn candidates(&self) -> usize {
        self.distances.len() / self.targets
    }

    /// The length of a row.
    pub(crate) fn targets(&self) -> usize {
        self.targets
    }

    /// For each candidate, the position of its nearest target, and the distance to it.
    pub(super) fn nearest_targets(&self) -> (Vec<u32>, Vec<f32>) {
        let nearer = |a: (u32, f32), b: (u32, f32)| if b.1 < a.1 { b } else { a };
        let nearest = |row: &[f32]| (0..).zip(row.iter().copied()).fold((0, f32::INFINITY), nearer);
        self.distances.chunks(self.targets).map(nearest).unzip()
    }

    /// For each target, the position of the nearest of `candidates`, and the distance to it.
    pub(crate) fn nearest(&self, candidates: impl Iterator<Item = usize>) -> (Vec<u32>, Vec<f32>) {
        let (mut positions, mut least) = (vec![0; self.targets], vec![f32::INFINITY; self.targets]);
        let mut nearer = Vec::new();
        for (row, position) in candidates.map(|candidate| self.row(candidate)).zip(0..) {
            list_below(row, &least, &mut nearer);
            nearer.drain(..).for_each(|at| (positions[at], least[at]) = (position, row[at]));
        }
        (positions, least)
    }
}

fn measure(
    candidates: &PairwisePoints,
    targets: &PairwisePoints,
    distances: &mut [f32],
    run: &Run,
) -> Result<()> {
    let (to_targets, width) = (targets.as_targets()?, targets.rows.len());
    let size = task_size(width * ENTRY_WORK);
    let tasks = candidates.rows.chunks(size).zip(distances.chunks_mut(size * width));
    let fill = |exact: &mut Vec<f64>, (rows, out): (&[usize], &mut [f32])| {
        for (&row, out) in rows.iter().zip(out.chunks_mut(width)) {
            targets.pairwise.distances(row, to_targets, exact);
            out.iter_mut().zip(&*exact).for_each(|(out, d)| *out = (d * targets.unit) as f32);
        }
        Ok(())
    };
    run.for_each_with(tasks, || vec![0.0; width], fill)
}

fn estimate(
    candidates: &DensePoints,
    targets: &DensePoints,
    distances: &mut [f32],
    run: &Run,
) -> Result<()> {
    let (height, width) = (candidates.codes.count(), targets.codes.count());
    let all: Vec<u32> = (0..height.max(width) as u32).collect();
    let is_symmetric = std::ptr::eq(candidates, targets);
    let mut whole = MatMut::from_column_major_slice_mut(distances, width, height);
    let tasks = strips(whole.as_mut(), TASK).map(|(out, part)| (&all[part], out));
    let fill = |space: &mut _, (part, mut out): (&[u32], MatMut<f32>)| {
        let panels = Panel::each_of(&targets.codes, part);
        let height = if is_symmetric { part[0] as usize + part.len() } else { height };
        for rows in all[..height].chunks(TILE_ROWS) {
            run.check()?;
            for (panel, first) in panels.iter().zip((0..).step_by(LANES)) {
                let tile = panel.tile(&candidates.codes, rows, space);
                let out = out.as_mut().subrows_mut(first, tile.lanes.len());
                write_roots(&tile, panel, [candidates, targets], out);
            }
        }
        Ok(())
    };
    let is_short = is_short((height * width).saturating_mul(targets.codes.dim() + ENTRY_WORK));
    run.alone_if(is_short, || run.for_each_with(tasks, Vec::new, fill))?;
    if is_symmetric {
        mirror_lower(whole);
    }
    Ok(())
}

/// Writes a tile's distances to the columns of `out`, and measures those that it has too roughly.
fn write_roots(
    tile: &Tile,
    panel: &Panel,
    [candidates, targets]: [&DensePoints; 2],
    mut out: MatMut<f32>,
) {
    vectorized(
        #[inline(always)]
        || {
            let floors = panel.squared_norms.0.map(|norm| CANCELLATION * norm + LEAST_SQUARE);
            for (Lanes(line), &row) in tile.lines.iter().zip(tile.rows) {
                line_by_line();
                let (row, mut roots) = (row as usize, [0.0; LANES]);
                for lane in 0..LANES {
                    roots[lane] = line[lane].sqrt();
                }
                let floor = CANCELLATION * candidates.codes.scales[row].squared_norm;
                for lane in lanes_where(|lane| line[lane] < floors[lane] + floor) {
                    let target = targets.get(tile.lanes[lane] as usize);
                    let zoom = if floors[lane] + floor < 2.0 * LEAST_SQUARE { ZOOM } else { 1.0 };
                    let term = |a: f32, b: f32| ((a - b) * zoom) * ((a - b) * zoom);
                    roots[lane] = sum_pairs(candidates.get(row), target, term).sqrt() / zoom;
                }
                match slice_mut(out.as_mut().col_mut(row)) {
                    whole if whole.len() == LANES => whole.copy_from_slice(&roots),
                    part => part.copy_from_slice(&roots[..part.len()]),
                }
            }
        },
    );
}
