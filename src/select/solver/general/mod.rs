//! Solvers that hold V's rows in full, for when edges do not all fuse.

pub(super) mod admm;
mod anderson;
mod check;
mod explicit;
pub(super) mod fista;
mod least_squares;
mod outside;
mod round;
mod splitting;
mod stiffness;
mod strands;

pub(super) use explicit::Explicit;

use crate::run::{Result, Run};

/// Entries of V that are worth one task.
const TASK_ENTRIES: usize = 1 << 13;

/// Runs `task` on each of some vectors of `length` entries, in parallel if there is enough to do.
fn for_each_vector<Item: Send, Space: Default>(
    vectors: impl Iterator<Item = Item>,
    length: usize,
    run: &Run,
    task: impl Fn(&mut Space, &mut Item) -> Result<()> + Sync,
) -> Result<()> {
    let mut vectors: Vec<Item> = vectors.collect();
    let batches = vectors.chunks_mut(TASK_ENTRIES.div_ceil(length.max(1)));
    run.for_each_with(batches, Space::default, |space, batch| {
        batch.iter_mut().try_for_each(|item| task(space, item))
    })
}
