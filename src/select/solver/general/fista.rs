//! The paper's algorithm: FISTA on all of V, with a prox by Dykstra's method.
//!
//! Dykstra alternates between the rows' own penalties and what ties rows together: diversity, or
//! for SMRS the columns' sums. Its correction for the second is the flow that the certificate needs.

use faer::{Accum, Mat, MatMut, MatRef};

use super::{Explicit, for_each_vector};
use crate::graph::Graph;
use crate::linalg::{self, slice, slice_mut};
use crate::prox::fista::{Composite, Step, minimize};
use crate::prox::tv::{TvPlan, WarmStart};
use crate::run::{Result, Run, memory};
use crate::select::solver::problem::renumber;
use crate::select::solver::solution::Solution;

const MAX_SWEEPS: usize = 100;
/// The two proxes must agree to this share of the distance moved since the last step.
const AGREEMENT: f64 = 0.1;

struct Paper<'a> {
    explicit: &'a Explicit<'a>,
    /// The candidates' vectors, with those tied to others first.
    atoms: Mat<f64>,
    /// The diversity graph among the tied rows.
    graph: Graph,
    plan: TvPlan,
    warm: Vec<WarmStart>,
    /// What the ties take from each tied row in a unit step.
    outflows: Mat<f64>,
    /// The tied rows after the last prox.
    last: Mat<f64>,
}

/// Solves from V = 0.
pub(in crate::select::solver) fn solve(
    explicit: &Explicit,
    tol: f64,
    max_iter: usize,
    run: &Run,
) -> Result<Solution> {
    let (problem, count) = (explicit.problem, explicit.count());
    let mut is_tied = vec![problem.features.affine; count];
    for edge in problem.dissimilarity.edges() {
        (is_tied[edge.from as usize], is_tied[edge.to as usize]) = (true, true);
    }
    let mut samples: Vec<usize> = (0..count).filter(|&i| problem.candidates[i]).collect();
    samples.sort_by_key(|&sample| !is_tied[sample]);
    let tied = samples.partition_point(|&sample| is_tied[sample]);
    memory::ensure::<f64>(&[count, 5 * samples.len() + 5 * tied], "solver 'fista'")?;

    let graph = renumber(&problem.dissimilarity, tied, |i| samples[..tied].binary_search(&i).ok())?;
    let mut paper = Paper {
        explicit,
        atoms: linalg::columns(explicit.vectors.as_ref(), &samples),
        plan: TvPlan::new(&graph, None)?,
        graph,
        warm: vec![WarmStart::default(); samples.len()],
        outflows: Mat::zeros(count, tied),
        last: Mat::zeros(count, tied),
    };
    let fitted = paper.fitted_atoms();
    let curvature = linalg::symmetric_product(fitted, fitted.transpose(), run)?.norm_l2();
    let step =
        Step::Known(1.0 / if curvature > 0.0 { curvature } else { explicit.penalties.sparsity });
    let mut point = vec![0.0; count * samples.len()];
    let report = minimize(&mut paper, &mut point, step, tol, max_iter, run)?;
    Ok(explicit.solution(&samples, paper.feasible(&point).as_ref(), report))
}

