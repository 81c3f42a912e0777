//! Kernels between samples, in blocks.
