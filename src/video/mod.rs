//! Keyframes of a video, from frames that arrive one at a time.
//!
//! A frame becomes a short vector (`thumbnail`, `vectors`). Its neighbours in time tell whether it
//! follows a cut or lies in a fade or dissolve (`timeline`, `transition`). A fixed number of frames
//! is kept (`store`), each standing for others like it (`spans`). SSDS picks among them, and
//! near-duplicates are pruned (`summary`, `scene`).

mod frame;
mod gauge;
mod moment;
mod scene;
mod spans;
mod store;
mod summarizer;
mod summary;
mod thumbnail;
mod timeline;
mod transition;
mod vectors;
mod window;

pub use frame::{Format, Frame};
pub use summarizer::{KeyframeOptions, Summarizer, keyframes};
pub use summary::Keyframes;
