//! Finds the samples that matter: representatives of a collection, keyframes of a video, and the
//! instances that explain a bag's label.
//!
//! | verb | answers |
//! |---|---|
//! | [`select()`] | Which samples span this collection, rare kinds included? |
//! | [`prototypes()`] | Which k typical samples should I label or train on? |
//! | [`deduplicate`] | Which samples are copies of another? |
//! | [`assign`] | Which of these rows is each sample nearest to? |
//! | [`keyframes`], [`Summarizer`] | Which frames sum up this video? |
//! | [`Classifier`] | Which instances explain each bag's label? |
//!
//! Every verb takes a borrowed [`Matrix`] with one sample a row, its options, and a [`Run`] that
//! holds the threads and the progress callback. The modules hold the less common types.

pub mod bags;
pub mod data;
mod ffi;
pub mod graph;
// Public only for the benchmark of its kernels.
#[doc(hidden)]
pub mod linalg;
mod neighbors;
pub mod prox;
pub mod run;
pub mod select;
mod space;
pub mod video;

pub use bags::{BagOptions, Bags, Classifier, Labels, Output, Penalty, Pooling};
pub use data::{Elements, Indices, Matrix, f16};
pub use graph::{Graph, GraphOptions, dissimilarity_graph, similarity_graph};
pub use neighbors::Search;
pub use prox::tv::{TvPlan, prox_tv};
pub use run::{Error, ErrorKind, Progress, Report, Result, Run, Solver};
pub use select::prototypes::{Examples, PrototypeOptions, Prototypes, UNLABELED, prototypes};
pub use select::{
    AssignOptions, Assignment, DeduplicateOptions, Deduplication, Method, OutlierRule, Ranking,
    SelectOptions, Selection, assign, deduplicate, outlier_scores, select,
};
pub use space::kernel::KernelKind;
pub use space::{Metric, Moments};
pub use video::{Format, Frame, KeyframeOptions, Keyframes, Summarizer, keyframes};

#[cfg(test)]
#[path = "../tests/internal/mod.rs"]
mod tests;
