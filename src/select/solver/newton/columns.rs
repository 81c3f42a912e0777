//! The columns of V, with each component of the similarity graph fused into one.
//!
//! A component is fitted as one sample, its mean, and what lies within it stays in the residual
//! whatever V is. So the flow that row i needs on a tree edge is xᵢᵀf for a fixed vector f, and
//! which components stay fused is known before anything is solved.

use std::ops::Range;

use faer::Mat;

use crate::linalg::{column_dots, scatter};
use crate::run::{Result, Run};
use crate::select::solver::components::Components;
use crate::select::solver::problem::Problem;
use crate::select::solver::tasks::block_size;
use crate::select::solver::tree_flows::TreeFlows;

pub(super) struct Columns {
    pub components: Components,
    /// C = Σ mass · mean meanᵀ over the components.
    pub between: Mat<f64>,
    /// The same for each sample less its component's mean; empty if there is no edge.
    pub within: Mat<f64>,
    /// By sample.
    squared_norms: Vec<f64>,
    /// The greatest norm of a sample.
    pub max_norm: f64,
    /// For each component, the most over its tree edges of ‖f‖ / weight.
    peak_congestions: Vec<f64>,
}

#[derive(Default)]
struct Batch {
    components: Range<usize>,
    squared_norms: Vec<f64>,
    peak_congestions: Vec<f64>,
}

impl Columns {
    pub fn new(problem: &Problem, run: &Run) -> Result<Self> {
        let Problem { features, weights, .. } = problem;
        let (count, dim) = (features.count(), features.dim());
        let components = Components::new(&problem.similarity, run)?;
        // Each batch is added to the whole scatter, so a large scatter wants large batches.
        let size = block_size(count, dim, dim).max(dim.min(2048) / 2);
        let ranges = components.batches(size).into_iter();
        let mut batches: Vec<Batch> =
            ranges.map(|components| Batch { components, ..Batch::default() }).collect();
        let load = |batch: &mut Batch| {
            let samples = &components.nodes[components.positions(batch.components.clone())];
            let vectors = features.load(samples, run)?;
            batch.squared_norms = column_dots(vectors.as_ref(), vectors.as_ref());
            let flows =
                TreeFlows::new(vectors, &components, batch.components.clone(), Some(weights));
            batch.peak_congestions = flows.peak_congestions();
            Ok(flows.into_scatter_factors())
        };
        let [between, within] = scatter(dim, count, &mut batches, load, run)?;
        let mut squared_norms = vec![0.0; count];
        let in_order = batches.iter().flat_map(|batch| &batch.squared_norms);
        components.nodes.iter().zip(in_order).for_each(|(&i, &square)| squared_norms[i] = square);
        let peak_congestions =
            batches.into_iter().flat_map(|batch| batch.peak_congestions).collect();
        let max_norm = squared_norms.iter().copied().fold(0.0, f64::max).sqrt();
        Ok(Self { components, between, within, squared_norms, max_norm, peak_congestions })
    }

    pub fn total_scatter(&self) -> Mat<f64> {
        if self.within.nrows() > 0 { &self.between + &self.within } else { self.between.clone() }
    }

    /// An atom's squared norm, or for a mean a bound on it.
    pub fn squared_norm(&self, atom: usize) -> f64 {
        self.squared_norms.get(atom).copied().unwrap_or(self.max_norm * self.max_norm)
    }

    /// The components that Cauchy-Schwarz does not prove to stay fused, the most congested first.
    pub fn may_break(&self, capacity: f64) -> Vec<usize> {
        let peaks = &self.peak_congestions;
        let is_congested = |&component: &usize| self.max_norm * peaks[component] > capacity;
        let mut found: Vec<usize> = self.components.nontrivial().filter(is_congested).collect();
        found.sort_by(|&a, &b| peaks[b].total_cmp(&peaks[a]));
        found
    }
}
