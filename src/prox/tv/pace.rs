//! Checks for cancellation, spaced by work. Each reads the clock, which would show in the many
//! calls on small graphs.

use super::BATCH;
use crate::run::{Result, Run};

#[inline(always)]
pub fn check_if_large(work: usize, run: &Run) -> Result<()> {
    if work >= BATCH { run.check() } else { Ok(()) }
}

/// Checks for cancellation once in a batch of steps, counted from 0.
#[inline(always)]
pub fn check_at(step: usize, run: &Run) -> Result<()> {
    check_if_large(step % BATCH + 1, run)
}

/// Checks for cancellation once in a batch of steps, for work that comes in uneven amounts.
pub struct Pace<'a, 'run> {
    run: &'a Run<'run>,
    unchecked: usize,
}

impl<'a, 'run> Pace<'a, 'run> {
    pub fn new(run: &'a Run<'run>) -> Self {
        Self { run, unchecked: 0 }
    }

    #[inline(always)]
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.unchecked += steps;
        if self.unchecked < BATCH {
            return Ok(());
        }
        self.unchecked = 0;
        self.run.check()
    }
}
