//! Video files, through the `ffmpeg` program.
//!
//! A first pass decodes every frame and shrinks it (`scan`). If pictures are wanted, a second
//! decodes the keyframes again at full size (`stills`), and `folder` writes them with a `sheet`.

mod ffmpeg;
mod folder;
mod picture;
mod scan;
mod sheet;
mod stills;

pub use folder::Folder;
pub use scan::{Video, scan};
