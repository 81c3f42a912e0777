//! The bag classifier.
