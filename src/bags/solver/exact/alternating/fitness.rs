//! Which problems the method is for, and when it pays to keep K for it.

use crate::bags::input::labels::Targets;
use crate::bags::solver::exact::design::Design;
use crate::bags::{BagOptions, Bags};
use crate::run::{Solver, memory};

/// As ρ goes to 0, the l2 problem says ever less about θ.
const MAX_MU: f64 = 0.95;
/// With fewer blocks in α, Newton's steps are faster: if K is kept, and if it is not.
const MIN_BLOCKS: [usize; 2] = [64, 500];
/// With more weights in a class, K among a working set would be too large.
pub(super) const MAX_SUPPORT: usize = 6000;
/// With more instances for each block, most of K would never be read.
const MAX_BLOCK_SHARE: usize = 32;
/// The most entries of K that are kept: for one γ, and for all.
const MAX_KEPT: [usize; 2] = [1 << 26, 1 << 27];

fn suits_mu(mu: f64) -> bool {
    mu > 0.0 && mu <= MAX_MU
}

/// Whether the method should be tried on an α with this many columns.
pub(super) fn suits(design: &Design, columns: usize, mu: f64) -> bool {
    let bags = design.pooled.nrows();
    let is_large = match design.kernel {
        Some(_) => bags * columns >= MIN_BLOCKS[0],
        None => bags * columns >= MIN_BLOCKS[1] && bags <= MAX_SUPPORT,
    };
    let fits_f32 =
        || design.instances.kind.has_gamma() || (1e-10..1e10).contains(&design.pooled.norm_max());
    suits_mu(mu) && is_large && fits_f32()
}

/// Room for K under each of `count` values of γ, or none if no μ gains from it or it does not fit.
pub(in crate::bags) fn kernel_room(
    bags: &Bags,
    targets: &Targets,
    options: &BagOptions,
    mus: &[f64],
    count: usize,
) -> Vec<f32> {
    let (size, blocks) = (bags.instance_count(), bags.count() * targets.columns());
    let area = size.saturating_mul(size);
    let pays = options.solver == Solver::Auto
        && mus.iter().any(|&mu| suits_mu(mu))
        && blocks >= MIN_BLOCKS[0].max(size / MAX_BLOCK_SHARE)
        && area <= MAX_KEPT[0].min(MAX_KEPT[1] / count);
    let room = memory::filled(0.0, if pays { area * count } else { 0 }, "the kernel");
    let room = room.unwrap_or_default();
    memory::prefer_large_pages(room.as_ptr(), room.len());
    room
}
