//! What the χ² and precomputed kernels ask of their input.

use crate::data::Matrix;
use crate::run::{Error, Result, Run, blocks};
use crate::space::Samples;

/// A kernel computed in single precision is symmetric to this share of its largest entry.
const SYMMETRY_SLACK: f64 = 1e-5;

/// Fails at the first negative value, which the χ² kernel cannot take.
pub fn require_non_negative(samples: &Samples, name: &str) -> Result<()> {
    let Some(col) = samples.ranges().position(|(least, _)| least < 0.0) else { return Ok(()) };
    let matrix = samples.matrix();
    let row = (0..matrix.rows()).position(|row| matrix.get(row, col) < 0.0).unwrap_or(0);
    let text = format!(
        "{name} has the negative value {} at row #, column #; the chi2 kernel needs 0 or more",
        matrix.get(row, col)
    );
    Err(Error::input(text).at(&[row, col]))
}

/// Fails unless a precomputed kernel of finite values is square and, but for rounding, symmetric.
pub fn require_symmetric(kernel: Matrix, name: &str, run: &Run) -> Result<()> {
    let entry = |row, col| kernel.get(row, col);
    require_symmetric_entries([kernel.rows(), kernel.cols()], &entry, name, run)
}

/// The same for a kernel that is not in one piece.
pub fn require_symmetric_entries(
    [size, cols]: [usize; 2],
    entry: &(dyn Fn(usize, usize) -> f64 + Sync),
    name: &str,
    run: &Run,
) -> Result<()> {
    if size != cols {
        let text = format!("{name} is {size} x {cols}, but a precomputed kernel must be square");
        return Err(Error::input(text));
    }
    // No entry of a kernel is larger than the largest on its diagonal.
    let slack = SYMMETRY_SLACK * (0..size).map(|i| entry(i, i).abs()).fold(0.0, f64::max);
    run.for_each(blocks(size, 256), |rows| {
        for col in 0..rows.end {
            let differs = |&row: &usize| (entry(row, col) - entry(col, row)).abs() > slack;
            if let Some(row) = (rows.start.max(col)..rows.end).find(differs) {
                let text = format!(
                    "{name} is not symmetric, as a precomputed kernel must be: \
                     entries (#, #) and (#, #) differ"
                );
                return Err(Error::input(text).at(&[row, col, col, row]));
            }
        }
        Ok(())
    })
}
