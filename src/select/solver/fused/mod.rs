//! The problem with its edges fused, which is SDS on the groups' means.
//!
//! Rounds alternate between [`newton`] steps on a working set of atoms and a [`screen`] of all the
//! others, which gives the duality gap and the atoms to add. Early rounds run in single precision;
//! the gap that ends the solve is always taken in double precision.
//!
//! Where a few rows break the edges between columns, those [`cracks`] are solved along with the
//! means. The result solves the whole problem if the edges between [`rows`] hold, as they nearly
//! always do at the default weights.

mod atoms;
mod cracks;
mod newton;
mod overloads;
mod residual;
mod rounds;
mod rows;
mod schedule;
mod screen;
mod targets;

use faer::Mat;

use self::atoms::Atoms;
pub(super) use self::rounds::WorkingSet;
use self::screen::Screen;
use self::targets::Targets;
use super::problem::Problem;
use crate::linalg::convert;
use crate::linalg::simd::add_scaled;
use crate::run::{Result, Run, memory};

/// The parts of the fused problem that no penalty changes.
pub(super) struct Fused<'a> {
    problem: &'a Problem<'a>,
    atoms: Atoms<'a>,
    targets: Targets,
    screen: Screen,
}

impl<'a> Fused<'a> {
    pub fn new(problem: &'a Problem<'a>, run: &Run) -> Result<Self> {
        // The groups, lengths, bounds and rankings: a few words for each sample and each edge.
        let edges = problem.similarity.edges().len() + problem.dissimilarity.edges().len();
        memory::ensure::<f64>(&[24 * problem.weights.len() + 8 * edges], "the solver")?;
        let (atoms, targets) = (Atoms::new(problem, run)?, Targets::new(problem, run)?);
        let screen = Screen::new(&atoms, &targets, run)?;
        Ok(Self { problem, atoms, targets, screen })
    }

    /// Σ weight · x xᵀ over the samples, without any affine coordinate.
    #[allow(dead_code)]
    pub fn scatter(&self) -> Mat<f64> {
        let Targets { between, within, .. } = &self.targets;
        let total = if within.nrows() > 0 { between + within } else { between.clone() };
        let first = usize::from(self.problem.features.affine);
        total.get(first.., first..).to_owned()
    }

    /// ‖X‖², counting any affine coordinate.
    fn energy(&self) -> f64 {
        self.targets
            .lengths
            .iter()
            .zip(self.problem.weights)
            .map(|(length, weight)| length * weight)
            .sum()
    }

    /// The objective if no candidate has any pull.
    pub fn unexplained(&self) -> f64 {
        let ones =
            if self.problem.features.affine { self.problem.weights.iter().sum() } else { 0.0 };
        0.5 * (self.energy() - ones).max(0.0)
    }

    /// λ0 = max ‖xᵢᵀX‖ over the candidates.
    pub fn lambda_max(&self, run: &Run) -> Result<f64> {
        let Self { problem, atoms, targets, screen } = self;
        let without_ones;
        let (between, estimates) = if problem.features.affine {
            let mut between = targets.between.clone();
            between.row_mut(0).fill(0.0);
            between.col_mut(0).fill(0.0);
            let estimates =
                screen::quadratic_forms(atoms, convert(between.as_ref()).as_ref(), run)?;
            without_ones = (between, estimates);
            (&without_ones.0, &without_ones.1)
        } else {
            (&targets.between, &screen.base)
        };
        let exact = |samples: &[usize]| {
            let mut pulls = screen::exact(atoms, samples, None, between.as_ref(), run)?;
            if targets.within.nrows() > 0 {
                let rest = screen::exact(atoms, samples, None, targets.within.as_ref(), run)?;
                add_scaled(&mut pulls, 1.0, &rest);
            }
            Ok(pulls.into_iter().fold(0.0, f64::max))
        };
        // The estimates leave out the scatter within groups, so the few near the top are redone.
        let candidates = || (0..problem.features.count()).filter(|&i| problem.candidates[i]);
        let likeliest = candidates().max_by(|&a, &b| estimates[a].total_cmp(&estimates[b]));
        let at_least = exact(likeliest.as_slice())?;
        let within = screen::norm(targets.within.as_ref());
        let at_most = |i: usize| estimates[i] + screen.errors[i] + within * targets.lengths[i];
        let rivals: Vec<usize> =
            candidates().filter(|&i| Some(i) != likeliest && at_most(i) > at_least).collect();
        let largest = exact(&rivals)?.max(at_least).sqrt();
        let noise = problem.features.noise * (problem.features.count() as f64).sqrt();
        Ok(if largest > noise { largest } else { 0.0 })
    }
}
