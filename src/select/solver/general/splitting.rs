//! ADMM on a working set of rows, written as a Douglas-Rachford iteration.
//!
//! The unknowns are some rows of V and, for each diversity edge among them, the difference of its
//! two rows. Each is a *strand* of n numbers with its own stiffness ρ, and has a simple prox. The
//! state holds s = √ρ · (z + y/ρ) for each strand, with z its value and y its multiplier.

use faer::{Accum, Mat, MatRef};

use super::{Explicit, for_each_vector};
use crate::data::dense::{self, slice, slice_mut};
use crate::data::simd::{add_scaled, scale};
use crate::graph::Graph;
use crate::prox::lasso::shrink_entries;
use crate::prox::tv::WarmStart;
use crate::run::{Error, ErrorKind, Result, Run, memory};

/// A working set, with the values and multipliers of its rows and then of its edges.
pub(super) struct Strands {
    /// In rising order.
    pub samples: Vec<usize>,
    /// The diversity edges, between positions in `samples`.
    pub graph: Graph,
    pub values: Mat<f64>,
    pub multipliers: Mat<f64>,
}

pub(super) struct Splitting<'a> {
    explicit: &'a Explicit<'a>,
    pub strands: Strands,
    pub atoms: Mat<f64>,
    /// √ρ, by strand.
    roots: Vec<f64>,
    /// The inverse of AᵀA + Σ ρ d dᵀ, where d takes rows to a strand.
    inverse: Mat<f64>,
    /// XᵀA.
    fitted: Mat<f64>,
    pushes: Mat<f64>,
    /// The rows that the least-squares half last chose.
    pub smooth_rows: Mat<f64>,
    warm: Vec<WarmStart>,
}

impl<'a> Splitting<'a> {
    pub fn new(explicit: &'a Explicit<'a>, strands: Strands, run: &Run) -> Result<Self> {
        let (count, size) = (explicit.count(), strands.samples.len());
        memory::ensure::<f64>(
            &[16 * count + 4 * size, strands.values.ncols()],
            "a solve with unfused edges",
        )?;
        let atoms = dense::columns(explicit.vectors.as_ref(), &strands.samples);
        let mut system = dense::symmetric_product(atoms.transpose(), atoms.as_ref(), run)?;
        let stiffness = stiffness(explicit, &strands, system.as_ref());
        (0..size).for_each(|i| system[(i, i)] += stiffness[i]);
        for (edge, &stiffness) in strands.graph.edges().iter().zip(&stiffness[size..]) {
            let (from, to) = (edge.from as usize, edge.to as usize);
            system[(from, from)] += stiffness;
            system[(to, to)] += stiffness;
            system[(to, from)] -= stiffness;
        }
        let singular = || Error::new(ErrorKind::Internal, "the ADMM system was singular");
        Ok(Self {
            explicit,
            inverse: dense::invert_positive(system, run)?.ok_or_else(singular)?,
            fitted: dense::product(explicit.vectors.transpose(), atoms.as_ref(), run)?,
            roots: stiffness.iter().map(|stiffness| stiffness.sqrt()).collect(),
            pushes: Mat::zeros(count, size),
            smooth_rows: Mat::zeros(count, size),
            warm: vec![WarmStart::default(); strands.values.ncols()],
            atoms,
            strands,
        })
    }

    pub fn state(&self) -> Vec<f64> {
        let Strands { values, multipliers, .. } = &self.strands;
        let strand = |(at, &root): (usize, &f64)| {
            let pairs = values.col_as_slice(at).iter().zip(multipliers.col_as_slice(at));
            pairs.map(move |(value, multiplier)| root * value + multiplier / root)
        };
        self.roots.iter().enumerate().flat_map(strand).collect()
    }

