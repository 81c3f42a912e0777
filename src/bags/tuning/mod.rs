//! What trains many models: self-tuning, nested cross-validation and the path.

mod folds;
pub(super) mod grid;
pub(super) mod path;
mod search;
pub(super) mod validation;
