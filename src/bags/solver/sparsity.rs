//! The part h of the penalty that makes α sparse. It is a sum over blocks: one bag, one column.

use crate::bags::Penalty;
use crate::linalg::simd::dot;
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
    pub fn new(penalty: Penalty, mu: f64) -> Self {
        match penalty {
            Penalty::L1 => Self::Entries,
            Penalty::Group => Self::Groups,
            _ if mu == 0.0 => Self::None,
            _ => Self::Exclusive(mu),
        }
    }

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

    /// Turns the gradient of the smooth part into the shortest subgradient of the whole.
    pub fn add_subgradient(self, block: &[f64], gradient: &mut [f64]) {
        let pairs = gradient.iter_mut().zip(block);
        match (self, self.value(block)) {
            (Self::None, _) => {}
            (Self::Groups, 0.0) => _ = shrink_group(gradient, 1.0),
            (Self::Groups, length) => pairs.for_each(|(slope, weight)| *slope += weight / length),
            _ => {
                let level = self.level(block);
                for (slope, &weight) in pairs {
                    *slope += match weight {
                        0.0 => -slope.clamp(-level, level),
                        _ => level.copysign(weight),
                    };
                }
            }
        }
    }

    /// Clears what a step from `start` has carried through a kink of h at zero.
    pub fn stop_at_zero(self, start: &[f64], block: &mut [f64]) {
        match self {
            Self::Groups if dot(start, block) < 0.0 => block.fill(0.0),
            Self::None | Self::Groups => {}
            // Alone in its block, a weight pays μα², which has no kink.
            Self::Exclusive(_) if block.iter().filter(|&&weight| weight != 0.0).count() < 2 => {}
            _ => {
                let crossed = block.iter_mut().zip(start).filter(|(new, old)| **new * **old < 0.0);
                crossed.for_each(|(new, _)| *new = 0.0);
            }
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

    /// The Jacobian of that prox, among the entries that it left non-zero in `block`.
    pub fn jacobian(self, block: &[f64], step: f64) -> Jacobian {
        let count = block.iter().filter(|&&value| value != 0.0).count() as f64;
        let identity =
            Jacobian { across: 1.0, along: 1.0, follows_signs: true, length: count.sqrt() };
        match self {
            Self::None | Self::Entries => identity,
            Self::Exclusive(mu) => {
                Jacobian { along: 1.0 / (1.0 + 2.0 * mu * step * count), ..identity }
            }
            Self::Groups => {
                let length = self.value(block);
                Jacobian {
                    across: length / (length + step),
                    follows_signs: false,
                    length,
                    ..identity
                }
            }
        }
    }
}

/// A matrix with the eigenvalue `along` on one axis, and `across` on all the others.
pub(super) struct Jacobian {
    pub across: f64,
    pub along: f64,
    /// Whether the axis is the block's signs, or else the block itself.
    follows_signs: bool,
    length: f64,
}

impl Jacobian {
    /// The unit axis's entry for this value of the block.
    pub fn axis(&self, value: f64) -> f64 {
        (if self.follows_signs { value.signum() } else { value }) / self.length
    }
}

fn total_size(block: &[f64]) -> f64 {
    block.iter().map(|value| value.abs()).sum()
}
