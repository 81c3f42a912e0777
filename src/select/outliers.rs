//! Outlier scores.
