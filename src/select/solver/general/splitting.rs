//! One step of ADMM on some [`Strands`], written as a Douglas-Rachford iteration.
//!
//! The state holds √ρ·z + y/√ρ for each strand, with z its value, y its multiplier and ρ its
//! stiffness. A prox splits it into z and y; least squares then finds rows near z − y/ρ that fit X.

use faer::{Accum, Mat};

use super::strands::{Strands, couple};
use super::{Explicit, for_each_vector};
use crate::data::dense::{self, slice_mut};
use crate::data::simd::{add_scaled, scale, vectorized};
use crate::prox::lasso::shrink_entries;
use crate::prox::tv::WarmStart;
use crate::run::{Error, ErrorKind, Result, Run};

/// How far past the plain step to move; it converges below 2.
const RELAXATION: f64 = 1.6;
/// Up to this condition number, changes to the least-squares rows are found in single precision.
const SINGLE_CONDITION: f64 = 3e4;

pub(super) struct Splitting<'a> {
    explicit: &'a Explicit<'a>,
    pub strands: Strands,

    stiffness: &'a [f64],
    warm: Vec<WarmStart>,
    /// XᵀA.
    fitted: Mat<f64>,
    /// The inverse of AᵀA + Σ ρ d dᵀ, where d takes rows to a strand.
    inverse: Mat<f64>,
    /// For each row: the strands that touch it besides its own, with their signs.
    incident: Vec<Vec<(usize, f64)>>,
    /// The right-hand side of the least-squares half.
    pushes: Mat<f64>,
    /// Its solution.
    pub smooth_rows: Mat<f64>,
    updates: Option<Updates>,
    steps: usize,
}

/// The pushes change little from step to step, so few digits of the change are enough.
struct Updates {
    inverse: Mat<f32>,
    pushes: Mat<f32>,
    rows: Mat<f32>,
}

impl<'a> Splitting<'a> {
    pub fn new(
        explicit: &'a Explicit<'a>,
        strands: Strands,
        stiffness: &'a [f64],
        run: &Run,
    ) -> Result<Self> {
        let (count, size) = (explicit.count(), strands.samples.len());
        let atoms = dense::columns(explicit.vectors.as_ref(), &strands.samples);
        let mut system = dense::symmetric_product(atoms.transpose(), atoms.as_ref(), run)?;
        let condition: f64 = (0..size).map(|i| system[(i, i)] / stiffness[i]).sum();
        (0..size).for_each(|i| system[(i, i)] += stiffness[i]);
        let mut incident = vec![Vec::new(); size];
        for (strand, edge) in (size..).zip(strands.graph.edges()) {
            let ends = [edge.from as usize, edge.to as usize];
            couple(&mut system, ends, stiffness[strand]);
            incident[ends[0]].push((strand, 1.0));
            incident[ends[1]].push((strand, -1.0));
        }
        let singular = || Error::new(ErrorKind::Internal, "the ADMM system was singular");
        let inverse = dense::invert_positive(system, run)?.ok_or_else(singular)?;
        let updates = (condition < SINGLE_CONDITION).then(|| Updates {
            inverse: dense::convert(inverse.as_ref()),
            pushes: Mat::zeros(count, size),
            rows: Mat::zeros(count, size),
        });
        Ok(Self {
            explicit,
            warm: vec![WarmStart::default(); stiffness.len()],
            fitted: dense::product(explicit.vectors.transpose(), atoms.as_ref(), run)?,
            pushes: Mat::zeros(count, size),
            smooth_rows: Mat::zeros(count, size),
            steps: 0,
            strands,
            stiffness,
            inverse,
            incident,
            updates,
        })
    }

    pub fn state(&self) -> Vec<f64> {
        let (Strands { values, multipliers, .. }, count) = (&self.strands, self.explicit.count());
        let mut state = vec![0.0; count * self.stiffness.len()];
        for (strand, (out, stiffness)) in state.chunks_mut(count).zip(self.stiffness).enumerate() {
            add_scaled(out, stiffness.sqrt(), values.col_as_slice(strand));
            add_scaled(out, 1.0 / stiffness.sqrt(), multipliers.col_as_slice(strand));
        }
        state
    }

