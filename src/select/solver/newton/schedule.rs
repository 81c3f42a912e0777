//! How exactly, and in which precision, each round of Newton steps works, and when to give up.

/// Single precision reaches this gap, or by atom this share of the bound on a ratio's error.
const SINGLE_PRECISION_GAP: f64 = 2e-5;
const TYPICAL_ERROR: f64 = 0.02;
/// It is of no use once that bound passes this.
const MAX_SINGLE_ERROR: f64 = 2.0;
/// Even in double precision, steps by atom may lose no more than this share of `tol`.
const MAX_DOUBLE_ERROR: f64 = 0.1;
/// A round aims at this share of the last gap: the second once every violating atom has joined.
const GAP_SHARES: [f64; 2] = [0.5, 0.01];
/// Rounds in a row that may make no progress before a precision is given up.
const PATIENCE: usize = 4;

/// The gap at which Newton steps on a working set stop.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// This will do after one step, without which the next screen would find nothing new.
    after_a_step: f64,
    /// This will do at once.
    at_once: f64,
}

impl Goal {
    pub fn is_met(self, gap: f64, stepped: bool) -> bool {
        gap <= self.at_once || (stepped && gap <= self.after_a_step)
    }

    /// The share of λ to which the correlations in unfused components must converge.
    pub fn deviation_accuracy(self) -> f64 {
        (0.01 * self.after_a_step).max(0.2 * self.at_once)
    }
}

pub(super) struct Schedule {
    tol: f64,
    /// A bound on the error of any ratio in single precision.
    error: f64,
    /// Whether this round's steps work by atom.
    pub by_atom: bool,
    /// Whether single precision is still of use.
    pub single_precision: bool,
    /// Whether the working set has every atom whose score is above λ.
    pub is_complete: bool,
    gap: f64,
    least_gap: f64,
    stalls: usize,
}

impl Schedule {
    pub fn new(tol: f64, error: f64) -> Self {
        let (single_precision, is_complete, by_atom) = (error < MAX_SINGLE_ERROR, false, false);
        Self {
            tol,
            error,
            by_atom,
            single_precision,
            is_complete,
            gap: 1.0,
            least_gap: 1.0,
            stalls: 0,
        }
    }

    /// Whether steps by atom are exact enough.
    pub fn allows_by_atom(&self) -> bool {
        self.error * f64::EPSILON / f64::from(f32::EPSILON) < MAX_DOUBLE_ERROR * self.tol
    }

    fn single_precision_gap(&self) -> f64 {
        SINGLE_PRECISION_GAP.max(if self.by_atom { TYPICAL_ERROR * self.error } else { 0.0 })
    }

    fn goal(&self, at_once: f64) -> Goal {
        Goal { after_a_step: self.gap * GAP_SHARES[usize::from(self.is_complete)], at_once }
    }

    pub fn single_precision_goal(&self) -> Goal {
        self.goal(self.single_precision_gap().max(0.5 * self.tol))
    }

    /// After single precision, this mostly confirms what that reached.
    pub fn double_precision_goal(&self) -> Goal {
        self.goal(self.tol * if self.single_precision { 0.9 } else { 0.5 })
    }

    /// Whether a round that reached this gap within its working set could be the last.
    pub fn may_finish(&self, gap: f64) -> bool {
        self.is_complete && gap <= self.tol.max(self.single_precision_gap())
    }

    /// Notes a round's gap over all atoms. False once further rounds are futile.
    pub fn record(&mut self, gap: f64) -> bool {
        // The gap may rise for a while as the working set grows.
        let patience = if self.is_complete { PATIENCE } else { 8 * PATIENCE };
        self.stalls = if gap < 0.9 * self.least_gap { 0 } else { self.stalls + 1 };
        (self.gap, self.least_gap) = (gap.min(1.0), gap.min(self.least_gap));
        if self.stalls < patience {
            return true;
        }
        (self.stalls, self.least_gap) = (0, 1.0);
        std::mem::take(&mut self.single_precision)
    }
}
