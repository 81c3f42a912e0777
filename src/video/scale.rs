//! The scale of distances in a stream, which is measured from the stream itself.

use super::features::FeatureSpace;
use super::record::{Descriptor, Grade};
use super::thumbnail::{Comparison, Thumbnail};

// Shares of the range of values.
/// A difference smaller than this is noise or compression.
const NOISE: f64 = 0.015;
/// A picture is blank if no cell is farther than this from its mean colour.
const BLANK: f64 = 0.06;
/// A blank picture is black if it is nearer to zero than this.
const BLACK: f64 = 0.08;

/// The most that a difference in mean colour adds to a dissimilarity.
const COLOR_WEIGHT: f64 = 0.6;

#[derive(Clone, Debug)]
pub(super) enum Scale {
    Pictures(ValueRange),
    Features(FeatureSpace),
}

impl Scale {
    /// 0 for equal frames, and about 1 for unrelated ones.
    pub(super) fn dissimilarity(&self, a: &Descriptor, b: &Descriptor) -> f64 {
        match (self, a, b) {
            (Self::Pictures(range), Descriptor::Picture(a), Descriptor::Picture(b)) => {
                range.dissimilarity(a, b)
            }
            (Self::Features(space), ..) => space.dissimilarity(a.vector(), b.vector()),
            _ => unreachable!("a stream has descriptors of one kind"),
        }
    }

    pub(super) fn value_range(&self) -> Option<ValueRange> {
        match self {
            Self::Pictures(range) => Some(*range),
            Self::Features(_) => None,
        }
    }
}

/// The range of luma in the pictures so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct ValueRange {
    pub(super) low: f64,
    high: f64,
    /// The caller's own distance from black to white.
    white: Option<f64>,
}

impl ValueRange {
    pub(super) fn new(white: Option<f64>) -> Self {
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY, white }
    }

    pub(super) fn observe(&mut self, picture: &Thumbnail) {
        (self.low, self.high) = (self.low.min(picture.range[0]), self.high.max(picture.range[1]));
    }

    /// Never 0, and never so small that rounding errors count.
    pub(super) fn span(&self) -> f64 {
        let least = (1e-9 * self.high.max(-self.low)).max(1e-50);
        self.white.unwrap_or(self.high - self.low).clamp(least, 1e50)
    }

    /// The least difference between two values that is not noise.
    pub(super) fn noise(&self) -> f64 {
        NOISE * self.span()
    }

    pub(super) fn dissimilarity(&self, a: &Thumbnail, b: &Thumbnail) -> f64 {
        self.differences(a, b).iter().sum()
    }

    /// One less the correlation of the pictures, which fades and changes of light leave alone, and
    /// a bounded term for their mean colours.
    pub(super) fn differences(&self, a: &Thumbnail, b: &Thumbnail) -> [f64; 2] {
        let Comparison { variances, pattern, color } = a.compare(b);
        // Variance that both share by this floor makes two flat or noisy pictures alike.
        let floor = self.noise().powi(2) + 3.0 * a.grain.min(b.grain);
        let [first, second] = variances.map(|variance| variance + floor);
        let correlation = 0.5 * (first + second - pattern) / (first.sqrt() * second.sqrt());
        [(1.0 - correlation).max(0.0), COLOR_WEIGHT * color / (color + first + second)]
    }

    /// Whether a picture with this `peak` shows nothing.
    pub(super) fn is_blank(&self, peak: f64) -> bool {
        peak <= BLANK * self.span()
    }

    /// `Clear` unless the picture shows nothing.
    pub(super) fn grade(&self, picture: &Thumbnail) -> Grade {
        let is_dark = picture.color.iter().all(|mean| mean.abs() <= BLACK * self.span());
        match self.is_blank(picture.peak) {
            true if is_dark => Grade::Black,
            true => Grade::Blank,
            false => Grade::Clear,
        }
    }
}
