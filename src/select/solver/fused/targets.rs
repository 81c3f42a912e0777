//! The columns of V, with each component of the similarity graph fused into one.
//!
//! A fused group acts as one target, its mean, and what lies within the group stays in the
//! residual whatever V is. So the flow that row i needs on a tree edge is xᵢᵀf for a fixed vector f,
//! and whether the edges hold is known before anything is solved.

use std::ops::Range;

use faer::Mat;

use super::overloads::Overloads;
use crate::data::dense::column_dots;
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
        Ok(Self { groups, between, within, lengths, strains })
    }

    /// The greatest length of a sample.
    pub fn reach(&self) -> f64 {
        self.lengths.iter().copied().fold(0.0, f64::max).sqrt()
    }

    /// Whether every row's flows fit, if a unit of edge weight carries `capacity`.
    pub fn hold(&self, problem: &Problem, capacity: f64, run: &Run) -> Result<bool> {
        let reach = self.reach();
        let mut overloads = Overloads::new(&problem.features, reach);
        let mut doubtful: Vec<usize> =
            self.groups.linked().filter(|&group| reach * self.strains[group] > capacity).collect();
        // The worst go first, because one failure settles the answer.
        doubtful.sort_by(|&a, &b| self.strains[b].total_cmp(&self.strains[a]));
        for group in doubtful {
            let vectors = problem.features.load(self.groups.members(group), run)?;
            let fusion =
                Fusion::new(vectors, &self.groups, group..group + 1, Some(problem.weights));
            if overloads.any_in(fusion.loads().as_ref(), capacity, run)? {
                return Ok(false);
            }
        }
        Ok(!overloads.any_pending(capacity, run)?)
    }
}
