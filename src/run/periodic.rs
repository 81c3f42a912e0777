//! Checks for cancellation, spaced by work. Each reads the clock, which would show in a tight loop.

use super::{Result, Run};

/// Steps of a few nanoseconds between two checks.
const INTERVAL: usize = 1 << 14;

#[inline(always)]
pub(crate) fn check_if_large(steps: usize, run: &Run) -> Result<()> {
    if steps >= INTERVAL { run.check() } else { Ok(()) }
}

/// For a loop of even steps, counted from 0.
#[inline(always)]
pub(crate) fn check_at(step: usize, run: &Run) -> Result<()> {
    check_if_large(step % INTERVAL + 1, run)
}

/// For work that comes in uneven amounts.
pub(crate) struct PeriodicCheck<'a, 'run> {
    run: &'a Run<'run>,
    unchecked: usize,
}

impl<'a, 'run> PeriodicCheck<'a, 'run> {
    pub fn new(run: &'a Run<'run>) -> Self {
        Self { run, unchecked: 0 }
    }

    #[inline(always)]
    pub fn advance(&mut self, steps: usize) -> Result<()> {
        self.unchecked += steps;
        if self.unchecked < INTERVAL {
            return Ok(());
        }
        self.unchecked = 0;
        self.run.check()
    }
}
