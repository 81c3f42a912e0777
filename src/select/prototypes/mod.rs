//! Typical samples, by medoid swaps.
