//! What is remembered of a frame.

use std::sync::Arc;

use super::thumbnail::Thumbnail;

/// A frame's content. One stream has descriptors of one kind.
#[derive(Clone, Debug)]
pub(super) enum Descriptor {
    Picture(Arc<Thumbnail>),
    Features(Arc<[f64]>),
}

impl Descriptor {
    pub(super) fn vector(&self) -> &[f64] {
        match self {
            Self::Picture(thumbnail) => &thumbnail.coarse,
            Self::Features(values) => values,
        }
    }

    pub(super) fn picture(&self) -> Option<&Thumbnail> {
        match self {
            Self::Picture(thumbnail) => Some(thumbnail),
            Self::Features(_) => None,
        }
    }
}

/// How fit a frame is to be a keyframe, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    Clear,
    /// Smeared by a sudden movement.
    Blurred,
    /// Part of a fade, a dissolve or a wipe.
    Blended,
    Flash,
    /// Of one flat colour.
    Blank,
    Black,
    /// The caller gave it a weight of 0.
    Unwanted,
}

/// A frame and its place in the stream.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub(super) index: usize,
    pub(super) timestamp: f64,
    pub(super) weight: f64,
    pub(super) descriptor: Descriptor,
    pub(super) grade: Grade,
}

impl Record {
    /// Among frames that show the same thing, the one with the most merit is the keyframe.
    pub(super) fn merit(&self) -> f64 {
        // A flat picture has no sharpness, yet its weight must still count.
        let sharpness = self.descriptor.picture().map_or(0.0, |picture| picture.sharpness);
        self.weight * if sharpness > 0.0 { sharpness } else { 1e-100 }
    }
}
