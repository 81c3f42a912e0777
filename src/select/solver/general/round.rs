//! One round of ADMM on a working set: how long it runs, in which precision, and when it checks.

use super::Explicit;
use super::check::Check;
use super::splitting::Splitting;
use super::stiffness::Stiffness;
use super::strands::Strands;
use crate::linalg::simd::dot;
use crate::linalg::{self, Real};
use crate::run::{Result, Run};

/// The most steps in the first round. Each round that uses them all gets a quarter more.
const FIRST_LENGTH: usize = 20;
const FIRST_CHECK: usize = 5;
/// Near the end, the absolute gap is about this multiple of the size of a step's move.
const GAP_RATIO: f64 = 100.0;
/// The greatest condition number at which changes are held in single precision.
const SINGLE_CONDITION: f64 = 3e4;

/// What each round learns for the next.
pub(super) struct Rounds {
    stiffness: Stiffness,
    /// The most steps in a round.
    length: usize,
    pub steps_left: usize,
}

impl Rounds {
    pub fn new(steps_left: usize) -> Self {
        Self { stiffness: Stiffness::new(), length: FIRST_LENGTH, steps_left }
    }

    /// Steps on from the `last` check until the gap within the working set is `goal`, the round is
    /// over or no steps are left.
    pub fn run(
        &mut self,
        explicit: &Explicit,
        strands: Strands,
        last: Check,
        goal: f64,
        run: &Run,
    ) -> Result<(Strands, Check)> {
        let stiffness = self.stiffness.of(explicit, &strands);
        let atoms = strands.samples.iter().map(|&sample| explicit.vectors.col_as_slice(sample));
        let condition: f64 = atoms.zip(&stiffness).map(|(atom, rho)| dot(atom, atom) / rho).sum();
        match condition < SINGLE_CONDITION {
            true => self.run_in::<f32>(explicit, strands, &stiffness, last, goal, run),
            false => self.run_in::<f64>(explicit, strands, &stiffness, last, goal, run),
        }
    }

    fn run_in<T: Real>(
        &mut self,
        explicit: &Explicit,
        strands: Strands,
        stiffness: &[f64],
        last: Check,
        goal: f64,
        run: &Run,
    ) -> Result<(Strands, Check)> {
        let atoms = linalg::columns(explicit.vectors.as_ref(), &strands.samples);
        // A check costs several steps, so it waits until the moves are small enough for the goal.
        let mut due = goal * last.objective / GAP_RATIO;
        let mut splitting =
            Splitting::<T>::new(explicit, strands, stiffness, &last.own_residual, run)?;
        drop(last);
        let (most, mut halfway, mut step) = (self.length.min(self.steps_left), None, 0);
        loop {
            let size = splitting.step(run)?;
            (step, self.steps_left) = (step + 1, self.steps_left - 1);
            if step == most / 2 {
                halfway = Some(splitting.strands.clone());
            }
            if (step < FIRST_CHECK || size > due) && step < most {
                continue;
            }
            if let Some(halfway) = halfway.take_if(|_| step == self.length) {
                self.length += self.length / 4;
                self.stiffness.adapt(stiffness, &halfway, &splitting.strands);
            }
            // The least-squares half is the closer to dual feasibility.
            let guide = explicit.residual(atoms.as_ref(), splitting.fitted_rows().as_ref(), run)?;
            let own = explicit.residual(atoms.as_ref(), splitting.strands.rows(), run)?;
            let check = Check::new(explicit, &splitting.strands, own, guide, goal, run)?;
            if check.gap() <= goal || step == most {
                return Ok((splitting.strands, check));
            }
            due = size * (goal / check.gap()).min(0.5);
        }
    }
}
