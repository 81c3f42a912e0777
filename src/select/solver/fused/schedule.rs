//! How exactly, and in which precision, each round of the fused solve works, and when to give up.

/// Single precision reaches this gap.
const ROUGH_GAP: f64 = 2e-5;
/// A round aims at this share of the last gap: a small one once no atom is left waiting.
const GROWING: f64 = 0.5;
const COMPLETE: f64 = 0.01;
/// Rounds in a row that may bring nothing before a precision is given up.
const PATIENCE: usize = 4;

/// The gap at which Newton steps on a working set stop.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// This will do after one step, without which the next screen would find nothing new.
    aim: f64,
    /// This will do at once.
    enough: f64,
}

impl Goal {
    pub fn is_met(self, gap: f64, stepped: bool) -> bool {
        gap <= self.enough || (stepped && gap <= self.aim)
    }

    /// The share of λ to which the forces in the cracks must settle.
    pub fn accuracy(self) -> f64 {
        (0.01 * self.aim).max(0.2 * self.enough)
    }

    /// As far as single precision can take it.
    pub fn rough(self) -> Self {
        Self { enough: self.enough.max(ROUGH_GAP), ..self }
    }
}

pub(super) struct Schedule {
    tol: f64,
    /// Whether single precision is still of use.
    pub rough: bool,
    gap: f64,
    least_gap: f64,
    idle_rounds: usize,
    pub complete: bool,
}

impl Schedule {
    pub fn new(tol: f64, rough: bool) -> Self {
        Self { tol, rough, gap: 1.0, least_gap: 1.0, idle_rounds: 0, complete: false }
    }

    /// The gap to reach within the next working set, which is `complete` if it has every atom that
    /// pulls harder than λ.
    pub fn goal(&mut self, complete: bool) -> Goal {
        self.complete = complete;
        Goal { aim: self.gap * if complete { COMPLETE } else { GROWING }, enough: 0.5 * self.tol }
    }

    /// The goal in double precision, which mostly confirms what single precision reached.
    pub fn confirming(&self, goal: Goal) -> Goal {
        if self.rough { Goal { enough: 0.9 * self.tol, ..goal } } else { goal }
    }

    /// Whether a round that reached this gap among its own atoms could be the last.
    pub fn may_finish(&self, gap: f64) -> bool {
        self.complete && gap <= self.tol.max(ROUGH_GAP)
    }

    /// Notes a round's gap over all atoms. False once further rounds are futile.
    pub fn record(&mut self, gap: f64) -> bool {
        // The gap may rise for a while as the working set grows.
        let patience = if self.complete { PATIENCE } else { 8 * PATIENCE };
        self.idle_rounds = if gap < 0.9 * self.least_gap { 0 } else { self.idle_rounds + 1 };
        (self.gap, self.least_gap) = (gap.min(1.0), gap.min(self.least_gap));
        if self.idle_rounds < patience {
            return true;
        }
        (self.idle_rounds, self.least_gap) = (0, 1.0);
        std::mem::take(&mut self.rough)
    }
}
