//! Progress of nested work, as a part of one stage.

use crate::run::{Result, Run};

/// A stretch of a named stage.
#[derive(Clone, Copy)]
pub(crate) struct Stage {
    name: &'static str,
    start: f64,
    width: f64,
}

impl Stage {
    pub fn new(name: &'static str) -> Self {
        Self { name, start: 0.0, width: 1.0 }
    }

    /// One of `count` equal parts.
    pub fn part(self, index: usize, count: usize) -> Self {
        let width = self.width / count as f64;
        Self { start: self.start + index as f64 * width, width, ..self }
    }

    /// What is left after this share.
    pub fn after(self, fraction: f64) -> Self {
        Self { width: self.width * (1.0 - fraction), ..self.at(fraction) }
    }

    /// A stretch of no length, at this share of the way.
    pub fn at(self, fraction: f64) -> Self {
        Self { start: self.start + self.width * fraction.clamp(0.0, 1.0), width: 0.0, ..self }
    }

    /// Reports the share of this stretch that is done, and fails if the call was cancelled.
    pub fn report(self, fraction: f64, run: &Run) -> Result<()> {
        run.progress(self.name, self.at(fraction).start)
    }
}
