//! ADMM's smooth half: the rows that best fit X while each strand is tied to z − y/ρ by a spring.
//!
//! They solve (AᵀA + Σ ρ d dᵀ) V = AᵀX + Σ d (ρz − y), where d takes rows to a strand, and ρz − y
//! is the strand's push. Only changes are solved for, so rounding errors fall with the steps.

use faer::{Accum, Mat};

use super::Explicit;
use super::strands::{Strands, couple};
use crate::graph::Graph;
use crate::linalg::simd::add_scaled;
use crate::linalg::{self, Real, slice_mut};
use crate::run::{Error, ErrorKind, Result, Run};

pub(super) struct LeastSquares<T> {
    inverse: Mat<T>,
    /// The change in each strand's push.
    pub pushes: Mat<T>,
    /// The change in each row that follows.
    pub rows: Mat<T>,
}

impl<T: Real> LeastSquares<T> {
    /// Starts with the change from the strands' own rows, which leave `residual`, to the solution.
    pub fn new(
        explicit: &Explicit,
        strands: &Strands,
        stiffness: &[f64],
        residual: &Mat<f64>,
        run: &Run,
    ) -> Result<Self> {
        let (Strands { samples, graph, values, .. }, size) = (strands, strands.samples.len());
        let atoms = linalg::columns(explicit.vectors.as_ref(), samples);
        let mut system = linalg::symmetric_product(atoms.transpose(), atoms.as_ref(), run)?;
        (0..size).for_each(|i| system[(i, i)] += stiffness[i]);
        let mut pushes = -&strands.multipliers;
        for (strand, edge) in (size..).zip(graph.edges()) {
            let ([from, to], spring) = ([edge.from as usize, edge.to as usize], stiffness[strand]);
            couple(&mut system, [from, to], spring);
            for (other, factor) in [(strand, spring), (from, -spring), (to, spring)] {
                add_scaled(pushes.col_as_slice_mut(strand), factor, values.col_as_slice(other));
            }
        }
        // The terms cancel, so they are summed before any is rounded.
        gather(&mut pushes, graph);
        let on_rows = pushes.subcols_mut(0, size);
        linalg::multiply(on_rows, Accum::Add, residual.transpose(), atoms.as_ref(), 1.0, run)?;
        let singular = || Error::new(ErrorKind::Internal, "the ADMM system was singular");
        let inverse = linalg::invert_positive(system, run)?.ok_or_else(singular)?;
        let [inverse, pushes] = [inverse, pushes].map(|matrix| linalg::convert(matrix.as_ref()));
        let rows = linalg::product(pushes.subcols(0, size), inverse.as_ref(), run)?;
        Ok(Self { inverse, pushes, rows })
    }

    /// Sets `rows` from `pushes`.
    pub fn solve(&mut self, graph: &Graph, run: &Run) -> Result<()> {
        gather(&mut self.pushes, graph);
        let pushes = self.pushes.subcols(0, graph.nodes());
        linalg::multiply(
            self.rows.as_mut(),
            Accum::Replace,
            pushes,
            self.inverse.as_ref(),
            1.0,
            run,
        )
    }
}

/// Passes each edge's push on to its two rows.
fn gather<T: Real>(pushes: &mut Mat<T>, graph: &Graph) {
    for (strand, edge) in (graph.nodes()..).zip(graph.edges()) {
        for (row, sign) in [(edge.from, 1.0), (edge.to, -1.0)] {
            let (row, push) = pushes.two_cols_mut(row as usize, strand);
            add_scaled(slice_mut(row), T::narrow(sign), slice_mut(push));
        }
    }
}
