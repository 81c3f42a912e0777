//! Cuts the solvers' loops into tasks for the threads.

use std::ops::Range;

use crate::prox::tv::NODE_WORK;
use crate::run::{ENTRY_WORK, Result, Run, blocks, task_size};

/// A matrix product with fewer columns spends much of its time packing the other factor.
pub(super) const MIN_COLUMNS: usize = 256;

/// How many of `count` vectors of `dim` entries to take at a time, if each is multiplied by
/// `partners` others. The blocks are equal, and even in number if there are several.
pub(super) fn block_size(count: usize, dim: usize, partners: usize) -> usize {
    match task_size(dim * (partners + ENTRY_WORK)) {
        size if size >= count => count.max(1),
        size => count.div_ceil(2 * count.div_ceil(2 * size.max(MIN_COLUMNS))),
    }
}

/// Joins the results of `task` on each such block, in parallel.
pub(super) fn map_blocks<T: Send>(
    count: usize,
    dim: usize,
    partners: usize,
    run: &Run,
    task: impl Fn(Range<usize>) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let parts = run.map(blocks(count, block_size(count, dim, partners)), task)?;
    Ok(parts.into_iter().flatten().collect())
}

/// Runs `task`, a prox or the like, on each of some vectors of `length` entries, in parallel.
pub(super) fn for_each_vector<Item: Send, Scratch: Default>(
    vectors: impl Iterator<Item = Item>,
    length: usize,
    run: &Run,
    task: impl Fn(&mut Scratch, &mut Item) -> Result<()> + Sync,
) -> Result<()> {
    let mut vectors: Vec<Item> = vectors.collect();
    let batches = vectors.chunks_mut(task_size(2 * length * NODE_WORK));
    run.for_each_with(batches, Scratch::default, |scratch, batch| {
        batch.iter_mut().try_for_each(|item| task(scratch, item))
    })
}
