//! The components of columns that some rows do not keep fused.
//!
//! In such a component a row is its mean plus *deviations* that sum to zero. Means and deviations
//! are orthogonal, so they meet only in the row's norm: the means fit the component's mean as before,
//! and the deviations fit what lies within it. An atom's squared dual score then grows by the squared
//! norm of the total-variation prox of aᵀR in each component. That is zero for all but a few atoms.

mod component;
mod deviations;

pub(super) use self::component::UnfusedComponent;
pub(super) use self::deviations::DeviationTerms;
use super::FusedProblem;
use super::violations::violating_atoms;
use crate::run::{Result, Run};

/// If deviations could fill more than this share of V, or this many entries, ADMM is the better way.
const MAX_SHARE: f64 = 0.15;
const MAX_ENTRIES: f64 = 2e7;

#[derive(Default)]
pub(super) struct Unfused {
    capacity: f64,
    /// The atoms that could have a row.
    candidates: Vec<usize>,
    pub components: Vec<UnfusedComponent>,
}

impl Unfused {
    /// Those that break if a unit of edge weight carries `capacity`, unless there are too many.
    pub fn find(fused: &FusedProblem, capacity: f64, run: &Run) -> Result<Option<Self>> {
        let FusedProblem { problem, atoms, columns, .. } = fused;
        let is_candidate = |atom: &usize| problem.candidates.get(*atom).is_none_or(|&is| is);
        let candidates: Vec<usize> = (0..atoms.count()).filter(is_candidate).collect();
        let entries = candidates.len() as f64 * problem.weights.len() as f64;
        let limit = (MAX_SHARE * entries).min(MAX_ENTRIES) as usize;
        let doubtful = columns.may_break(capacity);
        let congestions =
            doubtful.iter().map(|&own| Ok(fused.column_flows(own, run)?.congestions()));
        let found = violating_atoms(fused, &candidates, congestions, capacity, limit, run)?;
        let Some(found) = found else { return Ok(None) };
        let (broken, suspects): (Vec<_>, Vec<_>) =
            doubtful.into_iter().zip(found).filter(|(_, atoms)| !atoms.is_empty()).unzip();
        let graphs = columns.components.subgraphs(&problem.similarity, &broken)?;
        let each = broken.into_iter().zip(graphs).zip(suspects);
        let mut components = run.map(each, |((component, graph), suspects)| {
            UnfusedComponent::new(fused, component, graph, capacity, &suspects, run)
        })?;
        components.retain(|component| !component.scores.is_empty());
        Ok(Some(Self { capacity, candidates, components }))
    }

    /// Adds these components' part, as last measured, to each atom's squared score.
    pub fn add_scores(&self, scores: &mut [f64]) {
        for &(atom, score) in self.components.iter().flat_map(|component| &component.scores) {
            scores[atom] += score;
        }
    }

    /// Measures that part again wherever deviations may have changed it.
    pub fn screen(&mut self, fused: &FusedProblem, run: &Run) -> Result<()> {
        let stale: Vec<_> = self.components.iter_mut().filter(|own| own.is_stale()).collect();
        let residuals = run.map(&stale, |own| own.residual(fused, run))?;
        let (components, weights) = (&fused.columns.components, Some(fused.problem.weights));
        let congestions = stale.iter().zip(&residuals).map(|(own, residual)| {
            Ok(components.flows(own.component, residual.clone(), weights).congestions())
        });
        let found =
            violating_atoms(fused, &self.candidates, congestions, self.capacity, usize::MAX, run)?;
        let each = stale.into_iter().zip(residuals).zip(found.unwrap_or_default());
        run.for_each(each, |((own, residual), suspects)| {
            own.measure(fused, &residual, &suspects, run)
        })
    }
}
