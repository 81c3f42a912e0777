//! The paper's algorithm: FISTA on all of V, with a prox by Dykstra's method.
//!
//! Dykstra alternates between the prox of each row and that of the term which couples rows:
//! diversity, or SMRS's column sums. Its correction for the second gives the certificate's flows.

use faer::{Accum, Mat, MatMut, MatRef};

use super::dense::DenseProblem;
use super::problem::renumber;
use super::solution::Solution;
use super::tasks::for_each_vector;
use crate::graph::Graph;
use crate::linalg::{self, slice_mut};
use crate::prox::fista::{Composite, Step, minimize};
use crate::prox::tv::{TvPlan, WarmStart};
use crate::run::{Result, Run, memory};

const MAX_SWEEPS: usize = 100;
/// The two proxes must agree to this share of the distance moved since the last step.
const AGREEMENT: f64 = 0.1;

enum Coupling {
    Diversity(Box<TvPlan>),
    /// Every column of V sums to 1.
    UnitSums,
}

struct Dykstra<'a> {
    dense: &'a DenseProblem<'a>,
    /// The candidates' vectors, with those of the coupled rows first.
    atoms: Mat<f64>,
    /// The diversity graph among the coupled rows.
    graph: Graph,
    coupling: Coupling,
    warm: Vec<WarmStart>,
    /// Dykstra's correction for the coupling, over the step size.
    outflows: Mat<f64>,
    /// The coupled rows after the last prox.
    last: Mat<f64>,
}

/// Solves from V = 0.
pub(super) fn solve(
    dense: &DenseProblem,
    tol: f64,
    max_iter: usize,
    run: &Run,
) -> Result<Solution> {
    let (problem, count) = (dense.problem, dense.count());
    let has_unit_sums = problem.features.constraints > 0;
    let mut is_coupled = vec![has_unit_sums; count];
    for edge in problem.dissimilarity.edges() {
        (is_coupled[edge.from as usize], is_coupled[edge.to as usize]) = (true, true);
    }
    let mut samples: Vec<usize> = (0..count).filter(|&i| problem.candidates[i]).collect();
    samples.sort_by_key(|&sample| !is_coupled[sample]);
    let coupled = &samples[..samples.partition_point(|&sample| is_coupled[sample])];
    memory::ensure::<f64>(&[count, 5 * (samples.len() + coupled.len())], "solver 'fista'")?;

    let graph =
        renumber(&problem.dissimilarity, coupled.len(), |i| coupled.binary_search(&i).ok())?;
    let mut dykstra = Dykstra {
        dense,
        atoms: dense.atoms(&samples),
        coupling: match has_unit_sums {
            true => Coupling::UnitSums,
            false => Coupling::Diversity(Box::new(TvPlan::new(&graph, None)?)),
        },
        graph,
        warm: vec![WarmStart::default(); samples.len()],
        outflows: Mat::zeros(count, coupled.len()),
        last: Mat::zeros(count, coupled.len()),
    };
    let fitted = problem.features.fitted(dykstra.atoms.as_ref());
    let lipschitz = linalg::symmetric_product(fitted, fitted.transpose(), run)?.norm_l2();
    let step = 1.0 / if lipschitz > 0.0 { lipschitz } else { dense.penalties.sparsity };
    let mut point = vec![0.0; count * samples.len()];
    let report = minimize(&mut dykstra, &mut point, Step::Known(step), tol, max_iter, run)?;
    Ok(dense.solution(&samples, dykstra.feasible(&point).as_ref(), report))
}

