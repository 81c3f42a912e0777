//! ADMM's smooth half: the rows that best fit X while each strand is tied to z − y/ρ by a spring.
//!
//! They solve (AᵀA + Σ ρ d dᵀ) V = AᵀX + Σ d (ρz − y), where d takes rows to a strand. Only the
//! change in the right side is solved for, so rounding errors fall with the steps, and single
//! precision is usually enough.

use faer::{Accum, Mat};

use super::strands::{Strands, couple};
use super::{Explicit, for_each_vector};
use crate::data::dense::{self, Real, slice, slice_mut};
use crate::data::simd::{add_scaled, vectorized};
use crate::run::{Error, ErrorKind, Result, Run};

/// The greatest condition number at which single precision is used.
const SINGLE_CONDITION: f64 = 3e4;

pub(super) struct LeastSquares {
    pub rows: Mat<f64>,
    /// XᵀA.
    fitted: Mat<f64>,
    /// The right side that `rows` solve.
    pushes: Mat<f64>,
    /// For each row, the strands that touch it, with their signs.
    incident: Vec<Vec<(usize, f64)>>,
    changes: Precision,
}

enum Precision {
    Single(Changes<f32>),
    Double(Changes<f64>),
}

struct Changes<T> {
    inverse: Mat<T>,
    pushes: Mat<T>,
    rows: Mat<T>,
}

impl LeastSquares {
    /// Starts at the strands' own rows.
    pub fn new(
        explicit: &Explicit,
        strands: &Strands,
        stiffness: &[f64],
        run: &Run,
    ) -> Result<Self> {
        let (rows, size) = (strands.rows().to_owned(), strands.samples.len());
        let atoms = dense::columns(explicit.vectors.as_ref(), &strands.samples);
        let mut system = dense::symmetric_product(atoms.transpose(), atoms.as_ref(), run)?;
        let condition: f64 = (0..size).map(|i| system[(i, i)] / stiffness[i]).sum();
        (0..size).for_each(|i| system[(i, i)] += stiffness[i]);
        let mut incident: Vec<_> = (0..size).map(|row| vec![(row, 1.0)]).collect();
        for (strand, edge) in (size..).zip(strands.graph.edges()) {
            let ends = [edge.from as usize, edge.to as usize];
            couple(&mut system, ends, stiffness[strand]);
            incident[ends[0]].push((strand, 1.0));
            incident[ends[1]].push((strand, -1.0));
        }
        let pushes = dense::product(rows.as_ref(), system.as_ref(), run)?;
        let singular = || Error::new(ErrorKind::Internal, "the ADMM system was singular");
        let inverse = dense::invert_positive(system, run)?.ok_or_else(singular)?;
        let changes = match condition < SINGLE_CONDITION {
            true => Precision::Single(Changes::new(&inverse, explicit.count())),
            false => Precision::Double(Changes::new(&inverse, explicit.count())),
        };
        let fitted = dense::product(explicit.vectors.transpose(), atoms.as_ref(), run)?;
        Ok(Self { rows, fitted, pushes, incident, changes })
    }

    /// Moves the rows to the solution for these strands.
    pub fn update(&mut self, strands: &Strands, stiffness: &[f64], run: &Run) -> Result<()> {
        let push = |row: usize, out: &mut Vec<f64>| {
            self.fitted.col_as_slice(row).clone_into(out);
            for &(strand, sign) in &self.incident[row] {
                add_scaled(out, sign * stiffness[strand], strands.values.col_as_slice(strand));
                add_scaled(out, -sign, strands.multipliers.col_as_slice(strand));
            }
        };
        match &mut self.changes {
            Precision::Single(changes) => {
                changes.apply(&mut self.pushes, &mut self.rows, push, run)
            }
            Precision::Double(changes) => {
                changes.apply(&mut self.pushes, &mut self.rows, push, run)
            }
        }
    }
}

impl<T: Real> Changes<T> {
    fn new(inverse: &Mat<f64>, count: usize) -> Self {
        let zeros = || Mat::zeros(count, inverse.ncols());
        Self { inverse: dense::convert(inverse.as_ref()), pushes: zeros(), rows: zeros() }
    }

    /// Replaces each row's push by what `push` writes, and moves `rows` to match.
    fn apply(
        &mut self,
        pushes: &mut Mat<f64>,
        rows: &mut Mat<f64>,
        push: impl Fn(usize, &mut Vec<f64>) + Sync,
        run: &Run,
    ) -> Result<()> {
        let count = rows.nrows();
        let pairs =
            pushes.col_iter_mut().map(slice_mut).zip(self.pushes.col_iter_mut().map(slice_mut));
        for_each_vector(
            pairs.enumerate(),
            count,
            run,
            |new: &mut Vec<f64>, (row, (old, change))| {
                push(*row, new);
                let entries = change.iter_mut().zip(old.iter_mut().zip(new.iter()));
                vectorized(
                    #[inline(always)]
                    || {
                        entries.for_each(|(change, (old, &new))| {
                            (*change, *old) = (T::narrow(new - *old), new)
                        })
                    },
                );
                Ok(())
            },
        )?;
        let (pushes, inverse) = (self.pushes.as_ref(), self.inverse.as_ref());
        dense::multiply(self.rows.as_mut(), Accum::Replace, pushes, inverse, 1.0, run)?;
        let pairs = rows.col_iter_mut().map(slice_mut).zip(self.rows.col_iter().map(slice));
        for_each_vector(pairs, count, run, |(), (row, change)| {
            let entries = row.iter_mut().zip(change.iter());
            vectorized(
                #[inline(always)]
                || entries.for_each(|(entry, &change)| *entry += change.into()),
            );
            Ok(())
        })
    }
}
