//! The certificate on a working set.
//!
//! Shrinking all of R because one row pulls too hard costs as much as that row's excess. Taking
//! each row's excess out of R along its own atom costs only the square of it.

use faer::{Accum, Mat, MatRef};

use super::Explicit;
use super::strands::Strands;
use crate::linalg::qp;
use crate::linalg::simd::scale;
use crate::linalg::{self, convert, slice, slice_mut, symmetric_product};
use crate::run::{Result, Run};
use crate::select::solver::problem::DualPoint;

const MAX_MENDS: usize = 3;
/// Mending leaves at least this multiple of the gap squared.
const MENDED: f64 = 0.05;

pub(super) struct Check {
    pub objective: f64,
    /// What the strands' rows leave of X.
    pub own_residual: Mat<f64>,
    pub dual: Dual,
}

pub(super) struct Dual {
    pub residual: Mat<f64>,
    point: DualPoint,
    /// By row of the working set.
    pub pulls: Vec<f64>,
}

impl Check {
    /// Checks the strands' rows, which leave `own_residual`, against the dual point that the residual
    /// `guide` gives, mended if that could bring the gap to `goal`.
    pub fn new(
        explicit: &Explicit,
        strands: &Strands,
        own_residual: Mat<f64>,
        guide: Mat<f64>,
        goal: f64,
        run: &Run,
    ) -> Result<Self> {
        let atoms = linalg::columns(explicit.vectors.as_ref(), &strands.samples);
        let (atoms, outflows) = (atoms.as_ref(), strands.outflows());
        let objective = explicit.objective(own_residual.as_ref(), strands.rows(), &strands.graph);
        let at = |residual: Mat<f64>| {
            let forces = explicit.forces(atoms, residual.as_ref(), outflows.as_ref(), run)?;
            let (point, pulls) =
                (explicit.dual_point(residual.as_ref()), explicit.pulls_of(forces.as_ref()));
            Ok((Dual { residual, point, pulls }, forces))
        };
        let (mut dual, mut forces) = at(guide)?;
        for _ in 0..MAX_MENDS {
            let gap = dual.gap(objective);
            let least = (1.0 - dual.point.value(1.0) / objective).max(MENDED * gap * gap);
            if gap <= goal || least > goal {
                break;
            }
            let (mended, its_forces) =
                at(dual.mended_residual(explicit, strands, atoms, forces, goal, run)?)?;
            if mended.gap(objective).is_nan() || mended.gap(objective) >= gap {
                break;
            }
            (dual, forces) = (mended, its_forces);
        }
        Ok(Self { objective, own_residual, dual })
    }

    /// The gap within the working set.
    pub fn gap(&self) -> f64 {
        self.dual.gap(self.objective)
    }
}

impl Dual {
    /// The lower bound, given the pulls of all rows.
    pub fn bound(&self, pulls: &[f64]) -> f64 {
        self.point.value(pulls.iter().copied().fold(0.0, f64::max))
    }

    fn gap(&self, objective: f64) -> f64 {
        1.0 - self.bound(&self.pulls) / objective
    }

    /// R − Σ cᵢ aᵢ uᵢᵀ, with uᵢ the direction of row i's force, and c such that to first order each
    /// row pulls at most 1, and exactly 1 if it stays non-zero with cᵢ added to its norm.
    fn mended_residual(
        &self,
        explicit: &Explicit,
        strands: &Strands,
        atoms: MatRef<f64>,
        mut forces: Mat<f64>,
        goal: f64,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let lambda = explicit.penalties.sparsity;
        for (force, pull) in forces.col_iter_mut().zip(&self.pulls) {
            scale(slice_mut(force), 1.0 / (lambda * pull).max(f64::MIN_POSITIVE));
        }
        let (short_atoms, directions) =
            (convert::<f32, _>(atoms), explicit.weighed(forces.as_ref()));
        let mut hessian = symmetric_product(short_atoms.transpose(), short_atoms.as_ref(), run)?;
        linalg::multiply_entries(
            hessian.as_mut(),
            symmetric_product(directions.transpose(), directions.as_ref(), run)?.as_ref(),
        );
        let norms: Vec<f64> =
            strands.rows().col_iter().map(|row| explicit.norm(slice(row))).collect();
        let excess: Vec<f64> = self.pulls.iter().map(|pull| lambda * (1.0 - pull)).collect();
        let lengths = qp::minimize(hessian.as_ref(), &excess, &norms, 0.3 * goal * lambda, run)?;
        let mut moved = atoms.to_owned();
        for (atom, (length, norm)) in moved.col_iter_mut().zip(lengths.iter().zip(&norms)) {
            scale(slice_mut(atom), length - norm);
        }
        let mut residual = self.residual.clone();
        linalg::multiply(
            residual.as_mut(),
            Accum::Add,
            moved.as_ref(),
            forces.transpose(),
            -1.0,
            run,
        )?;
        Ok(residual)
    }
}
