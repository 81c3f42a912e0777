//! Keyframes of generated footage.

mod clips;
mod features;
mod input;
mod local_change;
mod shots;
mod stream;
mod weights;
