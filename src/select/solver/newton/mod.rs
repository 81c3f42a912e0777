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

use faer::Mat;

use self::atoms::Atoms;
use self::columns::Columns;
use self::screen::Screen;
pub(super) use self::solver::NewtonSolver;
use super::problem::Problem;
use super::tree_flows::TreeFlows;
use crate::linalg::convert;
use crate::run::{Result, Run, memory};

/// So few candidates for the greatest score are simply measured.
const FEW_RIVALS: usize = 16;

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
        let total = self.columns.total_scatter();
        if first == 0 { total } else { total.get(first.., first..).to_owned() }
    }

    /// ½‖X‖², the objective at V = 0.
    pub fn unexplained(&self) -> f64 {
        let first = self.problem.features.constraints;
        let diagonals = [&self.columns.between, &self.columns.within].map(|part| part.diagonal());
        0.5 * diagonals.iter().flat_map(|part| part.column_vector().iter().skip(first)).sum::<f64>()
    }

    /// λ0 = max ‖xᵢᵀX‖ over the candidates.
    pub fn lambda_max(&self, run: &Run) -> Result<f64> {
        let Self { problem: Problem { features, candidates, .. }, atoms, columns, screen } = self;
        let mut scatter = columns.total_scatter();
        scatter.get_mut(..features.constraints, ..).fill(0.0);
        scatter.get_mut(.., ..features.constraints).fill(0.0);
        let exact = |samples: &[usize]| {
            let scores = screen::exact(atoms, samples, None, scatter.as_ref(), run)?;
            Ok(scores.into_iter().fold(0.0, f64::max))
        };
        // The scores at V = 0 leave out the scatter within components, and hold a constraint's.
        let mut rivals = Vec::from_iter((0..features.count()).filter(|&i| candidates[i]));
        let (partial, within) = (&screen.at_zero, columns.within.norm_l2());
        let likeliest = rivals.iter().copied().max_by(|&a, &b| partial[a].total_cmp(&partial[b]));
        let at_least = exact(likeliest.as_slice())?;
        let at_most = |i: usize| partial[i] + screen.errors[i] + within * columns.squared_norm(i);
        rivals.retain(|&i| {
            Some(i) != likeliest && (features.constraints > 0 || at_most(i) > at_least)
        });
        // On a flat spectrum that leaves nearly all, so single precision thins them first.
        if rivals.len() > FEW_RIVALS {
            let form = convert(scatter.as_ref());
            let estimates = screen::quadratic_forms(atoms, &rivals, form.as_ref(), run)?;
            let error = |i: usize| screen.errors[i] + 1e-4 * within * columns.squared_norm(i);
            let each = || rivals.iter().copied().zip(&estimates);
            let bar = each().map(|(i, score)| score - error(i)).fold(at_least, f64::max);
            rivals = each().filter(|&(i, score)| score + error(i) >= bar).map(|(i, _)| i).collect();
        }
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
