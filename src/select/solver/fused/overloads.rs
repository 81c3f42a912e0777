//! Whether the flows that keep a group fused fit in its edges.

use faer::MatRef;

use crate::data::dense::{self, slice};
use crate::data::simd::dot;
use crate::run::{Result, Run, blocks};
use crate::select::solver::features::Features;

/// Loads that are checked against the samples in one pass.
const PENDING_LOADS: usize = 48;
const BLOCK: usize = 256;

/// Looks for a load f and a sample x with |xᵀf| above a capacity.
pub(super) struct Overloads<'a> {
    features: &'a Features<'a>,
    reach: f64,
    pending: Vec<f64>,
}

impl<'a> Overloads<'a> {
    /// No sample is longer than `reach`.
    pub fn new(features: &'a Features<'a>, reach: f64) -> Self {
        Self { features, reach, pending: Vec::new() }
    }

    /// Takes more loads. False may only mean that they wait for [`Overloads::any_pending`].
    pub fn any_in(&mut self, loads: MatRef<f64>, capacity: f64, run: &Run) -> Result<bool> {
        for load in loads.col_iter().map(slice) {
            // Cauchy-Schwarz clears most of them.
            if self.reach * dot(load, load).sqrt() <= capacity {
                continue;
            }
            self.pending.extend(load);
            if self.pending.len() == PENDING_LOADS * load.len()
                && self.any_pending(capacity, run)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn any_pending(&mut self, capacity: f64, run: &Run) -> Result<bool> {
        let (pending, dim) = (std::mem::take(&mut self.pending), self.features.dim());
        if pending.is_empty() {
            return Ok(false);
        }
        let loads = MatRef::from_column_major_slice(&pending, dim, pending.len() / dim);
        let found = run.map(blocks(self.features.count(), BLOCK), |range| {
            let samples = self.features.load(&range.collect::<Vec<_>>(), run)?;
            let flows = dense::product(samples.transpose(), loads, run)?;
            Ok(!flows.col_iter().flat_map(slice).all(|flow| flow.abs() <= capacity))
        })?;
        Ok(found.contains(&true))
    }
}
