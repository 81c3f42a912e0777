//! What it takes to hold a group of vectors together along its spanning tree.

use std::ops::Range;

use faer::Mat;

use super::groups::Groups;
use crate::linalg::simd::{add_scaled, dot, scale};
use crate::linalg::slice_mut;

/// Some consecutive groups' means and tree flows.
pub(super) struct Fusion {
    /// By group.
    pub means: Mat<f64>,
    masses: Vec<f64>,
    /// By place: the weighted sum over its subtree of vector − mean, which flows to its parent.
    flows: Mat<f64>,
    /// By tree edge: vectors whose scatter is that of the groups about their means.
    contrasts: Mat<f64>,
    /// By tree edge: its child's place, its group and its weight.
    edges: Vec<(usize, usize, f64)>,
}

impl Fusion {
    /// `vectors` holds those of the groups in `range`, by place. Masses are by node.
    pub fn new(
        vectors: Mat<f64>,
        groups: &Groups,
        range: Range<usize>,
        masses: Option<&[f64]>,
    ) -> Self {
        let all = groups.places(range.clone());
        let mut below: Vec<f64> =
            groups.nodes[all.clone()].iter().map(|&node| masses.map_or(1.0, |m| m[node])).collect();
        let mut fusion = Self {
            means: Mat::zeros(vectors.nrows(), range.len()),
            masses: Vec::new(),
            contrasts: Mat::zeros(vectors.nrows(), all.len() - range.len()),
            flows: vectors,
            edges: Vec::new(),
        };
        for (slot, group) in range.enumerate() {
            let places = groups.places(group..group + 1);
            let places = places.start - all.start..places.end - all.start;
            fusion.center(slot, places.clone(), &below);
            for child in places.skip(1).rev() {
                let (parent, weight) = groups.links[all.start + child];
                fusion.merge(child, parent - all.start, &mut below);
                fusion.edges.push((child, slot, weight));
            }
        }
        fusion
    }

    /// Records a group's mean, and leaves mass · (vector − mean) in its places.
    fn center(&mut self, slot: usize, places: Range<usize>, masses: &[f64]) {
        let total: f64 = masses[places.clone()].iter().sum();
        let mean = self.means.col_as_slice_mut(slot);
        for place in places.clone() {
            add_scaled(mean, masses[place] / total, self.flows.col_as_slice(place));
        }
        for place in places.clone().filter(|_| places.len() > 1) {
            add_scaled(self.flows.col_as_slice_mut(place), -1.0, mean);
            scale(self.flows.col_as_slice_mut(place), masses[place]);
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

    /// Each tree edge's flow over its weight.
    pub fn loads(&self) -> Mat<f64> {
        Mat::from_fn(self.flows.nrows(), self.edges.len(), |row, edge| {
            let (child, _, weight) = self.edges[edge];
            self.flows[(row, child)] / weight
        })
    }

    /// For each group, the length of its greatest load.
    pub fn strains(&self) -> Vec<f64> {
        let mut strains = vec![0.0f64; self.masses.len()];
        for &(child, slot, weight) in &self.edges {
            let flow = self.flows.col_as_slice(child);
            strains[slot] = strains[slot].max(dot(flow, flow).sqrt() / weight);
        }
        strains
    }

    /// Matrices B such that B Bᵀ is the scatter between the groups, and within them.
    pub fn into_scatter_factors(mut self) -> [Mat<f64>; 2] {
        for (mean, mass) in self.means.col_iter_mut().zip(self.masses) {
            scale(slice_mut(mean), mass.sqrt());
        }
        [self.means, self.contrasts]
    }
}
