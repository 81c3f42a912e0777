//! The groups of columns whose edges do not hold for every row.
//!
//! In such a *crack* a row is its mean plus *offsets* that sum to zero. Means and offsets are
//! orthogonal, so they meet only in the row's norm: the means fit the group's mean as before, and
//! the offsets fit what lies within the group. An atom a then pulls harder, by the norm of the
//! total-variation prox of aᵀR in each crack. That is zero for all but a few atoms.

mod crack;
mod offsets;

pub(super) use self::crack::Crack;
pub(super) use self::offsets::Relief;
use super::Fused;
use super::overloads::Overloads;
use crate::run::{Result, Run};

/// With offsets in play for more than this share of V, or this many in all, ADMM is the better way.
const MAX_SHARE: f64 = 0.15;
const MAX_OFFSETS: f64 = 2e7;

#[derive(Default)]
pub(super) struct Cracks {
    capacity: f64,
    /// The atoms that could have a row.
    probes: Vec<usize>,
    pub all: Vec<Crack>,
}

impl Cracks {
    /// The cracks if a unit of edge weight carries `capacity`, unless there are too many.
    pub fn find(fused: &Fused, capacity: f64, run: &Run) -> Result<Option<Self>> {
        let Fused { problem, atoms, targets, .. } = fused;
        let doubtful = targets.doubtful(capacity);
        if doubtful.is_empty() {
            return Ok(Some(Self::default()));
        }
        let is_probe = |atom: &usize| problem.candidates.get(*atom).is_none_or(|&is| is);
        let probes: Vec<usize> = (0..atoms.count()).filter(is_probe).collect();
        let entries = probes.len() as f64 * problem.weights.len() as f64;
        let most = (MAX_SHARE * entries).min(MAX_OFFSETS) as usize;
        let mut overloads = Overloads::new(fused, &probes, capacity);
        for &group in &doubtful {
            let vectors = problem.features.load(targets.groups.members(group), run)?;
            let loads = targets.groups.fusion(group, vectors, Some(problem.weights)).loads();
            if !overloads.add(loads.as_ref(), most, run)? {
                return Ok(None);
            }
        }
        if overloads.flush(run)? > most {
            return Ok(None);
        }
        let found = doubtful.into_iter().zip(overloads.finish(run)?);
        let (groups, suspects): (Vec<_>, Vec<_>) = found.filter(|pair| !pair.1.is_empty()).unzip();
        let graphs = targets.groups.subgraphs(&problem.similarity, &groups)?;
        let each = groups.into_iter().zip(graphs).zip(suspects);
        let mut all = run.map(each, |((group, graph), suspects)| {
            Crack::new(fused, group, graph, capacity, &suspects, run)
        })?;
        all.retain(|crack| !crack.pulls.is_empty());
        Ok(Some(Self { capacity, probes, all }))
    }

    /// Adds what each atom pulled here, when last measured, to its squared pull.
    pub fn add_to(&self, pulls: &mut [f64]) {
        for &(atom, pull) in self.all.iter().flat_map(|crack| &crack.pulls) {
            pulls[atom] += pull;
        }
    }

    /// Measures every atom's pull on what the offsets leave.
    pub fn screen(&mut self, fused: &Fused, run: &Run) -> Result<()> {
        let moved: Vec<&mut Crack> =
            self.all.iter_mut().filter(|crack| crack.has_moved()).collect();
        let residuals = run.map(&moved, |crack| crack.residual(fused, run))?;
        let mut overloads = Overloads::new(fused, &self.probes, self.capacity);
        for (crack, residual) in moved.iter().zip(&residuals) {
            let weights = Some(fused.problem.weights);
            let loads = fused.targets.groups.fusion(crack.group, residual.clone(), weights).loads();
            overloads.add(loads.as_ref(), usize::MAX, run)?;
        }
        let each = moved.into_iter().zip(residuals).zip(overloads.finish(run)?);
        run.for_each(each, |((crack, residual), suspects)| {
            crack.measure(fused, &residual, &suspects, run)
        })
    }
}
