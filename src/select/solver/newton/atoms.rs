//! The rows of V, with each component of the dissimilarity graph fused into one.
//!
//! A component acts as one atom, its mean, whose row is shared equally among its samples. Atoms
//! 0 to n − 1 are the samples themselves, and the components' means follow.

use faer::Mat;

use crate::linalg::{self, Real};
use crate::run::{Result, Run};
use crate::select::solver::components::Components;
use crate::select::solver::features::Features;
use crate::select::solver::problem::Problem;
use crate::select::solver::tree_flows::TreeFlows;

pub(super) struct Atoms<'a> {
    features: &'a Features<'a>,
    components: Components,
    /// The component of each atom past the samples.
    fused: Vec<usize>,
    means: Mat<f64>,
    /// Whether each atom is part of the fused problem.
    pub eligible: Vec<bool>,
    /// Whether it is also worth adding: a copy would only split its original's row.
    pub distinct: Vec<bool>,
}

impl<'a> Atoms<'a> {
    pub fn new(problem: &'a Problem<'a>, run: &Run) -> Result<Self> {
        let Problem { features, candidates, originals, .. } = problem;
        let components = Components::new(&problem.dissimilarity, run)?;
        let fused: Vec<usize> = components.nontrivial().collect();
        let (count, all) = (features.count(), features.count() + fused.len());
        let (mut eligible, mut distinct, mut seen) =
            (vec![true; all], vec![true; all], vec![false; count]);
        for i in 0..count {
            eligible[i] = candidates[i] && components.is_isolated(i);
            distinct[i] = eligible[i] && !std::mem::replace(&mut seen[originals[i]], true);
        }
        let means = linalg::zeros(features.dim(), fused.len(), "the fused rows")?;
        let mut atoms = Self { features, components, fused, means, eligible, distinct };
        for atom in count..all {
            let mean = atoms.flows(atom, run)?.means;
            atoms.means.col_mut(atom - count).copy_from(mean.col(0));
        }
        Ok(atoms)
    }

    pub fn count(&self) -> usize {
        self.eligible.len()
    }

    pub fn dim(&self) -> usize {
        self.features.dim()
    }

    fn component(&self, atom: usize) -> usize {
        let mean = atom.checked_sub(self.features.count());
        mean.map_or_else(|| self.components.labels[atom], |mean| self.fused[mean])
    }

    /// The samples that an atom stands for.
    pub fn samples(&self, atom: usize) -> &[usize] {
        self.components.members(self.component(atom))
    }

    /// The flows that take those samples to their mean.
    pub fn flows(&self, atom: usize, run: &Run) -> Result<TreeFlows> {
        let vectors = self.features.load(self.samples(atom), run)?;
        Ok(self.components.flows(self.component(atom), vectors, None))
    }

    /// These atoms, which must be in rising order, as columns.
    pub fn load<T: Real>(&self, atoms: &[usize], run: &Run) -> Result<Mat<T>> {
        let count = self.features.count();
        let (samples, means) = atoms.split_at(atoms.partition_point(|&atom| atom < count));
        let mut vectors = self.features.load(samples, run)?;
        let mean = |row, col: usize| self.means[(row, means[col - samples.len()] - count)];
        vectors.resize_with(self.dim(), atoms.len(), |row, col| T::narrow(mean(row, col)));
        Ok(vectors)
    }
}
