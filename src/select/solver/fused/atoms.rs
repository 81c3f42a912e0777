//! The rows of V, with each component of the dissimilarity graph fused into one.
//!
//! A fused group acts as one atom, its mean, whose row is shared equally among its samples. Atoms
//! 0 to n − 1 are the samples themselves, and the groups' means follow.

use faer::Mat;

use super::overloads::Overloads;
use super::residual::ResidualMap;
use crate::data::dense::{self, Real};
use crate::run::{Result, Run};
use crate::select::solver::fusion::Fusion;
use crate::select::solver::groups::Groups;
use crate::select::solver::problem::Problem;

pub(super) struct Atoms<'a> {
    problem: &'a Problem<'a>,
    groups: Groups,
    /// The group of each atom past the samples.
    linked: Vec<usize>,
    means: Mat<f64>,
    /// Whether each atom is part of the fused problem.
    pub eligible: Vec<bool>,
    /// Whether it is worth adding: a copy would only split its original's row.
    pub distinct: Vec<bool>,
}

impl<'a> Atoms<'a> {
    pub fn new(problem: &'a Problem<'a>, run: &Run) -> Result<Self> {
        let groups = Groups::new(&problem.dissimilarity);
        let linked: Vec<usize> = groups.linked().collect();
        let count = problem.features.count();
        let alone = |sample: usize| problem.candidates[sample] && groups.around(sample).len() == 1;
        let eligible: Vec<bool> =
            (0..count + linked.len()).map(|atom| atom >= count || alone(atom)).collect();
        let mut unseen = vec![true; count];
        let mut is_first = |sample: usize| std::mem::take(&mut unseen[problem.originals[sample]]);
        let distinct = (0..eligible.len())
            .map(|atom| eligible[atom] && (atom >= count || is_first(atom)))
            .collect();
        let means = dense::zeros(problem.features.dim(), linked.len(), "the fused rows")?;
        let mut atoms = Self { problem, groups, linked, means, eligible, distinct };
        for slot in 0..atoms.linked.len() {
            let mean = atoms.fusion(atoms.linked[slot], run)?.means;
            atoms.means.col_mut(slot).copy_from(mean.col(0));
        }
        Ok(atoms)
    }

    pub fn count(&self) -> usize {
        self.eligible.len()
    }

    /// The samples that an atom stands for.
    pub fn samples(&self, atom: usize) -> &[usize] {
        match atom.checked_sub(self.problem.features.count()) {
            Some(slot) => self.groups.members(self.linked[slot]),
            None => self.groups.around(atom),
        }
    }

    /// These atoms, which must be in rising order, as columns.
    pub fn load<T: Real>(&self, atoms: &[usize], run: &Run) -> Result<Mat<T>> {
        let count = self.problem.features.count();
        let (samples, fused) = atoms.split_at(atoms.partition_point(|&atom| atom < count));
        let mut vectors = self.problem.features.load(samples, run)?;
        let mean =
            |row, col: usize| T::narrow(self.means[(row, fused[col - samples.len()] - count)]);
        vectors.resize_with(vectors.nrows(), atoms.len(), mean);
        Ok(vectors)
    }

    /// Whether every column's flows fit, if a unit of edge weight carries `capacity`. The flow on
    /// a tree edge is fᵀr for its vector f and the column's residual r. A group needs none if its
    /// samples are all `at_rest`: zero rows that would stay so without edges.
    pub fn hold(
        &self,
        map: &ResidualMap,
        at_rest: impl Fn(usize) -> bool,
        reach: f64,
        capacity: f64,
        run: &Run,
    ) -> Result<bool> {
        let count = self.problem.features.count();
        let mut loads = Mat::zeros(self.means.nrows(), 0);
        for (slot, &group) in self.linked.iter().enumerate() {
            if !(at_rest(count + slot) && self.groups.members(group).iter().all(|&i| at_rest(i))) {
                let (more, size) = (self.fusion(group, run)?.loads(), loads.ncols());
                loads.resize_with(more.nrows(), size + more.ncols(), |row, col| {
                    more[(row, col - size)]
                });
            }
        }
        let mut overloads = Overloads::new(&self.problem.features, reach);
        let loads = map.apply(loads, run)?;
        Ok(!(overloads.any_in(loads.as_ref(), capacity, run)?
            || overloads.any_pending(capacity, run)?))
    }

    fn fusion(&self, group: usize, run: &Run) -> Result<Fusion> {
        let vectors = self.problem.features.load(self.groups.members(group), run)?;
        Ok(Fusion::new(vectors, &self.groups, group..group + 1, None))
    }
}
