//! The offsets that are best for given row norms η.
//!
//! In each crack, with F its members less their mean and Δᵢ the offsets of atom i:
//!
//! ```text
//! minimise   ½‖F − AΔ‖² + Σ λ ‖Δᵢ‖² / 2ηᵢ + Σ TV(Δᵢ)
//! ```
//!
//! One atom's best offsets are a multiple of a prox. Sweeps over the atoms stop when no force moves
//! by more than a given share of λ.

use faer::{Accum, Mat, MatMut};

use super::Crack;
use crate::linalg::simd::add_scaled;
use crate::linalg::{self, Real, product, slice};
use crate::prox::tv::Workspace;
use crate::run::{Result, Run};

/// The next Newton step carries on from where these end.
const MAX_SWEEPS: usize = 20;
/// Atoms between checks for cancellation.
const CHECK_INTERVAL: usize = 64;

/// One crack's offsets at one η. Each matrix has a row for each of the crack's atoms.
pub(in crate::select::solver::fused) struct Offsets {
    pub(super) values: Mat<f64>,
    /// AᵀR.
    forces: Mat<f64>,
    /// What the edges leave of each force, over λ and times the root of each mass.
    pub(super) excess: Mat<f64>,
}

/// The offsets in every crack, and what they add to a fit. Lists are by atom of the working set.
#[derive(Default)]
pub(in crate::select::solver::fused) struct Relief {
    pub offsets: Vec<Offsets>,
    /// ‖Δᵢ‖².
    pub squares: Vec<f64>,
    pub gains: Vec<f64>,
    /// The changes in ⟨R, X⟩ and in ‖R‖².
    pub alignment: f64,
    pub energy: f64,
    /// Σ TV(Δᵢ).
    pub variation: f64,
}

impl Relief {
    /// The best offsets for `eta`, starting from an earlier relief's or else from the cracks' own.
    pub fn new(
        cracks: &[Crack],
        eta: &[f64],
        lambda: f64,
        accuracy: f64,
        from: Option<&Self>,
        run: &Run,
    ) -> Result<Self> {
        let start = |(at, crack): (usize, &Crack)| Offsets {
            values: from.map_or(&crack.offsets, |from| &from.offsets[at].values).clone(),
            forces: crack.forces.clone(),
            excess: Mat::zeros(crack.slots.len(), crack.masses.len()),
        };
        let mut offsets: Vec<Offsets> = cracks.iter().enumerate().map(start).collect();
        run.for_each_with(
            offsets.iter_mut().zip(cracks),
            Workspace::default,
            |space, (offsets, crack)| offsets.settle(crack, eta, lambda, accuracy, space, run),
        )?;
        let zeros = vec![0.0; eta.len()];
        let mut relief = Self { squares: zeros.clone(), gains: zeros, ..Self::default() };
        offsets.into_iter().zip(cracks).for_each(|(offsets, crack)| relief.add(offsets, crack));
        Ok(relief)
    }

    fn add(&mut self, offsets: Offsets, crack: &Crack) {
        let Offsets { values, forces, excess } = &offsets;
        for (i, &slot) in crack.slots.iter().enumerate() {
            for (j, mass) in crack.masses.iter().enumerate() {
                let weighed = mass * values[(i, j)];
                self.gains[slot] += excess[(i, j)].powi(2);
                self.squares[slot] += weighed * values[(i, j)];
                self.alignment -= weighed * crack.forces[(i, j)];
                self.energy -= weighed * (crack.forces[(i, j)] + forces[(i, j)]);
            }
            for edge in crack.graph.edges() {
                let step = values[(i, edge.from as usize)] - values[(i, edge.to as usize)];
                self.variation += crack.capacity * edge.weight * step.abs();
            }
        }
        self.offsets.push(offsets);
    }

    /// Adds half the offsets' Hessian in η, among the `free` atoms.
    pub fn add_half_hessian<T: Real>(
        &self,
        mut hessian: MatMut<T>,
        free: &[usize],
        cracks: &[Crack],
        eta: &[f64],
        lambda: f64,
        run: &Run,
    ) -> Result<()> {
        let each = self.offsets.iter().zip(cracks);
        for (slots, part) in
            run.map(each, |(own, crack)| own.half_hessian(crack, eta, lambda, run))?
        {
            let places: Vec<(usize, usize)> = (slots.iter().enumerate())
                .filter_map(|(own, slot)| Some((own, free.binary_search(slot).ok()?)))
                .collect();
            for &(b, col) in &places {
                places.iter().for_each(|&(a, row)| hessian[(row, col)] += T::narrow(part[(a, b)]));
            }
        }
        Ok(())
    }

