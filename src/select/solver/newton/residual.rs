//! The map T = λM⁻¹ from a sample to its residual.

use faer::{Accum, Mat};

use crate::linalg::{Real, multiply, product};
use crate::run::{Result, Run};

/// T = I − Q S Qᵀ, where Q is the identity if there is no span.
pub(super) struct ResidualMap<T = f64> {
    pub span: Option<Span<T>>,
    /// S.
    pub explained: Mat<T>,
}

/// The active atoms Q. M differs from λI only in their span.
pub(super) struct Span<T> {
    pub vectors: Mat<T>,
    /// CQ.
    pub scattered: Mat<T>,
    /// QᵀCQ.
    pub scatter: Mat<T>,
}

impl<T: Real> ResidualMap<T> {
    /// T · vectors.
    pub fn apply(&self, mut vectors: Mat<T>, run: &Run) -> Result<Mat<T>> {
        let Some(span) = self.span.as_ref().map(|span| span.vectors.as_ref()) else {
            vectors -= product(self.explained.as_ref(), vectors.as_ref(), run)?;
            return Ok(vectors);
        };
        let inside = product(span.transpose(), vectors.as_ref(), run)?;
        let explained = product(self.explained.as_ref(), inside.as_ref(), run)?;
        multiply(vectors.as_mut(), Accum::Add, span, explained.as_ref(), -1.0, run)?;
        Ok(vectors)
    }
}
