//! One step of ADMM on some [`Strands`], written as a Douglas-Rachford iteration.
//!
//! The state holds √ρ·z + y/√ρ for each strand, with z its value, y its multiplier and ρ its
//! stiffness. A prox splits it into z and y; least squares then finds rows near z − y/ρ that fit X.

use super::least_squares::LeastSquares;
use super::strands::Strands;
use super::{Explicit, for_each_vector};
use crate::data::dense::slice_mut;
use crate::data::simd::{add_scaled, scale};
use crate::prox::lasso::shrink_entries;
use crate::prox::tv::WarmStart;
use crate::run::{Result, Run};

/// How far past the plain step to move; it converges below 2.
const RELAXATION: f64 = 1.6;

pub(super) struct Splitting<'a> {
    explicit: &'a Explicit<'a>,
    pub strands: Strands,
    stiffness: &'a [f64],
    warm: Vec<WarmStart>,
    pub fit: LeastSquares,
}

impl<'a> Splitting<'a> {
    pub fn new(
        explicit: &'a Explicit<'a>,
        strands: Strands,
        stiffness: &'a [f64],
        run: &Run,
    ) -> Result<Self> {
        let fit = LeastSquares::new(explicit, &strands, stiffness, run)?;
        Ok(Self {
            explicit,
            strands,
            stiffness,
            warm: vec![WarmStart::default(); stiffness.len()],
            fit,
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
        self.fit.update(&self.strands, self.stiffness, run)?;
        let ((count, size), Strands { graph, values, .. }) = (self.fit.rows.shape(), &self.strands);
        let row = |row: u32| self.fit.rows.col_as_slice(row as usize);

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
}