    /// Sets the strands from `state`, and writes how the state should move.
    pub fn step(&mut self, state: &[f64], moves: &mut [f64], run: &Run) -> Result<()> {
        let (count, size) = self.fitted.shape();
        self.shrink(state, run)?;
        let Strands { graph, values, multipliers, .. } = &self.strands;
        let push = |out: &mut [f64], strand: usize, sign: f64| {
            add_scaled(out, sign * self.roots[strand].powi(2), values.col_as_slice(strand));
            add_scaled(out, -sign, multipliers.col_as_slice(strand));
        };
        let pushes = self.pushes.col_iter_mut().map(slice_mut).enumerate();
        for_each_vector(pushes, count, run, |(), &mut (row, ref mut out)| {
            out.copy_from_slice(self.fitted.col_as_slice(row));
            Ok(push(out, row, 1.0))
        })?;
        for (strand, edge) in (size..).zip(graph.edges()) {
            push(self.pushes.col_as_slice_mut(edge.from as usize), strand, 1.0);
            push(self.pushes.col_as_slice_mut(edge.to as usize), strand, -1.0);
        }
        dense::multiply(
            self.smooth_rows.as_mut(),
            Accum::Replace,
            self.pushes.as_ref(),
            self.inverse.as_ref(),
            1.0,
            run,
        )?;
        let relax = 1.7;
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
                Ok(scale(out, relax * self.roots[strand]))
            },
        )
    }

    /// Splits each strand's state into its value, by its prox, and its multiplier.
    fn shrink(&mut self, state: &[f64], run: &Run) -> Result<()> {
        let Strands { samples, graph, values, multipliers } = &mut self.strands;
        let parts = values
            .col_iter_mut()
            .map(slice_mut)
            .zip(multipliers.col_iter_mut().map(slice_mut))
            .zip(&mut self.warm);
        let strands = parts.zip(state.chunks(self.explicit.count())).enumerate();
        for_each_vector(
            strands,
            self.explicit.count(),
            run,
            |space, (strand, (((value, multiplier), warm), state))| {
                let root = self.roots[*strand];
                value.copy_from_slice(state);
                scale(value, 1.0 / root);
                let step = root.powi(-2);
                match strand.checked_sub(samples.len()) {
                    None => self.explicit.shrink_row(value, step, warm, space, run)?,
                    Some(edge) => shrink_entries(
                        value,
                        step * self.explicit.penalties.diversity * graph.edges()[edge].weight,
                    ),
                }
                multiplier.copy_from_slice(state);
                scale(multiplier, root);
                Ok(add_scaled(multiplier, -root * root, value))
            },
        )
    }
}

impl Strands {
    pub fn rows(&self) -> MatRef<'_, f64> {
        self.values.subcols(0, self.samples.len())
    }

    /// What leaves each row along its diversity edges, whose multipliers are their flows.
    pub fn outflows(&self) -> Mat<f64> {
        let mut outflows = Mat::zeros(self.values.nrows(), self.samples.len());
        for (strand, edge) in (self.samples.len()..).zip(self.graph.edges()) {
            let flow = self.multipliers.col_as_slice(strand);
            add_scaled(outflows.col_as_slice_mut(edge.from as usize), 1.0, flow);
            add_scaled(outflows.col_as_slice_mut(edge.to as usize), -1.0, flow);
        }
        outflows
    }
}

/// A row of norm η has curvature λ1/η from its group penalty, and ADMM does best near that.
fn stiffness(explicit: &Explicit, strands: &Strands, gram: MatRef<f64>) -> Vec<f64> {
    let lambda = explicit.penalties.sparsity;
    let norms: Vec<f64> = strands.rows().col_iter().map(|row| explicit.norm(slice(row))).collect();
    let longest = (0..norms.len()).map(|i| gram[(i, i)]).fold(f64::MIN_POSITIVE, f64::max);
    let typical = match norms.iter().filter(|&&norm| norm > 0.0).count() {
        0 => lambda / longest,
        active => norms.iter().sum::<f64>() / active as f64,
    };
    let (c, floor, tau) = (1.0, 0.5, 1.0);
    let rows: Vec<f64> = norms
        .iter()
        .map(|norm| (c * lambda / (norm + floor * typical)).max(1e-12 * longest))
        .collect();
    let edges = strands
        .graph
        .edges()
        .iter()
        .map(|edge| tau * rows[edge.from as usize].min(rows[edge.to as usize]));
    rows.iter().copied().chain(edges).collect()
}
