//! The frames about the one that is being judged.

use std::collections::VecDeque;

use super::moment::Moment;

/// A frame is judged once this many have followed it. It is also the longest transition.
pub(super) const REACH: usize = 64;

/// Consecutive frames, oldest first.
pub(super) type Window = VecDeque<Moment>;

/// The frames that lead away from `at`, backwards and forwards.
pub(super) fn sides(window: &Window, at: usize) -> [impl Iterator<Item = &Moment> + Clone; 2] {
    [-1, 1].map(|direction: isize| {
        let neighbor = move |offset| window.get(at.checked_add_signed(direction * offset)?);
        (1..=REACH as isize).map_while(neighbor)
    })
}
