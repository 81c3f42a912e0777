//! How far an estimate from [`Quantized`] can be from the true distance.

use super::products::SPAN;
use super::quantized::NEGLIGIBLE;
use super::{Quantized, Side};

/// The error of an estimate D of the squared distance d² between samples of norms a and b:
///
/// |D − r²| ≤ `arithmetic` · (a² + b²), where |r − d| ≤ `share` · (a + b) + `floor` / 2.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub(super) share: f32,
    pub(super) arithmetic: f32,
    floor: f32,
}

impl Tolerance {
    /// The tolerance between samples of two sets from one quantiser.
    pub(super) fn or(self, other: Self) -> Self {
        if self.share >= other.share { self } else { other }
    }

    /// The worst key that a sample can have if it truly ties with or beats one that has this key,
    /// both seen from a sample of this squared norm. The other norms are bounded by b ≤ a + r.
    #[inline]
    pub(super) fn limit(self, side: Side, key: f32, squared_norm: f32) -> f32 {
        let noise = 3.0 * self.arithmetic * squared_norm;
        let spread = 4.0 * self.share * squared_norm.sqrt() + self.floor;
        let growth = (1.0 + self.share) / (1.0 - self.share).max(f32::EPSILON);
        match side {
            Side::Nearest => (growth * ((key + noise).max(0.0).sqrt() + spread)).powi(2) + noise,
            Side::Farthest => {
                noise - ((-key - noise).max(0.0).sqrt() / growth - spread).max(0.0).powi(2)
            }
        }
    }
}

impl Quantized {
    /// How far estimates between these samples can be off.
    pub(crate) fn tolerance(&self) -> Tolerance {
        let spans = self.dim().div_ceil(2 * SPAN) as f32;
        let arithmetic = (spans + 8.0) * f32::EPSILON;
        let rounding = self.scales.iter().fold(0.0, |worst, row_scale| row_scale.error.max(worst));
        let share = 1.01 * rounding + 2.0 * arithmetic + 2e-6;
        Tolerance { share, arithmetic, floor: 4.0 * NEGLIGIBLE * spans.sqrt() }
    }
}
