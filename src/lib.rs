//! Finds the samples that matter: representatives of a collection, keyframes of a video, and the
//! instances that explain a bag's label.
//!
//! Every verb takes a borrowed [`data::Matrix`] with one sample a row, its options, and a
//! [`run::Run`] that holds the threads and the progress callback. Each module uses only those
//! listed before it: [`run`], [`data`], [`graph`], [`prox`], [`select`], [`bags`], [`video`],
//! [`ffi`].

pub mod bags;
pub mod data;
pub mod ffi;
pub mod graph;
#[doc(hidden)]
pub mod linalg;
#[doc(hidden)]
pub mod neighbors;
pub mod prox;
pub mod run;
pub mod select;
pub mod space;
pub mod video;
