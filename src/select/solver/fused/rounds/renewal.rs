//! Chooses the atoms of each round.

use super::WorkingSet;
use crate::run::{Result, Run};
use crate::select::solver::fused::Fused;
use crate::select::solver::problem::NEAR;

/// A round adds as many atoms as are active, and at least this many: the second if any atom pulls
/// [`HARD`] times λ.
const MIN_GROWTH: [usize; 2] = [16, 32];
const HARD: f64 = 3.0;
/// While this share of the atoms tried stays active, the support is far off and it adds twice that.
const EAGER_SHARE: f64 = 0.8;

impl WorkingSet<'_> {
    /// Swaps the idle atoms for those that pull hardest. True if none that pulls harder than λ is
    /// left out.
    pub(super) fn renew(&mut self, lambda: f64, run: &Run) -> Result<bool> {
        let Fused { atoms, targets, problem, .. } = self.fused;
        let mut eta = vec![0.0; atoms.count()];
        self.atoms.iter().zip(&self.eta).for_each(|(&atom, &value)| eta[atom] = value);
        let mut next: Vec<usize> =
            self.atoms.iter().copied().filter(|&atom| eta[atom] > 0.0).collect();
        // An affine problem has no V = 0 to start from.
        let needs_start = problem.features.affine && next.is_empty();
        let floor = if needs_start { f64::NEG_INFINITY } else { (NEAR * lambda).powi(2) };
        let wanting =
            |&atom: &usize| atoms.distinct[atom] && eta[atom] == 0.0 && self.pulls[atom] > floor;
        let mut added: Vec<usize> = (0..atoms.count()).filter(wanting).collect();
        let eager = next.len() as f64 > EAGER_SHARE * self.atoms.len() as f64;
        let is_far = added.iter().any(|&atom| self.pulls[atom] > (HARD * lambda).powi(2));
        let room = MIN_GROWTH[usize::from(is_far)].max(next.len() * if eager { 2 } else { 1 });
        let mut complete = true;
        if added.len() > room {
            let harder =
                |a: &usize, b: &usize| self.pulls[*b].total_cmp(&self.pulls[*a]).then(a.cmp(b));
            complete = self.pulls[*added.select_nth_unstable_by(room, harder).1] <= lambda * lambda;
            added.truncate(room);
        }
        for &atom in added.iter().filter(|_| needs_start) {
            eta[atom] = (problem.features.count() as f64).sqrt() / added.len() as f64;
        }
        next.extend(added);
        next.sort_unstable();
        let new: Vec<usize> =
            next.iter().copied().filter(|atom| self.atoms.binary_search(atom).is_err()).collect();
        if let Some(subspace) = self.subspace.take() {
            self.subspace = subspace.spanning(
                atoms.load(&new, run)?.as_ref(),
                targets.between.as_ref(),
                run,
            )?;
        }
        self.eta = next.iter().map(|&atom| eta[atom]).collect();
        self.atoms = next;
        run.for_each(&mut self.cracks.all, |crack| crack.renew(self.fused, &self.atoms, run))?;
        Ok(complete)
    }
}
