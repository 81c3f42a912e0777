//! The bag classifier.

mod classifier;
mod input;
mod studies;
mod table;
