//! What is remembered of a frame.

use std::sync::Arc;

use crate::linalg::simd::{dot, squared_distance};

/// A frame as a vector.
#[derive(Clone, Debug)]
pub(super) struct Look {
    pub(super) features: Arc<[f64]>,
    /// The vector's length; for a picture, the root mean square of its pixels.
    pub(super) brightness: f64,
    /// For a picture, the variance of its pixels.
    pub(super) contrast: f64,
    /// The part of `contrast` that lies inside any black bars.
    pub(super) detail: f64,
    /// For a picture, its mean luma and chroma.
    pub(super) color: [f64; 3],
}

impl Look {
    /// Of a vector that is no picture.
    pub(super) fn new(features: Vec<f64>) -> Self {
        let brightness = dot(&features, &features).sqrt();
        Self { features: features.into(), brightness, contrast: 0.0, detail: 0.0, color: [0.0; 3] }
    }

    /// Squared, as is every distance in this module.
    pub(super) fn distance(&self, other: &Self) -> f64 {
        squared_distance(&self.features, &other.features)
    }
}

/// A frame and its place in the stream.
#[derive(Clone, Debug)]
pub(super) struct Moment {
    pub(super) index: usize,
    pub(super) timestamp: f64,
    pub(super) look: Look,
    /// The distance from the frame before; 0 for the first.
    pub(super) step: f64,
}

/// How fit a frame is to be a keyframe, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    Clear,
    /// Part of a fade, a dissolve or a flash.
    Transition,
    Black,
}
