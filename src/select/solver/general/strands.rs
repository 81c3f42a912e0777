//! ADMM's unknowns: some rows of V and, for each diversity edge among them, the difference of its
//! two rows. Each is a *strand* of n numbers, with a multiplier of the same length.

use faer::{Accum, Mat, MatRef};

use super::Explicit;
use crate::graph::{Edge, Graph};
use crate::linalg;
use crate::linalg::simd::add_scaled;
use crate::run::{Result, Run, memory};
use crate::select::solver::problem::renumber;

/// Makes a graph's Laplacian invertible without changing its flows.
const LEAK: f64 = 1e-8;

/// The rows come first, and then the edges.
#[derive(Clone)]
pub(super) struct Strands {
    /// The sample of each row, rising. A diversity component is here whole or not at all.
    pub samples: Vec<usize>,
    /// The diversity edges, between rows.
    pub graph: Graph,
    pub values: Mat<f64>,
    /// An edge's multiplier is its flow.
    pub multipliers: Mat<f64>,
}

impl Strands {
    /// Zero rows with zero multipliers.
    fn blank(explicit: &Explicit, samples: Vec<usize>) -> Result<Self> {
        let graph = renumber(&explicit.problem.dissimilarity, samples.len(), |i| {
            samples.binary_search(&i).ok()
        })?;
        let (count, size) = (explicit.count(), samples.len() + graph.edges().len());
        // The iteration and its checks hold about this many arrays of strands.
        memory::ensure::<f64>(
            &[16 * count + 4 * samples.len(), size],
            "a solve with unfused edges",
        )?;
        Ok(Self {
            samples,
            graph,
            values: Mat::zeros(count, size),
            multipliers: Mat::zeros(count, size),
        })
    }

    /// Zero rows, whose multipliers are their pulls on `residual` after flows that even them out.
    pub fn at_zero(
        explicit: &Explicit,
        samples: Vec<usize>,
        residual: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        let mut strands = Self::blank(explicit, samples)?;
        let atoms = linalg::columns(explicit.vectors.as_ref(), &strands.samples);
        let of_rows = strands.multipliers.subcols_mut(0, atoms.ncols());
        linalg::multiply(of_rows, Accum::Replace, residual.transpose(), atoms.as_ref(), 1.0, run)?;
        strands.level(explicit.penalties.diversity, run)?;
        let outflows = strands.outflows();
        let mut linked_rows = strands.multipliers.subcols_mut(0, outflows.ncols());
        linked_rows -= outflows;
        Ok(strands)
    }

    /// The strands of another working set. Those that are new start [`Strands::at_zero`].
    pub fn renewed(
        self,
        explicit: &Explicit,
        samples: Vec<usize>,
        residual: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        if samples == self.samples {
            return Ok(self);
        }
        let new = samples.iter().copied().filter(|i| self.samples.binary_search(i).is_err());
        let new = Self::at_zero(explicit, new.collect(), residual, run)?;
        let mut all = Self::blank(explicit, samples)?;
        all.take_over(&self);
        all.take_over(&new);
        Ok(all)
    }

    /// Sets the least flows that would make each component's rows pull alike, cut to capacity.
    fn level(&mut self, capacity: f64, run: &Run) -> Result<()> {
        let ends = |edge: &Edge| [edge.from as usize, edge.to as usize];
        let mut linked: Vec<usize> = self.graph.edges().iter().flat_map(ends).collect();
        linked.sort_unstable();
        linked.dedup();
        let places =
            |edge: &Edge| ends(edge).map(|row| linked.partition_point(|&other| other < row));
        let mut laplacian = LEAK * Mat::<f64>::identity(linked.len(), linked.len());
        self.graph.edges().iter().for_each(|edge| couple(&mut laplacian, places(edge), 1.0));
        let Some(inverse) = linalg::invert_positive(laplacian, run)? else { return Ok(()) };
        let pulls = linalg::columns(self.multipliers.as_ref(), &linked);
        let potentials = linalg::product(pulls.as_ref(), inverse.as_ref(), run)?;
        for (strand, edge) in (self.samples.len()..).zip(self.graph.edges()) {
            let ([from, to], most) =
                (places(edge).map(|place| potentials.col_as_slice(place)), capacity * edge.weight);
            for (j, flow) in self.multipliers.col_as_slice_mut(strand).iter_mut().enumerate() {
                *flow = (from[j] - to[j]).clamp(-most, most);
            }
        }
        Ok(())
    }

    /// For each strand, its position in another working set, if it is there.
    fn positions_in(&self, other: &Self) -> Vec<Option<usize>> {
        let row = |row: u32| other.samples.binary_search(&self.samples[row as usize]).ok();
        let edge = |edge: &Edge| {
            let ends = (row(edge.from)? as u32, row(edge.to)? as u32);
            let found =
                other.graph.edges().binary_search_by_key(&ends, |edge| (edge.from, edge.to));
            Some(other.samples.len() + found.ok()?)
        };
        (0..self.samples.len() as u32).map(row).chain(self.graph.edges().iter().map(edge)).collect()
    }

    /// Copies the strands that another working set shares with this one.
    fn take_over(&mut self, old: &Self) {
        for (strand, source) in self.positions_in(old).into_iter().enumerate() {
            if let Some(source) = source {
                self.values.col_mut(strand).copy_from(old.values.col(source));
                self.multipliers.col_mut(strand).copy_from(old.multipliers.col(source));
            }
        }
    }

    pub fn rows(&self) -> MatRef<'_, f64> {
        self.values.subcols(0, self.samples.len())
    }

    /// What leaves each row along its edges.
    pub fn outflows(&self) -> Mat<f64> {
        let last_linked = self.graph.edges().iter().map(|edge| edge.to as usize + 1).max();
        let mut outflows = Mat::zeros(self.values.nrows(), last_linked.unwrap_or(0));
        for (strand, edge) in (self.samples.len()..).zip(self.graph.edges()) {
            let flow = self.multipliers.col_as_slice(strand);
            add_scaled(outflows.col_as_slice_mut(edge.from as usize), 1.0, flow);
            add_scaled(outflows.col_as_slice_mut(edge.to as usize), -1.0, flow);
        }
        outflows
    }
}

/// Adds a spring between two rows to a symmetric matrix.
pub(super) fn couple(matrix: &mut Mat<f64>, [low, high]: [usize; 2], stiffness: f64) {
    matrix[(low, low)] += stiffness;
    matrix[(high, high)] += stiffness;
    matrix[(high, low)] -= stiffness;
    matrix[(low, high)] -= stiffness;
}
