//! The approximate search, by an inverted file.
//!
//! k-means cuts the samples into cells, and each sample probes the cells whose centres are nearest
//! to it, or farthest. For the farthest, it is usually enough to try the outermost samples.

use super::Recall;
use super::brute_force::BruteForce;
use super::order::outermost_first;
use crate::linalg::simd::{add_scaled, scale};
use crate::neighbors::{LANES, Quantized, Shortlists, Side};
use crate::run::{Result, Run, memory};

/// Samples in a cell, on average, until there are so many that √n cells cost less.
const CELL: usize = 384;
const CELLS_PER_ROOT: usize = 3;
/// k-means cannot part near-copies. A cell this many times the average is split, to bound the work.
const MAX_CROWDING: usize = 6;
/// The centres are fitted to this many samples each, in this many rounds.
const TRAINING: usize = 32;
const ROUNDS: usize = 4;
/// The outermost samples suffice if they hold all the farthest neighbours of this many of the test queries.
const MIN_RECALLED: usize = 120;
const TEST_QUERIES: usize = 128;
/// Extra candidates that each sample keeps. A mass of near-copies must not fill the memory.
pub(super) const SPARE_ROOM: usize = 10;
/// Samples that one task finds the cells of.
const TASK: usize = 32 * LANES;
const BATCH: usize = 64 * TASK;

/// Whether this search would compare fewer pairs than the exact one.
pub(super) fn saves_work(count: usize, wanted: usize, probed_cells: usize) -> bool {
    cell_count(count, wanted) > 2 * probed_cells
}

fn cell_count(count: usize, wanted: usize) -> usize {
    (count / CELL.max(4 * wanted)).min(CELLS_PER_ROOT * count.isqrt())
}

/// Fills the lists of the samples in `order`, which must be shuffled.
pub(super) fn search(
    codes: &Quantized,
    sides: &[Shortlists],
    order: &[u32],
    recall: Recall,
    run: &Run,
) -> Result<()> {
    let wanted = sides.iter().fold(0, |most, lists| lists.wanted.max(most));
    let mut fitted = None;
    for lists in sides {
        let pairs = BruteForce::new(codes, std::slice::from_ref(lists));
        // Comparing with a few samples first leaves no list short, however sparse its cells are.
        if lists.side == Side::Nearest {
            pairs.within(order, (2 * wanted).max(LANES), run)?;
        } else if compare_outermost(pairs, order, recall.outermost.max(2 * wanted), run)?
            || !recall.probes_far_cells
        {
            continue;
        }
        let centers = match &fitted {
            Some(centers) => centers,
            None => fitted.insert(centers(codes, order, cell_count(order.len(), wanted), run)?),
        };
        probe_cells(pairs, order, centers, recall.probed_cells, run)?;
    }
    Ok(())
}

/// Returns whether that was enough. It is not where all samples lie equally far out.
fn compare_outermost(pairs: BruteForce, order: &[u32], count: usize, run: &Run) -> Result<bool> {
    let (queries, others) = order.split_at(TEST_QUERIES);
    let mut others = others.to_vec();
    outermost_first(pairs.codes, &mut others, count, run)?;
    // The test queries are compared with every sample, so their lists are exact.
    pairs.within(&[queries, &others].concat(), TEST_QUERIES + count, run)?;
    let is_recalled = |&&query: &&u32| {
        let list = pairs.sides[0].of(query);
        list[..pairs.sides[0].wanted].iter().all(|entry| others[..count].contains(&entry.1))
    };
    Ok(queries.iter().filter(is_recalled).count() >= MIN_RECALLED)
}

#[derive(Clone, Default)]
struct Cell {
    members: Vec<u32>,
    queries: Vec<u32>,
}

impl Cell {
    /// Deals a cell of more than `most` members, and its queries, into parts.
    fn split(self, most: usize) -> Vec<Self> {
        let parts = self.members.len().div_ceil(most);
        let deal = |all: &[u32], part| all.iter().copied().skip(part).step_by(parts).collect();
        let part = |at| Self { members: deal(&self.members, at), queries: deal(&self.queries, at) };
        (0..parts).map(part).collect()
    }
}

