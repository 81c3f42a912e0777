//! What a precomputed kernel between the training instances must be.

use faer::Mat;

use crate::bags::Bags;
use crate::linalg::cholesky;
use crate::run::{Error, Result, Run};
use crate::space::kernel::require_symmetric_entries;

/// A kernel computed in single precision is right to this share of its largest entry.
const ROUNDING: f64 = 1e-5;
/// Factoring the whole kernel would cost far more than training, so blocks of this size stand in.
const BLOCK: usize = 512;

/// Fails unless the kernel is square and, but for rounding, symmetric and positive semi-definite.
pub(crate) fn require_kernel(bags: &Bags, run: &Run) -> Result<()> {
    let size = bags.instance_count();
    let mut instance_of = vec![0; size];
    (0..size).for_each(|instance| instance_of[bags.row(instance)] = instance);
    let entry = |row: usize, col: usize| bags.get(instance_of[row], col);
    require_symmetric_entries([size, bags.features()], &entry, "X", run)?;
    let slack = ROUNDING * (0..size).map(|i| entry(i, i).abs()).fold(1e-290, f64::max);
    let indefinite =
        || Error::input("X is not positive semi-definite, as a precomputed kernel must be");
    let parts = size.div_ceil(BLOCK);
    run.for_each(0..parts, |part| {
        let members: Vec<usize> = (part..size).step_by(parts).collect();
        let count = members.len();
        let mut block = Mat::from_fn(count, count, |i, j| entry(members[i], members[j]));
        (0..count).for_each(|i| block[(i, i)] += slack * (count as f64).sqrt());
        if cholesky(block.as_mut()) { Ok(()) } else { Err(indefinite()) }
    })
}
