//! The sizes of flows and of rounding on one chain or tree.

use super::RESOLUTION;

#[derive(Clone, Copy)]
pub(super) struct Scales {
    weight: f64,
    /// No flow is this large. Capacities far beyond it would swamp the values' digits.
    ceiling: f64,
    /// The difference in level that rounding can cause.
    pub(super) noise: f64,
}

impl Scales {
    /// For values up to `largest` in size, on nodes of this total mass.
    pub(super) fn new(weight: f64, largest: f64, total_mass: f64) -> Self {
        Self { weight, ceiling: 2.0 * largest * total_mass, noise: RESOLUTION * largest }
    }

    #[inline(always)]
    pub(super) fn capacity(self, edge_weight: f64) -> f64 {
        let capacity = self.weight * edge_weight;
        if capacity < self.ceiling { capacity } else { self.ceiling }
    }

    /// The value of a node that follows its parent between `low` and `high`.
    #[inline(always)]
    pub(super) fn follow(self, parent: f64, low: f64, high: f64) -> f64 {
        let raised = if parent < low - self.noise { low } else { parent };
        if parent > high + self.noise { high } else { raised }
    }
}
