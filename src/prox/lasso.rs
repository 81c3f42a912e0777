//! The prox of the lasso, group lasso and exclusive lasso, each in place.

use crate::linalg::simd::{dot, scale};

/// The prox of threshold · ‖·‖₁.
pub fn shrink_entries(values: &mut [f64], threshold: f64) {
    for value in values {
        *value -= value.clamp(-threshold, threshold);
    }
}

/// The prox of threshold · ‖·‖₂. Returns the norm of the result.
pub fn shrink_group(values: &mut [f64], threshold: f64) -> f64 {
    let norm = dot(values, values).sqrt();
    if norm <= threshold {
        values.fill(0.0);
        return 0.0;
    }
    scale(values, 1.0 - threshold / norm);
    norm - threshold
}

/// The prox of (weight / 2) · ‖·‖₁², which never clears a whole group.
pub fn shrink_exclusive(values: &mut [f64], weight: f64) {
    // The threshold is weight · Σ u / (1 + weight · r) over the r magnitudes u above it. Counting
    // too many gives too low a threshold, so dropping those below it converges without a sort.
    let (mut threshold, mut kept) = (0.0, usize::MAX);
    loop {
        let above = values.iter().map(|value| value.abs()).filter(|&size| size > threshold);
        let (sum, count) = above.fold((0.0, 0), |(sum, count), size| (sum + size, count + 1));
        if count >= kept || count == 0 {
            return shrink_entries(values, threshold);
        }
        (threshold, kept) = (weight * sum / (1.0 + weight * count as f64), count);
    }
}
