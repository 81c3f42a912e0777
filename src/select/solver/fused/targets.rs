//! The columns of V, with each component of the similarity graph fused into one.
//!
//! A fused group acts as one target, its mean, and what lies within the group stays in the
//! residual whatever V is. So the flow that row i needs on a tree edge is xᵢᵀf for a fixed vector f,
//! and which groups hold is known before anything is solved.

use std::ops::Range;

use faer::Mat;

use crate::linalg::column_dots;
use crate::run::{Result, Run};
use crate::select::solver::fusion::Fusion;
use crate::select::solver::groups::Groups;
use crate::select::solver::problem::Problem;
use crate::select::solver::scatter::scatter;

/// Samples read at a time.
const BATCH: usize = 256;

pub(super) struct Targets {
    pub groups: Groups,
    /// Σ mass · mean meanᵀ over the groups.
    pub between: Mat<f64>,
    /// The same for each sample less its group's mean; empty if no group has an edge.
    pub within: Mat<f64>,
    /// Each sample's squared length.
    pub lengths: Vec<f64>,
    /// The greatest length of a sample.
    pub reach: f64,
    /// For each group, the most over its tree edges of ‖f‖ / weight.
    strains: Vec<f64>,
}

struct Batch {
    groups: Range<usize>,
    lengths: Vec<f64>,
    strains: Vec<f64>,
}

impl Targets {
    pub fn new(problem: &Problem, run: &Run) -> Result<Self> {
        let (features, groups) = (&problem.features, Groups::new(&problem.similarity));
        let size = features.count().div_ceil(2 * features.count().div_ceil(2 * BATCH));
        let start = |groups| Batch { groups, lengths: Vec::new(), strains: Vec::new() };
        let mut batches: Vec<Batch> = groups.batches(size).into_iter().map(start).collect();
        let load = |batch: &mut Batch| {
            let vectors = features.load(&groups.nodes[groups.places(batch.groups.clone())], run)?;
            batch.lengths = column_dots(vectors.as_ref(), vectors.as_ref());
            let fusion = Fusion::new(vectors, &groups, batch.groups.clone(), Some(problem.weights));
            batch.strains = fusion.strains();
            Ok(fusion.into_scatter_factors())
        };
        let [between, within] = scatter(features.dim(), features.count(), &mut batches, load, run)?;
        let mut lengths = vec![0.0; features.count()];
        let by_place = batches.iter().flat_map(|batch| &batch.lengths);
        groups.nodes.iter().zip(by_place).for_each(|(&sample, &length)| lengths[sample] = length);
        let strains = batches.into_iter().flat_map(|batch| batch.strains).collect();
        let reach = lengths.iter().copied().fold(0.0, f64::max).sqrt();
        Ok(Self { groups, between, within, lengths, reach, strains })
    }

    /// An atom's squared length, or for a mean a bound on it.
    pub fn length(&self, atom: usize) -> f64 {
        self.lengths.get(atom).copied().unwrap_or(self.reach * self.reach)
    }

    /// The groups that Cauchy-Schwarz does not prove to hold, the most strained first.
    pub fn doubtful(&self, capacity: f64) -> Vec<usize> {
        let mut doubtful: Vec<usize> = self
            .groups
            .linked()
            .filter(|&group| self.reach * self.strains[group] > capacity)
            .collect();
        doubtful.sort_by(|&a, &b| self.strains[b].total_cmp(&self.strains[a]));
        doubtful
    }
}
