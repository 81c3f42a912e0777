//! One estimate of work, from which every parallel loop takes the size of its tasks.
//!
//! The unit is a multiply-add in a matrix product. Sizes depend on the work alone and never on the
//! number of threads, so neither do results.

/// The work of a pass over one entry of an array, which is bound by memory and not by arithmetic.
pub(crate) const ENTRY_WORK: usize = 32;
/// The work of one task: a tenth of a millisecond or so, which repays handing it to a thread.
pub(crate) const TASK_WORK: usize = 1 << 22;

/// How many items of this much work each make one task; at least 1.
pub(crate) fn task_size(work: usize) -> usize {
    (TASK_WORK / work.max(1)).max(1)
}

/// Whether this much work in all is over too soon to be worth sharing among threads.
pub(crate) fn is_short(work: usize) -> bool {
    work < 4 * TASK_WORK
}
