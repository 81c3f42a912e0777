//! The flows along a spanning tree that move every vector of a component to the component's mean.
//!
//! An edge's *congestion* is its flow over its weight. The component can fuse if no congestion
//! passes the capacity of a unit of weight.

use std::ops::Range;

use faer::Mat;

use super::components::Components;
use crate::linalg::simd::{add_scaled, dot, scale};
use crate::linalg::slice_mut;

/// The means and flows of some consecutive components.
pub(super) struct TreeFlows {
    /// By component.
    pub means: Mat<f64>,
    masses: Vec<f64>,
    /// By node: the sum over its subtree of mass · (vector − mean), which flows to its parent.
    flows: Mat<f64>,
    /// By tree edge: vectors whose scatter is that of the components about their means.
    contrasts: Mat<f64>,
    /// By tree edge: its child, its component and its weight.
    edges: Vec<(usize, usize, f64)>,
}

impl TreeFlows {
    /// `vectors` are those of the components in `range`, in the forest's order. Masses are by node.
    pub fn new(
        vectors: Mat<f64>,
        components: &Components,
        range: Range<usize>,
        masses: Option<&[f64]>,
    ) -> Self {
        let (all, forest) = (components.positions(range.clone()), &components.forest);
        let mass = |&node: &usize| masses.map_or(1.0, |masses| masses[node]);
        let mut subtree_masses: Vec<f64> = components.nodes[all.clone()].iter().map(mass).collect();
        let mut tree = Self {
            means: Mat::zeros(vectors.nrows(), range.len()),
            masses: Vec::new(),
            contrasts: Mat::zeros(vectors.nrows(), all.len() - range.len()),
            flows: vectors,
            edges: Vec::new(),
        };
        for (index, component) in range.enumerate() {
            let positions = components.positions(component..component + 1);
            let nodes = positions.start - all.start..positions.end - all.start;
            tree.center(index, nodes.clone(), &subtree_masses);
            for (child, position) in nodes.zip(positions).skip(1).rev() {
                tree.merge(
                    child,
                    forest.parents[position] as usize - all.start,
                    &mut subtree_masses,
                );
                tree.edges.push((child, index, forest.weights[position]));
            }
        }
        tree
    }

    /// Records a component's mean, and replaces each of its vectors by mass · (vector − mean).
    fn center(&mut self, component: usize, nodes: Range<usize>, masses: &[f64]) {
        let total: f64 = masses[nodes.clone()].iter().sum();
        let mean = self.means.col_as_slice_mut(component);
        for node in nodes.clone() {
            add_scaled(mean, masses[node] / total, self.flows.col_as_slice(node));
        }
        for node in nodes.clone().filter(|_| nodes.len() > 1) {
            add_scaled(self.flows.col_as_slice_mut(node), -1.0, mean);
            scale(self.flows.col_as_slice_mut(node), masses[node]);
        }
        self.masses.push(total);
    }

    /// Adds a finished subtree to its parent. The scatter grows by that of their two means.
    fn merge(&mut self, child: usize, parent: usize, masses: &mut [f64]) {
        let (child_mass, parent_mass) = (masses[child], masses[parent]);
        let root = (child_mass * parent_mass / (child_mass + parent_mass)).sqrt();
        let (child_sum, parent_sum) = self.flows.two_cols_mut(child, parent);
        let (child_sum, parent_sum) = (slice_mut(child_sum), slice_mut(parent_sum));
        let contrast = self.contrasts.col_as_slice_mut(self.edges.len());
        add_scaled(contrast, root / child_mass, child_sum);
        add_scaled(contrast, -root / parent_mass, parent_sum);
        add_scaled(parent_sum, 1.0, child_sum);
        masses[parent] += child_mass;
    }

    /// Each tree edge's congestion, as a column.
    pub fn congestions(&self) -> Mat<f64> {
        Mat::from_fn(self.flows.nrows(), self.edges.len(), |row, edge| {
            let (child, _, weight) = self.edges[edge];
            self.flows[(row, child)] / weight
        })
    }

    /// For each component, the greatest norm of a congestion.
    pub fn peak_congestions(&self) -> Vec<f64> {
        let mut peaks = vec![0.0f64; self.masses.len()];
        for &(child, component, weight) in &self.edges {
            let flow = self.flows.col_as_slice(child);
            peaks[component] = peaks[component].max(dot(flow, flow).sqrt() / weight);
        }
        peaks
    }

    /// Matrices B such that B Bᵀ is the scatter between the components, and within them.
    pub fn into_scatter_factors(mut self) -> [Mat<f64>; 2] {
        for (mean, mass) in self.means.col_iter_mut().zip(self.masses) {
            scale(slice_mut(mean), mass.sqrt());
        }
        [self.means, self.contrasts]
    }
}
