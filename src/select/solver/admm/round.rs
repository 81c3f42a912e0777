//! One round of ADMM on a working set: how long it runs, in which precision, and when it certifies.

use faer::MatRef;

use super::certificate::Certificate;
use super::iteration::Iteration;
use super::penalty::PenaltyRule;
use super::variables::Variables;
use crate::linalg::{Real, column_dots};
use crate::run::{Result, Run};
use crate::select::solver::dense::DenseProblem;

/// The most steps in the first round. Each round that uses them all gets a quarter more.
const FIRST_LENGTH: usize = 20;
const MIN_STEPS: usize = 5;
/// Near the end, the absolute gap is about this multiple of Σ ρ ‖DV − Z‖².
const GAP_RATIO: f64 = 100.0;
/// The greatest condition number at which changes are held in single precision.
const MAX_SINGLE_CONDITION: f64 = 3e4;

/// What each round passes to the next.
pub(super) struct Rounds {
    penalty: PenaltyRule,
    /// The most steps in a round.
    length: usize,
    pub steps_left: usize,
}

impl Rounds {
    pub fn new(steps_left: usize) -> Self {
        Self { penalty: PenaltyRule::new(), length: FIRST_LENGTH, steps_left }
    }

    /// Steps on from the `last` certificate until the gap within the working set is `goal`, the round
    /// is over or no steps are left.
    pub fn run(
        &mut self,
        dense: &DenseProblem,
        variables: &mut Variables,
        last: Certificate,
        goal: f64,
        run: &Run,
    ) -> Result<Certificate> {
        let curvatures = column_dots(variables.atoms.as_ref(), variables.atoms.as_ref());
        let rho = self.penalty.rho(dense, variables, &curvatures);
        let condition: f64 = curvatures.iter().zip(&rho).map(|(square, rho)| square / rho).sum();
        match condition < MAX_SINGLE_CONDITION {
            true => self.run_in::<f32>(dense, variables, &rho, last, goal, run),
            false => self.run_in::<f64>(dense, variables, &rho, last, goal, run),
        }
    }

    fn run_in<T: Real>(
        &mut self,
        dense: &DenseProblem,
        variables: &mut Variables,
        rho: &[f64],
        last: Certificate,
        goal: f64,
        run: &Run,
    ) -> Result<Certificate> {
        // A certificate costs several steps, so it waits until the primal residual is this small.
        let mut threshold = goal * last.objective / GAP_RATIO;
        let mut iteration = Iteration::<T>::new(dense, variables, rho, &last.residual, run)?;
        drop(last);
        let (most, mut halfway, mut step) = (self.length.min(self.steps_left), None, 0);
        loop {
            let primal_residual = iteration.step(run)?;
            let variables = &*iteration.variables;
            (step, self.steps_left) = (step + 1, self.steps_left - 1);
            if step == most / 2 {
                halfway = Some(variables.clone());
            }
            if (step < MIN_STEPS || primal_residual > threshold) && step < most {
                continue;
            }
            if let Some(halfway) = halfway.take_if(|_| step == self.length) {
                self.length += self.length / 4;
                self.penalty.adapt(rho, &halfway, variables);
            }
            // Z is sparse and so gives the objective, but V's residual is nearer dual feasibility.
            let residual_of =
                |rows: MatRef<f64>| dense.residual(variables.atoms.as_ref(), rows, run);
            let dual = residual_of(iteration.least_squares_rows().as_ref())?;
            let primal = residual_of(variables.rows())?;
            let certificate = Certificate::new(dense, variables, primal, dual, goal, run)?;
            if certificate.gap() <= goal || step == most {
                return Ok(certificate);
            }
            threshold = primal_residual * (goal / certificate.gap()).min(0.5);
        }
    }
}