impl Dykstra<'_> {
    fn rows<'p>(&self, point: &'p [f64]) -> MatRef<'p, f64> {
        MatRef::from_column_major_slice(point, self.dense.count(), self.atoms.ncols())
    }

    fn rows_mut<'p>(&self, point: &'p mut [f64]) -> MatMut<'p, f64> {
        MatMut::from_column_major_slice_mut(point, self.dense.count(), self.atoms.ncols())
    }

    /// The rows, with the longest making up whatever the columns lack of a unit sum.
    fn feasible(&self, point: &[f64]) -> Mat<f64> {
        let mut rows = self.rows(point).to_owned();
        if let Coupling::UnitSums = self.coupling {
            let norms = self.dense.norms(rows.as_ref());
            let longest = (0..norms.len()).max_by_key(|&row| norms[row].to_bits()).unwrap_or(0);
            (0..rows.nrows()).for_each(|j| rows[(j, longest)] += 1.0 - rows.row(j).sum());
        }
        rows
    }

    fn rows_prox(&mut self, rows: MatMut<f64>, first: usize, step: f64, run: &Run) -> Result<()> {
        let rows = rows.col_iter_mut().map(slice_mut).zip(&mut self.warm[first..]);
        for_each_vector(rows, self.dense.count(), run, |workspace, (row, warm)| {
            self.dense.row_prox(row, step, warm, workspace, run)
        })
    }

    /// Acts on each column of V alone.
    fn coupling_prox(&self, rows: MatRef<f64>, step: f64, run: &Run) -> Result<Mat<f64>> {
        let (mut columns, weight) =
            (rows.transpose().to_owned(), step * self.dense.penalties.diversity);
        let each = columns.col_iter_mut().map(slice_mut);
        for_each_vector(each, rows.ncols(), run, |workspace, column| match &self.coupling {
            Coupling::Diversity(plan) => plan.apply(column, weight, workspace, run),
            Coupling::UnitSums => {
                let excess = (column.iter().sum::<f64>() - 1.0) / column.len() as f64;
                column.iter_mut().for_each(|entry| *entry -= excess);
                Ok(())
            }
        })?;
        Ok(columns.transpose().to_owned())
    }
}

impl Composite for Dykstra<'_> {
    fn smooth(&mut self, point: &[f64], gradient: Option<&mut [f64]>, run: &Run) -> Result<f64> {
        let residual = self.dense.residual(self.atoms.as_ref(), self.rows(point), run)?;
        if let Some(gradient) = gradient.map(|gradient| self.rows_mut(gradient)) {
            let [residual, atoms] = [&residual, &self.atoms]
                .map(|all| self.dense.problem.features.fitted(all.as_ref()));
            linalg::multiply(gradient, Accum::Replace, residual.transpose(), atoms, -1.0, run)?;
        }
        Ok(0.5 * self.dense.dual_point(residual.as_ref()).squared_norm)
    }

    fn prox(&mut self, point: &mut [f64], step: f64, run: &Run) -> Result<()> {
        let (mut coupled, free) = self.rows_mut(point).split_at_col_mut(self.graph.nodes());
        self.rows_prox(free, self.graph.nodes(), step, run)?;
        let start = coupled.to_owned();
        for _ in (0..MAX_SWEEPS).take_while(|_| start.ncols() > 0) {
            coupled.copy_from(&start - step * &self.outflows);
            self.rows_prox(coupled.as_mut(), 0, step, run)?;
            let corrected = &coupled + step * &self.outflows;
            let other = self.coupling_prox(corrected.as_ref(), step, run)?;
            self.outflows = (corrected - &other) / step;
            if (other - &coupled).norm_l2() <= AGREEMENT * (&self.last - &coupled).norm_l2() {
                break;
            }
        }
        self.last.copy_from(coupled);
        Ok(())
    }

    fn certificate(&mut self, point: &[f64], run: &Run) -> Result<(f64, f64)> {
        let (dense, rows) = (self.dense, self.feasible(point));
        let mut residual = dense.residual(self.atoms.as_ref(), rows.as_ref(), run)?;
        let objective = dense.objective(residual.as_ref(), rows.as_ref(), &self.graph, run)?;
        let mut outflows = self.outflows.as_ref();
        if let Coupling::UnitSums = self.coupling {
            // Every row's outflow is the same: minus the constraint's multiplier.
            residual.row_mut(0).copy_from(-outflows.col(0).transpose());
            outflows = outflows.subcols(0, 0);
        }
        let scores = dense.scores(self.atoms.as_ref(), residual.as_ref(), outflows, run)?;
        Ok((objective, dense.dual_point(residual.as_ref()).bound(&scores)))
    }
}
