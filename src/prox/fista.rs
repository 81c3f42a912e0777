//! Accelerated proximal gradient.
