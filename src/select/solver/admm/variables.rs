//! ADMM's split variables Z and their multipliers Y: first the rows of the working set and then,
//! for each diversity edge among them, the difference of its two rows. Each is a column here.

use faer::{Accum, Mat, MatRef};

use crate::graph::{Edge, Graph};
use crate::linalg::{self, simd::add_scaled};
use crate::run::{Result, Run, memory};
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::problem::renumber;
use crate::select::solver::solution::Solution;

/// Makes a graph's Laplacian invertible without changing its flows.
const LAPLACIAN_SHIFT: f64 = 1e-8;
pub(super) const PURPOSE: &str = "a solve with unfused edges";

#[derive(Clone)]
pub(super) struct Variables {
    /// The sample of each row, rising. A diversity component is here whole or not at all.
    pub samples: Vec<usize>,
    pub atoms: Mat<f64>,
    /// The diversity edges, between rows.
    pub graph: Graph,
    pub values: Mat<f64>,
    /// An edge's multiplier is its flow.
    pub multipliers: Mat<f64>,
}

impl Variables {
    fn zeros(dense: &DenseProblem, samples: Vec<usize>, run: &Run) -> Result<Self> {
        let row = |sample| samples.binary_search(&sample).ok();
        let graph = renumber(&dense.problem.dissimilarity, samples.len(), row)?;
        let (count, size) = (dense.count(), samples.len() + graph.edges().len());
        // The iteration and its certificates hold about this many such arrays.
        memory::ensure::<f64>(&[12 * count + 4 * samples.len(), size], PURPOSE)?;
        let zeros = || run.check().and_then(|()| linalg::zeros(count, size, PURPOSE));
        let (values, multipliers) = (zeros()?, zeros()?);
        Ok(Self { atoms: dense.atoms(&samples), samples, graph, values, multipliers })
    }

    /// The rows of a solution, and their residual.
    pub fn from_solution(
        dense: &DenseProblem,
        start: &mut Solution,
        run: &Run,
    ) -> Result<(Self, Mat<f64>)> {
        let mut order: Vec<usize> = (0..start.support.len()).collect();
        order.sort_by_key(|&row| start.support[row]);
        start.reorder(&order);
        let mut all = Self::zeros(dense, start.support.clone(), run)?;
        let rows = all.values.subcols_mut(0, order.len());
        start.write(&dense.problem.features, dense.problem.weights, rows, run)?;
        let residual = dense.residual(all.atoms.as_ref(), all.rows(), run)?;
        all.estimate_multipliers(dense, residual.as_ref(), run)?;
        Ok((all, residual))
    }

    /// Zero rows, with multipliers to suit `residual`.
    pub fn at_zero(
        dense: &DenseProblem,
        samples: Vec<usize>,
        residual: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        let mut all = Self::zeros(dense, samples, run)?;
        all.estimate_multipliers(dense, residual, run)?;
        Ok(all)
    }

    /// The variables of another working set. Those that are new start [`Variables::at_zero`].
    pub fn with_samples(
        self,
        dense: &DenseProblem,
        samples: Vec<usize>,
        residual: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        if samples == self.samples {
            return Ok(self);
        }
        let new = samples.iter().copied().filter(|i| self.samples.binary_search(i).is_err());
        let new = Self::at_zero(dense, new.collect(), residual, run)?;
        let mut all = Self::zeros(dense, samples, run)?;
        all.copy_shared(&self, run)?;
        all.copy_shared(&new, run)?;
        Ok(all)
    }

    /// An edge takes the electrical flow that would equalise the correlations in its component,
    /// clipped to its capacity. A row takes what those flows leave of its correlation.
    fn estimate_multipliers(
        &mut self,
        dense: &DenseProblem,
        residual: MatRef<f64>,
        run: &Run,
    ) -> Result<()> {
        let (atoms, size) = (self.atoms.as_ref(), self.samples.len());
        let correlations = self.multipliers.subcols_mut(0, size);
        linalg::multiply(correlations, Accum::Replace, residual.transpose(), atoms, 1.0, run)?;
        let mut linked: Vec<usize> = self.graph.edges().iter().flat_map(ends).collect();
        linked.sort_unstable();
        linked.dedup();
        let nodes =
            |edge: &Edge| ends(edge).map(|row| linked.partition_point(|&other| other < row));
        let mut laplacian = LAPLACIAN_SHIFT * Mat::<f64>::identity(linked.len(), linked.len());
        self.graph.edges().iter().for_each(|edge| add_edge(&mut laplacian, nodes(edge), 1.0));
        let Some(inverse) = linalg::invert_positive(laplacian, run)? else { return Ok(()) };
        let sources = linalg::columns(self.multipliers.as_ref(), &linked);
        let potentials = linalg::product(sources.as_ref(), inverse.as_ref(), run)?;
        for (variable, edge) in (size..).zip(self.graph.edges()) {
            run.check()?;
            let [from, to] = nodes(edge).map(|node| potentials.col_as_slice(node));
            let capacity = dense.penalties.diversity * edge.weight;
            for (j, flow) in self.multipliers.col_as_slice_mut(variable).iter_mut().enumerate() {
                *flow = (from[j] - to[j]).clamp(-capacity, capacity);
            }
        }
        let outflows = self.outflows();
        let mut linked_rows = self.multipliers.subcols_mut(0, outflows.ncols());
        linked_rows -= outflows;
        Ok(())
    }

    /// Copies the variables that another working set shares with this one.
    fn copy_shared(&mut self, other: &Self, run: &Run) -> Result<()> {
        let row = |row: u32| other.samples.binary_search(&self.samples[row as usize]).ok();
        let edge = |edge: &Edge| {
            let key = [row(edge.from)?, row(edge.to)?];
            Some(other.samples.len() + other.graph.edges().binary_search_by_key(&key, ends).ok()?)
        };
        let sources =
            (0..self.samples.len() as u32).map(row).chain(self.graph.edges().iter().map(edge));
        for (variable, source) in sources.enumerate() {
            if let Some(source) = source {
                run.check()?;
                self.values.col_mut(variable).copy_from(other.values.col(source));
                self.multipliers.col_mut(variable).copy_from(other.multipliers.col(source));
            }
        }
        Ok(())
    }

    pub fn rows(&self) -> MatRef<'_, f64> {
        self.values.subcols(0, self.samples.len())
    }

    /// What leaves each row along its edges, up to the last row that has one.
    pub fn outflows(&self) -> Mat<f64> {
        let last_linked = self.graph.edges().iter().map(|edge| edge.to as usize + 1).max();
        let mut outflows = Mat::zeros(self.values.nrows(), last_linked.unwrap_or(0));
        for (variable, edge) in (self.samples.len()..).zip(self.graph.edges()) {
            for (row, sign) in incidence(edge) {
                add_scaled(
                    outflows.col_as_slice_mut(row),
                    sign,
                    self.multipliers.col_as_slice(variable),
                );
            }
        }
        outflows
    }
}

pub(super) fn ends(edge: &Edge) -> [usize; 2] {
    [edge.from as usize, edge.to as usize]
}

/// An edge's entries in D: its two rows, each with its sign.
pub(super) fn incidence(edge: &Edge) -> [(usize, f64); 2] {
    [(edge.from as usize, 1.0), (edge.to as usize, -1.0)]
}

/// Adds one edge's Laplacian to a symmetric matrix.
pub(super) fn add_edge(matrix: &mut Mat<f64>, [from, to]: [usize; 2], weight: f64) {
    matrix[(from, from)] += weight;
    matrix[(to, to)] += weight;
    matrix[(from, to)] -= weight;
    matrix[(to, from)] -= weight;
}
