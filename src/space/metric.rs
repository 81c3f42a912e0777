//! The metrics.

use crate::run::choice;

choice! {
    /// How far apart two samples are.
    pub enum Metric {
        /// The straight-line distance.
        Euclidean = "euclidean",
        /// The Euclidean distance between the samples scaled to unit length: √(2 − 2 cos).
        Cosine = "cosine",
        /// The caller gives the distances in place of samples.
        Precomputed = "precomputed",
    }
}
