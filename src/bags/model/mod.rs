//! A trained model: what it predicts, and its bytes.

pub(super) mod calibration;
pub(super) mod classifier;
pub(super) mod expansion;
mod format;
