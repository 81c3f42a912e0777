//! Squared distances between samples, in blocks.