impl Paper<'_> {
    fn is_affine(&self) -> bool {
        self.explicit.problem.features.affine
    }

    /// The atoms without any affine coordinate.
    fn fitted_atoms(&self) -> MatRef<'_, f64> {
        self.atoms.get(usize::from(self.is_affine()).., ..)
    }

    fn rows<'p>(&self, point: &'p [f64]) -> MatRef<'p, f64> {
        MatRef::from_column_major_slice(point, self.explicit.count(), self.atoms.ncols())
    }

    /// The rows, with the longest making up whatever the columns lack of an affine sum.
    fn feasible(&self, point: &[f64]) -> Mat<f64> {
        let mut rows = self.rows(point).to_owned();
        if self.is_affine() {
            let length = |&row: &usize| self.explicit.norm(rows.col_as_slice(row)).to_bits();
            let longest = (0..rows.ncols()).max_by_key(length).unwrap_or(0);
            (0..rows.nrows()).for_each(|j| rows[(j, longest)] += 1.0 - rows.row(j).sum());
        }
        rows
    }

    fn shrink_rows(&mut self, rows: MatMut<f64>, first: usize, step: f64, run: &Run) -> Result<()> {
        let rows = rows.col_iter_mut().map(slice_mut).zip(&mut self.warm[first..]);
        for_each_vector(rows, self.explicit.count(), run, |space, (row, warm)| {
            self.explicit.shrink_row(row, step, warm, space, run)
        })
    }

    /// The prox of the ties, which acts on each column of V alone.
    fn tie(&self, rows: MatRef<f64>, step: f64, run: &Run) -> Result<Mat<f64>> {
        let mut columns = rows.transpose().to_owned();
        for_each_vector(
            columns.col_iter_mut().map(slice_mut),
            rows.ncols(),
            run,
            |space, column| {
                if !self.is_affine() {
                    return self.plan.apply(
                        column,
                        step * self.explicit.penalties.diversity,
                        space,
                        run,
                    );
                }
                let excess = (column.iter().sum::<f64>() - 1.0) / column.len() as f64;
                column.iter_mut().for_each(|entry| *entry -= excess);
                Ok(())
            },
        )?;
        Ok(columns.transpose().to_owned())
    }
}

impl Composite for Paper<'_> {
    fn smooth(&mut self, point: &[f64], gradient: Option<&mut [f64]>, run: &Run) -> Result<f64> {
        let residual = self.explicit.residual(self.atoms.as_ref(), self.rows(point), run)?;
        if let Some(gradient) = gradient {
            let gradient = MatMut::from_column_major_slice_mut(
                gradient,
                self.explicit.count(),
                self.atoms.ncols(),
            );
            let fitted = residual.get(usize::from(self.is_affine()).., ..);
            linalg::multiply(
                gradient,
                Accum::Replace,
                fitted.transpose(),
                self.fitted_atoms(),
                -1.0,
                run,
            )?;
        }
        Ok(0.5 * self.explicit.dual_point(residual.as_ref()).energy)
    }

    fn prox(&mut self, point: &mut [f64], step: f64, run: &Run) -> Result<()> {
        let rows =
            MatMut::from_column_major_slice_mut(point, self.explicit.count(), self.atoms.ncols());
        let (mut tied, free) = rows.split_at_col_mut(self.graph.nodes());
        self.shrink_rows(free, self.graph.nodes(), step, run)?;
        let start = tied.to_owned();
        for _ in (0..MAX_SWEEPS).take_while(|_| start.ncols() > 0) {
            tied.copy_from(&start - step * &self.outflows);
            self.shrink_rows(tied.as_mut(), 0, step, run)?;
            let pushed = &tied + step * &self.outflows;
            let agreed = self.tie(pushed.as_ref(), step, run)?;
            self.outflows = (pushed - &agreed) / step;
            if (agreed - &tied).norm_l2() <= AGREEMENT * (&self.last - &tied).norm_l2() {
                break;
            }
        }
        self.last.copy_from(tied);
        Ok(())
    }

    fn certificate(&mut self, point: &[f64], run: &Run) -> Result<(f64, f64)> {
        let (explicit, rows) = (self.explicit, self.feasible(point));
        let mut residual = explicit.residual(self.atoms.as_ref(), rows.as_ref(), run)?;
        let objective = explicit.objective(residual.as_ref(), rows.as_ref(), &self.graph);
        let mut outflows = self.outflows.as_ref();
        if self.is_affine() {
            // Every row's outflow is the same: minus the constraint's multiplier.
            residual
                .row_mut(0)
                .iter_mut()
                .zip(slice(outflows.col(0)))
                .for_each(|(r, flow)| *r = -flow);
            outflows = outflows.subcols(0, 0);
        }
        let pulls = explicit.pulls(self.atoms.as_ref(), residual.as_ref(), outflows, run)?;
        Ok((
            objective,
            explicit.dual_point(residual.as_ref()).value(pulls.into_iter().fold(0.0, f64::max)),
        ))
    }
}
