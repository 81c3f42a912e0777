//! Keyframes of generated footage.

mod clips;
mod features;
mod input;
mod shots;
mod stream;
