//! Chooses the atoms of each round.

use super::FusedProblem;
use super::gram::Gram;
use crate::run::{Result, Run};

/// An atom whose dual score is this share of λ will likely be needed, so it joins.
const ENTRY_SCORE: f64 = 0.99;
/// A round adds as many atoms as are active, and at least this many: the second if any score is
/// [`HIGH_SCORE`] times λ.
const MIN_GROWTH: [usize; 2] = [16, 64];
const HIGH_SCORE: f64 = 3.0;
/// While this share of the atoms tried stays active, the support is far off and it adds twice that.
const EAGER_SHARE: f64 = 0.8;

#[derive(Default)]
pub(super) struct WorkingSet {
    /// In rising order.
    pub atoms: Vec<usize>,
    pub eta: Vec<f64>,
    /// Kept while the Newton steps work by atom.
    pub gram: Option<Gram>,
}

impl WorkingSet {
    /// Where an atom is in the set.
    pub fn slot(&self, atom: usize) -> Option<usize> {
        self.atoms.binary_search(&atom).ok()
    }

    /// Swaps the inactive atoms for those with the highest squared `scores`. True if none above λ²
    /// is left out. It keeps a [`Gram`] only if `allows_gram`.
    pub fn update(
        &mut self,
        fused: &FusedProblem,
        scores: &[f64],
        lambda: f64,
        allows_gram: bool,
        run: &Run,
    ) -> Result<bool> {
        let FusedProblem { atoms, columns, problem, .. } = fused;
        let mut eta = vec![0.0; atoms.count()];
        self.atoms.iter().zip(&self.eta).for_each(|(&atom, &value)| eta[atom] = value);
        let mut next: Vec<usize> =
            self.atoms.iter().copied().filter(|&atom| eta[atom] > 0.0).collect();
        // V = 0 breaks a constraint, so the first atoms must join whatever their scores.
        let is_infeasible = problem.features.constraints > 0 && next.is_empty();
        let floor = if is_infeasible { f64::NEG_INFINITY } else { (ENTRY_SCORE * lambda).powi(2) };
        let is_wanted =
            |&atom: &usize| atoms.distinct[atom] && eta[atom] == 0.0 && scores[atom] > floor;
        let mut added: Vec<usize> = (0..atoms.count()).filter(is_wanted).collect();
        let is_eager = next.len() as f64 > EAGER_SHARE * self.atoms.len() as f64;
        let is_far = added.iter().any(|&atom| scores[atom] > (HIGH_SCORE * lambda).powi(2));
        let growth = MIN_GROWTH[usize::from(is_far)].max(next.len() * if is_eager { 2 } else { 1 });
        let falling = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        let is_complete = added.len() <= growth
            || scores[*added.select_nth_unstable_by(growth, falling).1] <= lambda * lambda;
        added.truncate(growth);
        for &atom in added.iter().filter(|_| is_infeasible) {
            eta[atom] = (problem.features.count() as f64).sqrt() / added.len() as f64;
        }
        next.extend(added);
        next.sort_unstable();
        let previous = self.gram.take();
        if allows_gram && next.len() <= atoms.dim() {
            let (mut vectors, size) = (atoms.load(&next, run)?, next.len());
            let constraints = 0..problem.features.constraints;
            vectors
                .resize_with(atoms.dim(), size + constraints.end, |i, j| f64::from(size + i == j));
            let places = next.iter().map(|&atom| self.slot(atom));
            let places = places.chain(constraints.map(|i| Some(self.atoms.len() + i))).collect();
            let previous = previous.map(|gram| (gram, places));
            self.gram = Some(Gram::new(vectors, previous, columns.between.as_ref(), run)?);
        }
        self.eta = next.iter().map(|&atom| eta[atom]).collect();
        self.atoms = next;
        Ok(is_complete)
    }
}