    /// Sets the strands from `state`, and writes how the state should move.
    pub fn step(&mut self, state: &[f64], moves: &mut [f64], run: &Run) -> Result<()> {
        self.shrink(state, run)?;
        self.fit(run)?;
        self.steps += 1;
        let ((count, size), Strands { graph, values, .. }) = (self.fitted.shape(), &self.strands);
        let row = |row: u32| self.smooth_rows.col_as_slice(row as usize);

        for_each_vector(
            moves.chunks_mut(count).enumerate(),
            count,
            run,
            |(), &mut (strand, ref mut out)| {
                match strand.checked_sub(size).map(|edge| graph.edges()[edge]) {
                    None => out.copy_from_slice(row(strand as u32)),
                    Some(edge) => {
                        out.copy_from_slice(row(edge.from));
                        add_scaled(out, -1.0, row(edge.to));
                    }
                }
                add_scaled(out, -1.0, values.col_as_slice(strand));
                scale(out, RELAXATION * self.stiffness[strand].sqrt());
                Ok(())
            },
        )
    }

    /// Splits each strand's state into its value, by its prox, and its multiplier.
    fn shrink(&mut self, state: &[f64], run: &Run) -> Result<()> {
        let Strands { samples, graph, values, multipliers } = &mut self.strands;
        let parts =
            values.col_iter_mut().map(slice_mut).zip(multipliers.col_iter_mut().map(slice_mut));
        let strands =
            parts.zip(&mut self.warm).zip(state.chunks(self.explicit.count())).enumerate();
        for_each_vector(
            strands,
            self.explicit.count(),
            run,
            |space, (strand, (((value, multiplier), warm), state))| {
                let stiffness = self.stiffness[*strand];
                value.copy_from_slice(state);
                scale(value, 1.0 / stiffness.sqrt());
                multiplier.copy_from_slice(value);
                match strand.checked_sub(samples.len()).map(|edge| graph.edges()[edge]) {
                    None => self.explicit.shrink_row(value, 1.0 / stiffness, warm, space, run)?,
                    Some(edge) => shrink_entries(
                        value,
                        self.explicit.penalties.diversity * edge.weight / stiffness,
                    ),
                }
                // Unlike a difference of two scaled terms, this keeps an edge's flow within capacity.
                add_scaled(multiplier, -1.0, value);
                scale(multiplier, stiffness);
                Ok(())
            },
        )
    }

    /// Solves the least-squares half.
    fn fit(&mut self, run: &Run) -> Result<()> {
        let (count, Strands { values, multipliers, .. }) = (self.fitted.nrows(), &self.strands);
        let mut updates = self.updates.as_mut().filter(|_| self.steps > 0);
        let changes: Vec<&mut [f32]> = updates
            .as_mut()
            .map_or(Vec::new(), |updates| updates.pushes.col_iter_mut().map(slice_mut).collect());
        let mut changes = changes.into_iter();
        let rows = self
            .pushes
            .col_iter_mut()
            .map(move |push| (slice_mut(push), changes.next()))
            .enumerate();
        for_each_vector(rows, count, run, |fresh: &mut Vec<f64>, (row, (push, change))| {
            self.fitted.col_as_slice(*row).clone_into(fresh);
            for &(strand, sign) in self.incident[*row].iter().chain([&(*row, 1.0)]) {
                add_scaled(fresh, sign * self.stiffness[strand], values.col_as_slice(strand));
                add_scaled(fresh, -sign, multipliers.col_as_slice(strand));
            }
            if let Some(change) = change {
                let entries = change.iter_mut().zip(fresh.iter().zip(push.iter()));
                vectorized(
                    #[inline(always)]
                    || entries.for_each(|(change, (new, old))| *change = (new - old) as f32),
                );
            }
            push.copy_from_slice(fresh);
            Ok(())
        })?;
        let Some(Updates { inverse, pushes, rows }) = updates else {
            return dense::multiply(
                self.smooth_rows.as_mut(),
                Accum::Replace,
                self.pushes.as_ref(),
                self.inverse.as_ref(),
                1.0,
                run,
            );
        };
        dense::multiply(
            rows.as_mut(),
            Accum::Replace,
            pushes.as_ref(),
            inverse.as_ref(),
            1.0,
            run,
        )?;
        let rows =
            self.smooth_rows.col_iter_mut().map(slice_mut).zip(rows.col_iter().map(dense::slice));
        for_each_vector(rows, count, run, |(), (row, change)| {
            let entries = row.iter_mut().zip(change.iter());
            vectorized(
                #[inline(always)]
                || entries.for_each(|(entry, &change)| *entry += f64::from(change)),
            );
            Ok(())
        })
    }
}
