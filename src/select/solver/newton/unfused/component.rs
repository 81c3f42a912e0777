//! One component of columns that some rows break, and those rows' deviations in it.

use faer::{Accum, Mat};

use super::deviations::Deviations;
use crate::graph::Graph;
use crate::linalg::{self, simd::add_scaled, slice_mut};
use crate::prox::tv::{TvPlan, Workspace};
use crate::run::{Result, Run};
use crate::select::solver::newton::FusedProblem;
use crate::select::solver::tasks::MIN_COLUMNS;

pub(in crate::select::solver::newton) struct UnfusedComponent {
    pub component: usize,
    /// The edges among its members, a unit of whose weight carries `capacity`.
    pub(super) graph: Graph,
    pub(super) capacity: f64,
    pub(super) masses: Vec<f64>,
    plan: TvPlan,
    /// F: each member less the mean.
    centered: Mat<f64>,
    /// The atoms whose squared score has a part here, and that part.
    pub(super) scores: Vec<(usize, f64)>,
    /// Whether `scores` were measured with no deviations, and so stand while there are none.
    measured_at_zero: bool,
    /// A: the atoms of the working set that may deviate here, rising, and their slots in it.
    atoms: Vec<usize>,
    pub slots: Vec<usize>,
    /// AᵀA and AᵀF.
    pub(super) gram: Mat<f64>,
    pub(super) correlations: Mat<f64>,
    /// One row for each of those atoms, and one column for each member.
    pub deviations: Mat<f64>,
}

impl UnfusedComponent {
    /// No atom but the `suspects` may break it.
    pub(super) fn new(
        fused: &FusedProblem,
        component: usize,
        graph: Graph,
        capacity: f64,
        suspects: &[usize],
        run: &Run,
    ) -> Result<Self> {
        let (problem, components) = (fused.problem, &fused.columns.components);
        let members = components.members(component);
        let masses: Vec<f64> = members.iter().map(|&member| problem.weights[member]).collect();
        let mut centered = problem.features.load(members, run)?;
        let mean = components.flows(component, centered.clone(), Some(problem.weights)).means;
        centered.col_iter_mut().for_each(|x| add_scaled(slice_mut(x), -1.0, mean.col_as_slice(0)));
        let mut unfused = Self {
            component,
            plan: TvPlan::prepare(&graph, Some(&masses), run)?,
            graph,
            capacity,
            masses,
            centered: centered.clone(),
            scores: Vec::new(),
            measured_at_zero: true,
            atoms: Vec::new(),
            slots: Vec::new(),
            gram: Mat::new(),
            correlations: Mat::zeros(0, members.len()),
            deviations: Mat::zeros(0, members.len()),
        };
        unfused.measure(fused, &centered, suspects, run)?;
        Ok(unfused)
    }

    /// Keeps the atoms of a new working set that deviate or have a score here.
    pub fn update_atoms(
        &mut self,
        fused: &FusedProblem,
        working_set: &[usize],
        run: &Run,
    ) -> Result<()> {
        let deviates = |row: &usize| self.deviations.row(*row).iter().any(|&value| value != 0.0);
        let deviating = (0..self.atoms.len()).filter(deviates).map(|row| self.atoms[row]);
        self.slots = (deviating.chain(self.scores.iter().map(|&(atom, _)| atom)))
            .filter_map(|atom| working_set.binary_search(&atom).ok())
            .collect();
        self.slots.sort_unstable();
        self.slots.dedup();
        let atoms: Vec<usize> = self.slots.iter().map(|&slot| working_set[slot]).collect();
        if atoms == self.atoms {
            return Ok(());
        }
        let mut deviations = Mat::zeros(atoms.len(), self.masses.len());
        for (row, atom) in atoms.iter().enumerate() {
            if let Ok(old) = self.atoms.binary_search(atom) {
                deviations.row_mut(row).copy_from(self.deviations.row(old));
            }
        }
        let vectors = fused.atoms.load(&atoms, run)?;
        self.gram = linalg::symmetric_product(vectors.transpose(), vectors.as_ref(), run)?;
        self.correlations = linalg::product(vectors.transpose(), self.centered.as_ref(), run)?;
        (self.atoms, self.deviations) = (atoms, deviations);
        Ok(())
    }

    /// Whether deviations may have changed the scores since they were measured.
    pub(super) fn is_stale(&self) -> bool {
        !(self.measured_at_zero && self.atoms.is_empty())
    }

    /// Takes over an iterate's deviations, and the scores that they leave its atoms.
    pub fn accept(&mut self, deviations: &Deviations, lambda: f64) {
        self.deviations.copy_from(&deviations.values);
        self.measured_at_zero &= self.atoms.is_empty();
        self.scores.retain(|(atom, _)| self.atoms.binary_search(atom).is_err());
        for (&atom, excess) in self.atoms.iter().zip(deviations.excess.row_iter()) {
            self.scores.push((atom, excess.iter().map(|entry| (lambda * entry).powi(2)).sum()));
        }
    }

    /// Replaces correlations by their total-variation prox. False if that fuses them.
    pub(super) fn prox(
        &self,
        values: &mut [f64],
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<bool> {
        self.plan.apply(values, self.capacity, workspace, run)?;
        Ok(values.iter().any(|&value| value != values[0]))
    }

    /// F − AΔ.
    pub fn residual(&self, fused: &FusedProblem, run: &Run) -> Result<Mat<f64>> {
        let (mut residual, atoms) = (self.centered.clone(), fused.atoms.load(&self.atoms, run)?);
        let deviations = self.deviations.as_ref();
        linalg::multiply(residual.as_mut(), Accum::Add, atoms.as_ref(), deviations, -1.0, run)?;
        Ok(residual)
    }

    /// Measures the scores on `residual`, given that no atom but the `suspects` has any.
    pub(super) fn measure(
        &mut self,
        fused: &FusedProblem,
        residual: &Mat<f64>,
        suspects: &[usize],
        run: &Run,
    ) -> Result<()> {
        (self.scores, self.measured_at_zero) = (Vec::new(), self.atoms.is_empty());
        let workspace = &mut Workspace::default();
        for block in suspects.chunks(MIN_COLUMNS) {
            let atoms = fused.atoms.load(block, run)?;
            let mut correlations = linalg::product(residual.transpose(), atoms.as_ref(), run)?;
            for (values, &atom) in correlations.col_iter_mut().map(slice_mut).zip(block) {
                if self.prox(values, workspace, run)? {
                    let squares = values.iter().zip(&self.masses).map(|(x, mass)| mass * x * x);
                    self.scores.push((atom, squares.sum()));
                }
            }
        }
        Ok(())
    }
}
