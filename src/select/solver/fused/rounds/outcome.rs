//! Turns the last fit into a solution, and checks the edges between its rows.

use super::WorkingSet;
use crate::linalg::simd::scale;
use crate::linalg::{Real, columns, convert, product, slice_mut};
use crate::run::{Report, Result, Run};
use crate::select::solver::fused::newton::Fit;
use crate::select::solver::fused::{Fused, rows};
use crate::select::solver::problem::Penalties;
use crate::select::solver::solution::{Rows, Solution};

impl WorkingSet<'_> {
    pub(super) fn rows_hold(
        &self,
        fit: &Fit<f64>,
        penalties: Penalties,
        run: &Run,
    ) -> Result<bool> {
        let lambda = penalties.sparsity;
        let is_zero =
            |atom| !self.atoms.binary_search(&atom).is_ok_and(|slot| self.eta[slot] > 0.0);
        let at_rest = |atom: usize| is_zero(atom) && self.pulls[atom] <= lambda * lambda;
        let groups = self.fused.atoms.restless(at_rest);
        if groups.is_empty() {
            return Ok(true);
        }
        let map = self.residual_map(fit, lambda);
        rows::hold(self.fused, &groups, &map, &self.cracks, penalties, run)
    }

    pub(super) fn solution<T: Real>(
        &self,
        fit: &Fit<T>,
        report: Report,
        run: &Run,
    ) -> Result<Solution> {
        let Fused { atoms, targets, .. } = self.fused;
        // A fused group's row is shared equally among its samples.
        let share = |slot: usize| 1.0 / atoms.samples(self.atoms[slot]).len() as f64;
        let mut offsets = vec![Vec::new(); self.atoms.len()];
        for crack in &self.cracks.all {
            for (row, &slot) in crack.offsets.row_iter().zip(&crack.slots) {
                let entries = targets.groups.members(crack.group).iter().zip(row.iter());
                offsets[slot]
                    .extend(entries.map(|(&column, offset)| (column, share(slot) * offset)));
            }
        }
        let (mut support, mut slots) = (Vec::new(), Vec::new());
        for (slot, &atom) in
            self.atoms.iter().enumerate().filter(|&(slot, _)| fit.norms[slot] > 0.0)
        {
            support.extend(atoms.samples(atom));
            slots.resize(support.len(), slot);
        }
        let norms = slots.iter().map(|&slot| share(slot) * fit.norms[slot]).collect();
        let mut factors = convert::<f64, _>(columns(fit.solved.as_ref(), &slots).as_ref());
        for (factor, &slot) in factors.col_iter_mut().zip(&slots) {
            scale(slice_mut(factor), share(slot) * fit.eta[slot]);
        }
        if let Some(subspace) = &self.subspace {
            factors = product(subspace.vectors(), factors.as_ref(), run)?;
        }
        let offsets = slots.iter().map(|&slot| offsets[slot].clone()).collect();
        let rows = Rows::Factored { factors, fused: targets.groups.clone(), offsets };
        Ok(Solution { support, norms, report, rows })
    }
}
