//! What a precomputed kernel between the training instances must be.

use faer::Mat;

use super::Bags;
use crate::data::dense::cholesky;
use crate::run::{Error, Result, Run, blocks};

/// A kernel computed in single precision is right to this share of its largest entry.
const ROUNDING: f64 = 1e-5;
/// Factoring the whole kernel would cost far more than training, so blocks of this size stand in.
const BLOCK: usize = 512;

/// Fails unless the kernel is square and, but for rounding, symmetric and positive semi-definite.
pub(super) fn require_kernel(bags: &Bags, run: &Run) -> Result<()> {
    let (size, cols) = (bags.instance_count(), bags.features());
    if size != cols {
        let text = format!("a precomputed kernel must be square, but this one is {size} x {cols}");
        return Err(Error::input(text));
    }
    let entry = |i: usize, j: usize| bags.get(i, bags.row(j));
    let diagonal: Vec<f64> = (0..size).map(|i| entry(i, i)).collect();
    let slack = ROUNDING * diagonal.iter().fold(1e-290, |largest: f64, own| largest.max(own.abs()));
    let indefinite = || Error::input("the precomputed kernel is not positive semi-definite");
    run.for_each(blocks(size, 64), |rows| {
        for (j, i) in (0..rows.end).flat_map(|j| (rows.start.max(j)..rows.end).map(move |i| (j, i)))
        {
            let value = entry(i, j);
            if (value - entry(j, i)).abs() > slack {
                let text =
                    "the precomputed kernel is not symmetric: entries (#, #) and (#, #) differ";
                return Err(Error::input(text).at(&[i, j, j, i].map(|instance| bags.row(instance))));
            }
            if value * value > (diagonal[i] + slack) * (diagonal[j] + slack) {
                return Err(indefinite());
            }
        }
        Ok(())
    })?;
    let parts = size.div_ceil(BLOCK);
    run.for_each(0..parts, |part| {
        let members: Vec<usize> = (part..size).step_by(parts).collect();
        let count = members.len();
        let mut block = Mat::from_fn(count, count, |i, j| entry(members[i], members[j]));
        (0..count).for_each(|i| block[(i, i)] += slack * (count as f64).sqrt());
        if cholesky(block.as_mut()) { Ok(()) } else { Err(indefinite()) }
    })
}
