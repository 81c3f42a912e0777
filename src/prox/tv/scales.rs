//! The capacities on one chain or tree, and the size of its rounding errors.

use super::RESOLUTION;

#[derive(Clone, Copy)]
pub(super) struct Scales {
    weight: f64,
    /// No flow is this large. Capacities far beyond it would swamp the values' digits.
    ceiling: f64,
    /// The difference in level that rounding can cause.
    pub(super) rounding: f64,
}

impl Scales {
    /// For values up to `largest` in size, on nodes of this total mass.
    pub(super) fn new(weight: f64, largest: f64, total_mass: f64) -> Self {
        Self { weight, ceiling: 2.0 * largest * total_mass, rounding: RESOLUTION * largest }
    }

    #[inline(always)]
    pub(super) fn capacity(self, edge_weight: f64) -> f64 {
        let capacity = self.weight * edge_weight;
        if capacity < self.ceiling { capacity } else { self.ceiling }
    }

    /// A node's value: its parent's, clamped to `low..=high` unless only rounding puts it outside.
    #[inline(always)]
    pub(super) fn clamp(self, parent: f64, low: f64, high: f64) -> f64 {
        let raised = if parent < low - self.rounding { low } else { parent };
        if parent > high + self.rounding { high } else { raised }
    }
}
