//! What trains many models: the choice of pooling, self-tuning, cross-validation and the path.

mod choice;
mod fit;
mod folds;
pub(super) mod grid;
mod held_out;
pub(super) mod path;
mod search;
pub(super) mod validation;