    /// What the offsets add to the bracket that Newton's method minimises.
    pub fn value(&self, eta: &[f64], lambda: f64) -> f64 {
        let in_use = self.squares.iter().zip(eta).filter(|pair| *pair.0 > 0.0);
        (self.energy + 2.0 * self.variation) / lambda
            + in_use.map(|(square, eta)| square / eta).sum::<f64>()
    }
}

impl Offsets {
    fn settle(
        &mut self,
        crack: &Crack,
        eta: &[f64],
        lambda: f64,
        accuracy: f64,
        space: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        let (Crack { slots, gram, masses, .. }, Self { values, forces, excess }) = (crack, self);
        linalg::multiply_tile(forces.as_mut(), Accum::Add, gram.as_ref(), values.as_ref(), -1.0);
        let mut row = vec![0.0; masses.len()];
        for _ in 0..MAX_SWEEPS {
            let mut largest = 0.0f64;
            for (i, &slot) in slots.iter().enumerate() {
                if i % CHECK_INTERVAL == 0 {
                    run.check()?;
                }
                let own = gram[(i, i)];
                (0..row.len()).for_each(|j| row[j] = forces[(i, j)] + own * values[(i, j)]);
                let breaks = eta[slot] > 0.0 && crack.shrink(&mut row, space, run)?;
                let share = if breaks { eta[slot] / (eta[slot] * own + lambda) } else { 0.0 };
                for (j, force) in row.iter().enumerate() {
                    let fall =
                        std::mem::replace(&mut values[(i, j)], share * force) - share * force;
                    if fall != 0.0 {
                        add_scaled(forces.col_as_slice_mut(j), fall, slice(gram.col(i)));
                        largest = largest.max(own * fall.abs() * masses[j].sqrt());
                    }
                }
            }
            if largest <= accuracy * lambda {
                break;
            }
        }
        for i in 0..slots.len() {
            (0..row.len()).for_each(|j| row[j] = forces[(i, j)]);
            if crack.shrink(&mut row, space, run)? {
                (0..row.len()).for_each(|j| excess[(i, j)] = row[j] * masses[j].sqrt() / lambda);
            }
        }
        Ok(())
    }

    /// Half the Hessian in η, and the slots of the atoms that it is for. It takes each atom's
    /// offsets to keep their shape, which is exact where an atom breaks one edge.
    ///
    /// With W the excesses, S = AᵀA ∘ WWᵀ and D = diag(ηᵢ / ‖Wᵢ‖²), it is (λS⁻¹ + D)⁻¹.
    fn half_hessian(
        &self,
        crack: &Crack,
        eta: &[f64],
        lambda: f64,
        run: &Run,
    ) -> Result<(Vec<usize>, Mat<f64>)> {
        let shapes = product(self.excess.as_ref(), self.excess.transpose(), run)?;
        let pulling: Vec<usize> = (0..shapes.nrows()).filter(|&i| shapes[(i, i)] > 0.0).collect();
        let (slots, size) = (pulling.iter().map(|&i| crack.slots[i]).collect(), pulling.len());
        let entry = |of: &Mat<f64>, a: usize, b: usize| of[(pulling[a], pulling[b])];
        let mut hessian = Mat::from_fn(size, size, |a, b| {
            entry(&crack.gram, a, b) * entry(&shapes, a, b) / lambda
        });
        let roots: Vec<f64> =
            pulling.iter().map(|&i| (eta[crack.slots[i]] / shapes[(i, i)]).sqrt()).collect();
        let sides = Mat::from_fn(size, size, |a, b| roots[a] * hessian[(a, b)]);
        let system = Mat::from_fn(size, size, |a, b| sides[(a, b)] * roots[b] + f64::from(a == b));
        if let Some(inverse) = linalg::invert_positive(system, run)? {
            let solved = product(inverse.as_ref(), sides.as_ref(), run)?;
            linalg::multiply_tile(
                hessian.as_mut(),
                Accum::Add,
                sides.transpose(),
                solved.as_ref(),
                -1.0,
            );
        }
        Ok((slots, hessian))
    }
}
