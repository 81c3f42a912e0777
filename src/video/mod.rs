//! Keyframes of a video, from frames that arrive one at a time.
//!
//! While the video streams, each frame becomes a descriptor (`thumbnail` or `features`). The frames
//! about it tell whether it starts a shot or lies in a transition (`timeline`, `transition`), and a
//! bounded number of frames is kept (`store`).
//!
//! When keyframes are asked for, still shots are split into segments where a part of the picture
//! changes (`local_change`), and each segment gets the keyframes that it needs (`scenes`). For a
//! given count they are medoids instead (`summary`), in the space of `embedding`.
//!
//! No threshold is in the frames' own units. Each is a share of what `scale` measures.

mod embedding;
mod features;
mod frame;
mod local_change;
mod record;
mod scale;
mod scenes;
mod store;
mod summarizer;
mod summary;
mod thumbnail;
mod timeline;
mod transition;

pub use frame::{Format, Frame};
pub use summarizer::{KeyframeOptions, Summarizer, keyframes};
pub use summary::Keyframes;
