//! The primal and dual values on a working set.
//!
//! Scaling all of R down because one dual score is too high loses as much as that score's excess.
//! Projecting each excess out of R along its own atom loses only the square of it.

use faer::{Accum, Mat};

use super::norms::best_norms;
use super::variables::Variables;
use crate::linalg::simd::scale;
use crate::linalg::{self, slice_mut};
use crate::run::{Result, Run};
use crate::select::solver::dense::DenseProblem;
use crate::select::solver::problem::DualPoint;

const MAX_PROJECTIONS: usize = 3;
/// A projection leaves at least this multiple of the gap squared.
const PROJECTION_LOSS: f64 = 0.05;

pub(super) struct Certificate {
    pub objective: f64,
    /// That of the rows in Z.
    pub residual: Mat<f64>,
    pub dual: Dual,
}

pub(super) struct Dual {
    pub residual: Mat<f64>,
    pub point: DualPoint,
    /// By row of the working set.
    pub scores: Vec<f64>,
}

impl Certificate {
    /// Certifies the rows in Z, which leave `residual`, by the dual point `dual_residual`. That is
    /// first projected towards feasibility, if this could bring the gap to `goal`.
    pub fn new(
        dense: &DenseProblem,
        variables: &Variables,
        residual: Mat<f64>,
        dual_residual: Mat<f64>,
        goal: f64,
        run: &Run,
    ) -> Result<Self> {
        let (atoms, outflows) = (variables.atoms.as_ref(), variables.outflows());
        let objective =
            dense.objective(residual.as_ref(), variables.rows(), &variables.graph, run)?;
        let evaluate = |residual: Mat<f64>| {
            let net = dense.net_correlations(atoms, residual.as_ref(), outflows.as_ref(), run)?;
            let (point, scores) =
                (dense.dual_point(residual.as_ref()), dense.scores_of(net.as_ref()));
            Ok((Dual { residual, point, scores }, net))
        };
        let (mut dual, mut net) = evaluate(dual_residual)?;
        for _ in 0..MAX_PROJECTIONS {
            let gap = dual.gap(objective);
            let least = (1.0 - dual.point.bound(&[]) / objective).max(PROJECTION_LOSS * gap * gap);
            if gap <= goal || least > goal {
                break;
            }
            let next = evaluate(dual.projected_residual(dense, variables, net, goal, run)?)?;
            if next.0.gap(objective).is_nan() || next.0.gap(objective) >= gap {
                break;
            }
            (dual, net) = next;
        }
        Ok(Self { objective, residual, dual })
    }

    /// The gap within the working set.
    pub fn gap(&self) -> f64 {
        self.dual.gap(self.objective)
    }
}

impl Dual {
    fn gap(&self, objective: f64) -> f64 {
        1.0 - self.point.bound(&self.scores) / objective
    }

    /// R − Σ cᵢ aᵢ uᵢᵀ, with uᵢ the direction of atom i's net correlation. To first order, c brings
    /// each score to at most 1, and to exactly 1 if the row stays non-zero with cᵢ added to its norm.
    fn projected_residual(
        &self,
        dense: &DenseProblem,
        variables: &Variables,
        net_correlations: Mat<f64>,
        goal: f64,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let (lambda, mut directions) = (dense.penalties.sparsity, net_correlations);
        for (direction, score) in directions.col_iter_mut().zip(&self.scores) {
            scale(slice_mut(direction), 1.0 / (lambda * score).max(f64::MIN_POSITIVE));
        }
        let (atoms, norms) = (variables.atoms.as_ref(), dense.norms(variables.rows()));
        let gradient: Vec<f64> = self.scores.iter().map(|score| lambda * (1.0 - score)).collect();
        let new_norms =
            best_norms(dense, atoms, directions.as_ref(), &gradient, &norms, goal, run)?;
        let (mut atoms, mut residual) = (variables.atoms.clone(), self.residual.clone());
        for (atom, (new, old)) in atoms.col_iter_mut().zip(new_norms.iter().zip(&norms)) {
            scale(slice_mut(atom), new - old);
        }
        let directions = directions.transpose();
        linalg::multiply(residual.as_mut(), Accum::Add, atoms.as_ref(), directions, -1.0, run)?;
        Ok(residual)
    }
}
