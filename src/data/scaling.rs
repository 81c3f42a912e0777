//! Standardising and PCA, learnt on training data.
