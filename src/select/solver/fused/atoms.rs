//! The rows of V, with each component of the dissimilarity graph fused into one.
//!
//! A fused group acts as one atom, its mean, whose row is shared equally among its samples. Atoms
//! 0 to n − 1 are the samples themselves, and the groups' means follow.

use faer::Mat;

use crate::linalg::{self, Real};
use crate::run::{Result, Run};
use crate::select::solver::groups::Groups;
use crate::select::solver::problem::Problem;

pub(super) struct Atoms<'a> {
    problem: &'a Problem<'a>,
    pub groups: Groups,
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
        let mut means = linalg::zeros(problem.features.dim(), linked.len(), "the fused rows")?;
        for (mut mean, &group) in means.col_iter_mut().zip(&linked) {
            let vectors = problem.features.load(groups.members(group), run)?;
            mean.copy_from(groups.fusion(group, vectors, None).means.col(0));
        }
        Ok(Self { problem, groups, linked, means, eligible, distinct })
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

    /// The fused groups, but for those whose mean and samples are all `at_rest`.
    pub fn restless(&self, at_rest: impl Fn(usize) -> bool) -> Vec<usize> {
        let means = (self.problem.features.count()..).zip(&self.linked);
        let rests = |mean: usize| at_rest(mean) && self.samples(mean).iter().all(|&i| at_rest(i));
        means.filter(|&(mean, _)| !rests(mean)).map(|(_, &group)| group).collect()
    }
}
