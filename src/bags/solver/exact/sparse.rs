//! Chooses the Newton steps for the sparse penalties, by the size of the face.

use faer::Mat;

use super::active_set;
use super::face::face;
use super::newton::{Method, Step};
use super::problem::{Point, Problem};
use super::proximal::Proximal;
use crate::bags::solver::fit::Fit;
use crate::bags::solver::sparsity::Sparsity;
use crate::run::{Result, Run};

/// Active-set steps are fewer, but cost the cube of the face.
const MAX_ACTIVE_FACE: usize = 2500;
/// Proximal steps may raise the objective, so long as they beat the worst of this many.
const PROXIMAL_MEMORY: usize = 5;
/// While a step takes the objective below this share of what it was, any new weight would be a guess.
const PLUNGE: f64 = 0.85;

#[derive(Default)]
pub(super) struct Sparse {
    /// Once it has turned to proximal steps, it stays with them.
    proximal: Option<Proximal>,
    last_objective: f64,
    is_plunging: bool,
}

impl Method for Sparse {
    fn step(
        &mut self,
        problem: &mut Problem,
        point: &Point,
        fit: &Fit,
        pull: &Mat<f64>,
        gap: f64,
        run: &Run,
    ) -> Result<Step> {
        let objective = problem.objective(point, fit);
        self.is_plunging = gap >= 1.0 && objective < PLUNGE * self.last_objective;
        self.last_objective = objective;
        let face = face(problem, &point.weights, pull, self.is_plunging);
        let needs_proximal = match problem.sparsity {
            Sparsity::Exclusive(_) => face.len() > MAX_ACTIVE_FACE,
            sparsity => sparsity == Sparsity::Groups,
        };
        if needs_proximal && self.proximal.is_none() {
            self.proximal = Some(Proximal::new(problem, run)?);
        }
        match &mut self.proximal {
            Some(proximal) => proximal.step(problem, point, fit, pull, &face, run),
            None => active_set::step(problem, fit, face, run),
        }
    }

    fn memory(&self) -> usize {
        if self.proximal.is_some() { PROXIMAL_MEMORY } else { 1 }
    }

    fn shortened(&mut self) -> bool {
        self.proximal.as_mut().map(Proximal::damp).is_some() || self.is_plunging
    }
}