fn probe_cells(
    pairs: BruteForce,
    order: &[u32],
    centers: &Quantized,
    probed_cells: usize,
    run: &Run,
) -> Result<()> {
    memory::ensure::<u32>(&[order.len(), 2 * probed_cells], "the search for neighbours")?;
    let (codes, side) = (pairs.codes, pairs.sides[0].side);
    let mut cells = vec![Cell::default(); centers.count()];
    for (step, batch) in order.chunks(BATCH).enumerate() {
        run.progress("cells", (step * BATCH) as f64 / order.len() as f64)?;
        let probed = best_centers(codes, batch, centers, side, probed_cells, run)?;
        let homes = match side {
            Side::Nearest => probed.iter().copied().step_by(probed_cells).collect(),
            Side::Farthest => best_centers(codes, batch, centers, Side::Nearest, 1, run)?,
        };
        for ((&sample, home), probed) in batch.iter().zip(homes).zip(probed.chunks(probed_cells)) {
            cells[home as usize].members.push(sample);
            for &cell in probed.iter().filter(|&&cell| cell != home) {
                cells[cell as usize].queries.push(sample);
            }
        }
    }
    let most = MAX_CROWDING * order.len() / cells.len();
    let cells: Vec<Cell> = cells.into_iter().flat_map(|cell| cell.split(most)).collect();
    if side == Side::Nearest {
        // This comes first, to set the limits for the probes.
        run.for_each(&cells, |cell| pairs.within(&cell.members, cell.members.len(), run))?;
    }
    run.for_each(cells.iter().enumerate(), |(at, cell)| {
        run.progress("graphs", at as f64 / cells.len() as f64)?;
        pairs.between(&cell.members, &cell.queries, run)
    })
}

/// Lloyd's rounds on the first samples of `order`.
fn centers(codes: &Quantized, order: &[u32], count: usize, run: &Run) -> Result<Quantized> {
    let (dim, training) = (codes.dim(), &order[..count * TRAINING]);
    let mut centers = codes.subset(&order[..count])?;
    let mut point = vec![0.0; dim];
    for _ in 0..ROUNDS {
        let mut sums = memory::filled(0.0, count * dim, "the search for neighbours")?;
        let mut sizes = vec![0u32; count];
        let homes = best_centers(codes, training, &centers, Side::Nearest, 1, run)?;
        for (&sample, cell) in training.iter().zip(homes) {
            codes.decode(sample, &mut point);
            add_scaled(&mut sums[cell as usize * dim..][..dim], 1.0, &point);
            sizes[cell as usize] += 1;
        }
        for (cell, (sum, size)) in sums.chunks_mut(dim).zip(sizes).enumerate() {
            match size {
                0 => centers.decode(cell as u32, sum),
                _ => scale(sum, 1.0 / size as f32),
            }
        }
        centers = Quantized::of_points(sums.chunks(dim), dim)?;
    }
    Ok(centers)
}

/// The `wanted` nearest or farthest centres of each of `samples`, best first.
fn best_centers(
    codes: &Quantized,
    samples: &[u32],
    centers: &Quantized,
    side: Side,
    wanted: usize,
    run: &Run,
) -> Result<Vec<u32>> {
    let all: Vec<u32> = (0..centers.count() as u32).collect();
    let tolerance = centers.tolerance();
    let parts = run.map(samples.chunks(TASK), |samples| {
        let (mut best, mut space) = (Vec::new(), Vec::new());
        for samples in samples.chunks(LANES) {
            run.check()?;
            let queries = codes.subset(samples)?;
            let lists = Shortlists::new(&queries, side, wanted, tolerance)?;
            lists.fill(centers, &all, &mut space);
            for query in 0..samples.len() as u32 {
                best.extend(lists.of(query)[..wanted].iter().map(|entry| entry.1));
            }
        }
        Ok(best)
    })?;
    Ok(parts.concat())
}
