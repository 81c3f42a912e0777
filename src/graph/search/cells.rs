//! The approximate search, which compares only likely neighbours.
//!
//! For the nearest, k-means cuts the samples into cells, and each sample meets the members of the
//! cells whose centres are closest to it. For the farthest, each meets the outermost samples.

use super::order::outermost_first;
use super::sweep::Sweep;
use crate::data::distances::{Codes, LANES, Shortlists, Side};
use crate::data::simd::{add_scaled, scale};
use crate::run::{Result, Run, memory};

/// Samples in a cell, on average, until there are so many that √n cells cost less.
const CELL: usize = 384;
const CELLS_PER_ROOT: usize = 3;
/// Cells that each sample visits, its own included.
const VISITS: usize = 24;
/// The centres are fitted to this many samples each, in this many rounds.
const TRAINING: usize = 32;
const ROUNDS: usize = 4;
/// The outermost samples that every sample meets.
const OUTERMOST: usize = 4096;
/// Samples that one task finds the cells of.
const TASK: usize = 32 * LANES;

/// Whether this search would compare fewer pairs than the exact one.
pub(super) fn saves_work(count: usize, wanted: usize) -> bool {
    cell_count(count, wanted) > 2 * VISITS
}

fn cell_count(count: usize, wanted: usize) -> usize {
    (count / CELL.max(4 * wanted)).min(CELLS_PER_ROOT * count.isqrt())
}

/// Fills the lists of the samples in `order`, which must be shuffled.
pub(super) fn search(
    codes: &Codes,
    sides: &[Shortlists],
    order: &mut [u32],
    run: &Run,
) -> Result<()> {
    let wanted = sides.iter().fold(0, |most, lists| lists.wanted.max(most));
    if sides[0].side == Side::Nearest {
        let centers = centers(codes, order, cell_count(order.len(), wanted), run)?;
        let cells = Cell::fill(codes, order, &centers, run)?;
        let sweep = Sweep::new(codes, &sides[..1]);
        // A sample's own cell comes first, to set the limits for the others.
        run.for_each(&cells, |cell| sweep.within(&cell.members, cell.members.len(), run))?;
        run.for_each(cells.iter().enumerate(), |(at, cell)| {
            run.progress("graphs", at as f64 / cells.len() as f64)?;
            sweep.between(&cell.members, &cell.visitors, run)
        })?;
    }
    // This also fills any list of nearest that sparse cells left short.
    let has_farthest = sides[sides.len() - 1].side == Side::Farthest;
    let partners = if has_farthest { OUTERMOST } else { 0 }.max(2 * wanted);
    outermost_first(codes, order, partners, run)?;
    Sweep::new(codes, sides).within(order, partners, run)
}

#[derive(Clone, Default)]
struct Cell {
    members: Vec<u32>,
    visitors: Vec<u32>,
}

impl Cell {
    fn fill(codes: &Codes, order: &[u32], centers: &Codes, run: &Run) -> Result<Vec<Self>> {
        memory::ensure::<u32>(&[order.len(), 2 * VISITS], "the search for neighbours")?;
        let mut cells = vec![Self::default(); centers.count()];
        for (step, batch) in order.chunks(64 * TASK).enumerate() {
            run.progress("cells", (step * 64 * TASK) as f64 / order.len() as f64)?;
            let closest = closest(codes, batch, centers, VISITS, run)?;
            for (&sample, visits) in batch.iter().zip(closest.chunks(VISITS)) {
                cells[visits[0] as usize].members.push(sample);
                visits[1..].iter().for_each(|&cell| cells[cell as usize].visitors.push(sample));
            }
        }
        Ok(cells)
    }
}

/// Lloyd's rounds on the first samples of `order`.
fn centers(codes: &Codes, order: &[u32], count: usize, run: &Run) -> Result<Codes> {
    let (dim, training) = (codes.dim(), &order[..count * TRAINING]);
    let mut centers = codes.subset(&order[..count])?;
    let mut point = vec![0.0; dim];
    for _ in 0..ROUNDS {
        let mut sums = memory::filled(0.0, count * dim, "the search for neighbours")?;
        let mut sizes = vec![0u32; count];
        for (&sample, cell) in training.iter().zip(closest(codes, training, &centers, 1, run)?) {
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
        centers = Codes::of_points(sums.chunks(dim), dim)?;
    }
    Ok(centers)
}

/// The `wanted` closest centres of each of `samples`, closest first.
fn closest(
    codes: &Codes,
    samples: &[u32],
    centers: &Codes,
    wanted: usize,
    run: &Run,
) -> Result<Vec<u32>> {
    let all: Vec<u32> = (0..centers.count() as u32).collect();
    let tolerance = centers.tolerance();
    let parts = run.map(samples.chunks(TASK), |samples| {
        let (mut closest, mut space) = (Vec::new(), Vec::new());
        for samples in samples.chunks(LANES) {
            run.check()?;
            let owners = codes.subset(samples)?;
            let lists = Shortlists::nearest(&owners, centers, &all, wanted, tolerance, &mut space)?;
            for owner in 0..samples.len() as u32 {
                closest.extend(lists.of(owner)[..wanted].iter().map(|entry| entry.1));
            }
        }
        Ok(closest)
    })?;
    Ok(parts.concat())
}
