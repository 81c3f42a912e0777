//! The part h of the penalty that makes α sparse. It is a sum over blocks: one bag, one column.

use crate::data::simd::dot;
use crate::prox::lasso::{shrink_entries, shrink_exclusive, shrink_group};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sparsity {
    None,
    /// μ‖·‖₁².
    Exclusive(f64),
    /// ‖·‖₁.
    Entries,
    /// ‖·‖₂.
    Groups,
}

impl Sparsity {
    pub fn value(self, block: &[f64]) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Exclusive(mu) => mu * total_size(block).powi(2),
            Self::Entries => total_size(block),
            Self::Groups => dot(block, block).sqrt(),
        }
    }

    /// The size of a block of v in the norm dual to the one that h is made of.
    pub fn dual_norm(self, block: &[f64]) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Groups => dot(block, block).sqrt(),
            _ => block.iter().fold(
                0.0,
                |largest, value| if value.abs() > largest { value.abs() } else { largest },
            ),
        }
    }

    /// What that size is at the optimum, if the block of α is not zero. It is never more.
    pub fn level(self, block: &[f64]) -> f64 {
        match self {
            Self::Exclusive(mu) => 2.0 * mu * total_size(block),
            _ => 1.0,
        }
    }

    /// The prox of step · h.
    pub fn shrink(self, block: &mut [f64], step: f64) {
        match self {
            Self::None => {}
            Self::Exclusive(mu) => shrink_exclusive(block, 2.0 * mu * step),
            Self::Entries => shrink_entries(block, step),
            Self::Groups => _ = shrink_group(block, step),
        }
    }
}

fn total_size(block: &[f64]) -> f64 {
    block.iter().map(|value| value.abs()).sum()
}
