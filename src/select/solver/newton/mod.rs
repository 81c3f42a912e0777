//! Newton's method on the problem with its edges fused, which is SDS on the components' means.
//!
//! The [`solver`] alternates between Newton steps on the problem [`restricted`] to a working set of
//! [`atoms`], and a [`screen`] of all the others, which gives the duality gap and the atoms to add.
//! Early rounds run in single precision; the gap that ends the solve is taken in double precision.
//!
//! Where a few rows break the edges between [`columns`], those [`unfused`] components are solved
//! along with the means. The result solves the whole problem if the [`diversity`] edges stay fused,
//! as they nearly always do at the default weights.

mod atoms;
mod columns;
mod diversity;
mod gram;
mod residual;
mod restricted;
mod schedule;
mod screen;
mod solver;
mod system;
mod unfused;
mod violations;
mod working_set;

use std::borrow::Cow;

use faer::Mat;

use self::atoms::Atoms;
use self::columns::Columns;
use self::screen::Screen;
pub(super) use self::solver::NewtonSolver;
use super::problem::Problem;
use super::tree_flows::TreeFlows;
use crate::linalg::convert;
use crate::run::{Result, Run, memory};

/// The parts of the fused problem that no penalty changes.
pub(super) struct FusedProblem<'a> {
    problem: &'a Problem<'a>,
    atoms: Atoms<'a>,
    columns: Columns,
    screen: Screen,
}

impl<'a> FusedProblem<'a> {
    pub fn new(problem: &'a Problem<'a>, run: &Run) -> Result<Self> {
        // The components, norms, bounds and rankings: a few words for each sample and each edge.
        let edges = problem.similarity.edges().len() + problem.dissimilarity.edges().len();
        memory::ensure::<f64>(&[24 * problem.weights.len() + 8 * edges], "the solver")?;
        let (atoms, columns) = (Atoms::new(problem, run)?, Columns::new(problem, run)?);
        let screen = Screen::new(&atoms, &columns, run)?;
        Ok(Self { problem, atoms, columns, screen })
    }

    /// Σ weight · x xᵀ over the samples, without any constraint's coordinate.
    pub fn scatter(&self) -> Mat<f64> {
        let first = self.problem.features.constraints;
        self.columns.total_scatter().get(first.., first..).to_owned()
    }

    /// ½‖X‖², the objective at V = 0.
    pub fn unexplained(&self) -> f64 {
        0.5 * self.scatter().diagonal().column_vector().sum()
    }

    /// λ0 = max ‖xᵢᵀX‖ over the candidates.
    pub fn lambda_max(&self, run: &Run) -> Result<f64> {
        let Self { problem: Problem { features, candidates, .. }, atoms, columns, screen } = self;
        let (mut scatter, mut estimates) = (columns.total_scatter(), Cow::from(&screen.at_zero));
        if features.constraints > 0 {
            scatter.get_mut(..features.constraints, ..).fill(0.0);
            scatter.get_mut(.., ..features.constraints).fill(0.0);
            let (all, form) = (Vec::from_iter(0..atoms.count()), convert(scatter.as_ref()));
            estimates = screen::quadratic_forms(atoms, &all, form.as_ref(), run)?.into();
        }
        let exact = |samples: &[usize]| {
            let scores = screen::exact(atoms, samples, None, scatter.as_ref(), run)?;
            Ok(scores.into_iter().fold(0.0, f64::max))
        };
        // The estimates leave out the scatter within components, so those near the top are redone.
        let candidates = || (0..features.count()).filter(|&i| candidates[i]);
        let likeliest = candidates().max_by(|&a, &b| estimates[a].total_cmp(&estimates[b]));
        let (at_least, within) = (exact(likeliest.as_slice())?, columns.within.norm_l2());
        let at_most = |i: usize| estimates[i] + screen.errors[i] + within * columns.squared_norm(i);
        let rivals: Vec<usize> =
            candidates().filter(|&i| Some(i) != likeliest && at_most(i) > at_least).collect();
        let largest = exact(&rivals)?.max(at_least).sqrt();
        Ok(if largest > features.noise * (features.count() as f64).sqrt() { largest } else { 0.0 })
    }

    /// The mean of a component of columns, and the flows that take its samples there.
    fn column_flows(&self, component: usize, run: &Run) -> Result<TreeFlows> {
        let components = &self.columns.components;
        let vectors = self.problem.features.load(components.members(component), run)?;
        Ok(components.flows(component, vectors, Some(self.problem.weights)))
    }
}
