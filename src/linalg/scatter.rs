//! Sums of outer products over data that is read one block at a time.

use faer::{Accum, Mat};

use super::{mirror_lower, multiply_lower, zeros};
use crate::run::{Result, Run, memory, task_size};

/// A stripe is one thread's share of the blocks. Each has its own sums, and these bound their memory.
const MAX_STRIPES: usize = 8;
const STRIPE_ENTRIES: usize = 1 << 22;
const PURPOSE: &str = "the products of the features";

/// For each of the `N` matrices B that `load` makes of a block, Σ B Bᵀ over the blocks. Each B has
/// `size` rows, and `columns` is about how many columns there are in all. A sum of nothing is empty.
pub(crate) fn scatter<Block: Send, const N: usize>(
    size: usize,
    columns: usize,
    blocks: &mut [Block],
    load: impl Fn(&mut Block) -> Result<[Mat<f64>; N]> + Sync,
    run: &Run,
) -> Result<[Mat<f64>; N]> {
    let entries = size * size;
    let worthwhile = columns / task_size(entries).max(2 * size);
    let stripes = 1 << worthwhile.min(STRIPE_ENTRIES / entries).clamp(1, MAX_STRIPES).ilog2();
    memory::ensure::<f64>(&[N * stripes + 4, size, size], PURPOSE)?;
    let share = blocks.len().div_ceil(stripes);
    let mut parts = run.map(blocks.chunks_mut(share), |stripe| {
        let mut sums = [(); N].map(|()| Mat::new());
        for (done, block) in stripe.iter_mut().enumerate() {
            run.progress("reading", done as f64 / share as f64)?;
            for (sum, part) in
                sums.iter_mut().zip(load(block)?).filter(|(_, part)| part.ncols() > 0)
            {
                if sum.nrows() == 0 {
                    *sum = zeros(size, size, PURPOSE)?;
                }
                multiply_lower(
                    sum.as_mut(),
                    Accum::Add,
                    part.as_ref(),
                    part.transpose(),
                    1.0,
                    run,
                )?;
            }
        }
        Ok(sums)
    })?;
    let mut totals = parts.swap_remove(0);
    for (total, part) in parts.iter().flat_map(|part| part.iter().enumerate()) {
        if part.nrows() > 0 {
            totals[total].resize_with(size, size, |_, _| 0.0);
            totals[total] += part;
        }
    }
    totals.iter_mut().for_each(|total| mirror_lower(total.as_mut()));
    Ok(totals)
}
