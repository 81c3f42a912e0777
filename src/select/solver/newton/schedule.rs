//! How exactly, and in which precision, each round of Newton steps works, and when to give up.

/// Single precision reaches this gap.
const SINGLE_PRECISION_GAP: f64 = 2e-5;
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
    /// Whether single precision is still of use.
    pub single_precision: bool,
    /// Whether the working set has every atom whose score is above λ.
    pub is_complete: bool,
    gap: f64,
    least_gap: f64,
    stalls: usize,
}

impl Schedule {
    pub fn new(tol: f64, single_precision: bool) -> Self {
        Self { tol, single_precision, is_complete: false, gap: 1.0, least_gap: 1.0, stalls: 0 }
    }

    fn goal(&self, at_once: f64) -> Goal {
        Goal { after_a_step: self.gap * GAP_SHARES[usize::from(self.is_complete)], at_once }
    }

    pub fn single_precision_goal(&self) -> Goal {
        self.goal(SINGLE_PRECISION_GAP.max(0.5 * self.tol))
    }

    /// After single precision, this mostly confirms what that reached.
    pub fn double_precision_goal(&self) -> Goal {
        self.goal(self.tol * if self.single_precision { 0.9 } else { 0.5 })
    }

    /// Whether a round that reached this gap within its working set could be the last.
    pub fn may_finish(&self, gap: f64) -> bool {
        self.is_complete && gap <= self.tol.max(SINGLE_PRECISION_GAP)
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
