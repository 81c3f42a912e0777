//! A change of units that a view applies as it is read, so that it needs no copy.

use crate::linalg::simd::{scale, vectorized};

/// The map xᵢⱼ ↦ (xᵢⱼ − shiftⱼ) · col_factorⱼ · row_factorᵢ. An empty list is left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rescaling {
    /// The number of the caller's columns.
    pub stored_cols: usize,
    pub shifts: Vec<f64>,
    pub col_factors: Vec<f64>,
    pub row_factors: Vec<f64>,
    /// Adds a column that is 1 where the row's factor is 0, and 0 elsewhere.
    pub marks_zero_rows: bool,
}

impl Rescaling {
    pub(super) fn cols(&self) -> usize {
        self.stored_cols + usize::from(self.marks_zero_rows)
    }

    /// Maps consecutive entries of the caller's `row`, from its column `col` on.
    pub(super) fn apply(&self, row: usize, col: usize, entries: &mut [f64]) {
        let (stored, mark) = entries.split_at_mut(entries.len().min(self.stored_cols - col));
        if !self.shifts.is_empty() {
            let maps = self.shifts[col..].iter().zip(&self.col_factors[col..]);
            vectorized(
                #[inline(always)]
                || stored.iter_mut().zip(maps).for_each(|(x, (shift, by))| *x = (*x - shift) * by),
            );
        }
        if let Some(&factor) = self.row_factors.get(row) {
            scale(stored, factor);
            mark.fill(f64::from(factor == 0.0));
        }
    }
}
