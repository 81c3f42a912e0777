//! What counts as near. Two unrelated pictures are about the sum of their variances apart, so
//! distances are judged against that sum, and dim or flat footage is treated like any other.

use super::moment::Look;

/// A change smaller than this, 4 grey levels of 255, is noise or compression.
const NOISE: f64 = (4.0 / 255.0) * (4.0 / 255.0);
/// Added to each picture's variance, so that a flat one still has a scale.
pub(super) const LEAST_CONTRAST: f64 = (10.0 / 255.0) * (10.0 / 255.0);
const BLACK_BRIGHTNESS: f64 = 0.08;
const BLACK_CONTRAST: f64 = (3.0 / 255.0) * (3.0 / 255.0);

// Shares of the distance between unrelated frames.
/// A step longer than this is a cut, however fast the footage moves.
const CERTAIN_CUT: f64 = 0.6;
/// A shot repeats another only if two of their frames are closer than this. Among thousands of
/// frames, some are alike by chance.
const REPEATED_SHOT: f64 = 0.05;
/// Frames of one scene that are closer than this are near-duplicates.
const PICTURE_RADIUS: f64 = 0.8;
const VECTOR_RADIUS: f64 = 0.5;

/// The scale of distances in a stream.
#[derive(Clone, Copy, Debug)]
pub(super) enum Gauge {
    Pictures,
    Vectors { variance: f64 },
}

impl Gauge {
    /// How far apart these two frames would be if they had nothing in common.
    pub(super) fn unrelated(self, a: &Look, b: &Look) -> f64 {
        match self {
            Self::Pictures => a.detail + b.detail + 2.0 * LEAST_CONTRAST,
            Self::Vectors { variance } => 2.0 * variance,
        }
    }

    /// The longest step from `a` to `b` that is no cut, if the motion about them explains `motion`.
    pub(super) fn longest_step(self, a: &Look, b: &Look, motion: f64) -> f64 {
        self.bounded(motion, CERTAIN_CUT * self.unrelated(a, b))
    }

    /// The distance within which a frame from elsewhere shows the same thing as `look`.
    pub(super) fn tolerance(self, look: &Look, motion: f64) -> f64 {
        self.bounded(motion, REPEATED_SHOT * self.unrelated(look, look))
    }

    /// Vectors have no known level of noise: it may be all the variance there is.
    fn bounded(self, motion: f64, most: f64) -> f64 {
        match self {
            Self::Pictures => motion.min(most).max(NOISE),
            Self::Vectors { .. } => motion,
        }
    }

    /// The distance within which two frames of one scene are near-duplicates.
    pub(super) fn radius(self, a: &Look, b: &Look) -> f64 {
        let share = match self {
            Self::Pictures => PICTURE_RADIUS,
            Self::Vectors { .. } => VECTOR_RADIUS,
        };
        share * self.unrelated(a, b)
    }

    pub(super) fn is_black(self, look: &Look) -> bool {
        matches!(self, Self::Pictures)
            && look.brightness < BLACK_BRIGHTNESS
            && look.contrast < BLACK_CONTRAST
    }
}
