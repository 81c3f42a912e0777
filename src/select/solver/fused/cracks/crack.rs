//! One group of columns that some rows break, and those rows' offsets in it.

use faer::{Accum, Mat};

use super::offsets::Offsets;
use crate::graph::Graph;
use crate::linalg::simd::add_scaled;
use crate::linalg::{self, slice_mut};
use crate::prox::tv::{TvPlan, Workspace};
use crate::run::{Result, Run};
use crate::select::solver::fused::Fused;

/// Atoms that are read at a time.
const BLOCK: usize = 256;

pub(in crate::select::solver::fused) struct Crack {
    pub group: usize,
    /// The edges among the group's members, a unit of whose weight carries `capacity`.
    pub graph: Graph,
    pub capacity: f64,
    pub masses: Vec<f64>,
    plan: TvPlan,
    /// F: each member less the group's mean.
    within: Mat<f64>,
    /// The atoms that pull here, with the squares of their pulls.
    pub(super) pulls: Vec<(usize, f64)>,
    /// Whether `pulls` were measured with no offsets, and so stand while there are none.
    untouched: bool,
    /// A: the atoms of the working set that may have offsets here, rising, and their places in it.
    atoms: Vec<usize>,
    pub slots: Vec<usize>,
    /// AᵀA and AᵀF.
    pub gram: Mat<f64>,
    pub forces: Mat<f64>,
    /// One row for each of those atoms, and one column for each member.
    pub offsets: Mat<f64>,
}

impl Crack {
    /// No atom but the `suspects` may pull here.
    pub(super) fn new(
        fused: &Fused,
        group: usize,
        graph: Graph,
        capacity: f64,
        suspects: &[usize],
        run: &Run,
    ) -> Result<Self> {
        let (Fused { problem, targets, .. }, size) = (fused, graph.nodes());
        let members = targets.groups.members(group);
        let masses: Vec<f64> = members.iter().map(|&member| problem.weights[member]).collect();
        let mut within = problem.features.load(members, run)?;
        let mean = targets.groups.fusion(group, within.clone(), Some(problem.weights)).means;
        (0..size).for_each(|j| add_scaled(within.col_as_slice_mut(j), -1.0, mean.col_as_slice(0)));
        let mut crack = Self {
            group,
            plan: TvPlan::prepare(&graph, Some(&masses), run)?,
            graph,
            capacity,
            masses,
            within,
            pulls: Vec::new(),
            untouched: true,
            atoms: Vec::new(),
            slots: Vec::new(),
            gram: Mat::new(),
            forces: Mat::zeros(0, size),
            offsets: Mat::zeros(0, size),
        };
        crack.measure(fused, &crack.within.clone(), suspects, run)?;
        Ok(crack)
    }

    /// Gives offsets to the atoms of a working set that pull here, and takes them from those that
    /// have no use for them.
    pub fn renew(&mut self, fused: &Fused, working: &[usize], run: &Run) -> Result<()> {
        let in_use = |row: &usize| self.offsets.row(*row).iter().any(|&offset| offset != 0.0);
        let used = (0..self.atoms.len()).filter(in_use).map(|row| self.atoms[row]);
        self.slots = (used.chain(self.pulls.iter().map(|pull| pull.0)))
            .filter_map(|atom| working.binary_search(&atom).ok())
            .collect();
        self.slots.sort_unstable();
        self.slots.dedup();
        let atoms: Vec<usize> = self.slots.iter().map(|&slot| working[slot]).collect();
        if atoms == self.atoms {
            return Ok(());
        }
        let mut offsets = Mat::zeros(atoms.len(), self.masses.len());
        for (row, atom) in atoms.iter().enumerate() {
            if let Ok(old) = self.atoms.binary_search(atom) {
                offsets.row_mut(row).copy_from(self.offsets.row(old));
            }
        }
        let vectors = fused.atoms.load(&atoms, run)?;
        self.gram = linalg::symmetric_product(vectors.transpose(), vectors.as_ref(), run)?;
        self.forces = linalg::product(vectors.transpose(), self.within.as_ref(), run)?;
        (self.atoms, self.offsets) = (atoms, offsets);
        Ok(())
    }

    /// Whether offsets may have changed the pulls since they were measured.
    pub(super) fn has_moved(&self) -> bool {
        !(self.untouched && self.atoms.is_empty())
    }

    /// Takes over the offsets of a fit, and the pulls that they leave its atoms.
    pub fn accept(&mut self, offsets: &Offsets, lambda: f64) {
        self.offsets.copy_from(&offsets.values);
        self.untouched &= self.atoms.is_empty();
        self.pulls.retain(|pull| self.atoms.binary_search(&pull.0).is_err());
        for (&atom, excess) in self.atoms.iter().zip(offsets.excess.row_iter()) {
            self.pulls.push((atom, excess.iter().map(|entry| (lambda * entry).powi(2)).sum()));
        }
    }

    /// Takes from `forces` what the edges can carry. False if that levels them.
    pub fn shrink(&self, forces: &mut [f64], space: &mut Workspace, run: &Run) -> Result<bool> {
        self.plan.apply(forces, self.capacity, space, run)?;
        Ok(forces.iter().any(|&force| force != forces[0]))
    }

    /// What the offsets leave of each member less the mean.
    pub fn residual(&self, fused: &Fused, run: &Run) -> Result<Mat<f64>> {
        let (mut residual, atoms) = (self.within.clone(), fused.atoms.load(&self.atoms, run)?);
        let offsets = self.offsets.as_ref();
        linalg::multiply(residual.as_mut(), Accum::Add, atoms.as_ref(), offsets, -1.0, run)?;
        Ok(residual)
    }

    /// Measures the pulls on `residual`, given that no atom but the `suspects` has any.
    pub(super) fn measure(
        &mut self,
        fused: &Fused,
        residual: &Mat<f64>,
        suspects: &[usize],
        run: &Run,
    ) -> Result<()> {
        (self.pulls, self.untouched) = (Vec::new(), self.atoms.is_empty());
        let space = &mut Workspace::default();
        for block in suspects.chunks(BLOCK) {
            let atoms = fused.atoms.load(block, run)?;
            let mut forces = linalg::product(residual.transpose(), atoms.as_ref(), run)?;
            for (force, &atom) in forces.col_iter_mut().map(slice_mut).zip(block) {
                if self.shrink(force, space, run)? {
                    let squares = force.iter().zip(&self.masses).map(|(f, mass)| mass * f * f);
                    self.pulls.push((atom, squares.sum()));
                }
            }
        }
        Ok(())
    }
}
