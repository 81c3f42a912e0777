//! The deviations that are best for given row norms η, by block coordinate descent.
//!
//! In each unfused component, with F its members less their mean and Δᵢ the deviations of atom i:
//!
//! ```text
//! minimise   ½‖F − AΔ‖² + Σ λ ‖Δᵢ‖² / 2ηᵢ + Σ TV(Δᵢ)
//! ```
//!
//! One atom's best deviations are a multiple of a prox. Sweeps over the atoms stop when no
//! correlation moves by more than a given share of λ.

use faer::{Accum, Mat, MatMut};

use super::UnfusedComponent;
use crate::linalg::simd::add_scaled;
use crate::linalg::{self, Real, multiply_tile, product, slice};
use crate::prox::tv::{Workspace, total_variation};
use crate::run::{PeriodicCheck, Result, Run};
use crate::select::solver::problem::DualPoint;

/// The next Newton step carries on from where these end.
const MAX_SWEEPS: usize = 20;

/// One component's deviations at one η. Each matrix has a row for each of the component's atoms.
pub(in crate::select::solver::newton) struct Deviations {
    pub(super) values: Mat<f64>,
    /// AᵀR.
    correlations: Mat<f64>,
    /// W: what the edges cannot carry of each correlation, over λ and times the root of each mass.
    pub(super) excess: Mat<f64>,
}

/// The deviations in every component, and what they add to an iterate. Lists are by slot.
#[derive(Default)]
pub(in crate::select::solver::newton) struct DeviationTerms {
    pub by_component: Vec<Deviations>,
    /// ‖Δᵢ‖².
    pub squares: Vec<f64>,
    pub ratios: Vec<f64>,
    /// The changes in ⟨R, X⟩ and in ‖R‖².
    pub dual: DualPoint,
    /// Σ TV(Δᵢ).
    pub variation: f64,
}

impl DeviationTerms {
    /// The best deviations for `eta`, from those of `start` or else from the components' own.
    pub fn new(
        components: &[UnfusedComponent],
        eta: &[f64],
        lambda: f64,
        accuracy: f64,
        start: Option<&Self>,
        run: &Run,
    ) -> Result<Self> {
        let first = |(at, own): (usize, &UnfusedComponent)| Deviations {
            values: start.map_or(&own.deviations, |start| &start.by_component[at].values).clone(),
            correlations: own.correlations.clone(),
            excess: Mat::zeros(own.slots.len(), own.masses.len()),
        };
        let mut all: Vec<Deviations> = components.iter().enumerate().map(first).collect();
        let each = all.iter_mut().zip(components);
        run.for_each_with(each, Workspace::default, |workspace, (deviations, own)| {
            deviations.solve(own, eta, lambda, accuracy, workspace, run)
        })?;
        let zeros = vec![0.0; eta.len()];
        let mut terms = Self { squares: zeros.clone(), ratios: zeros, ..Self::default() };
        all.into_iter().zip(components).for_each(|(deviations, own)| terms.add(deviations, own));
        Ok(terms)
    }

    fn add(&mut self, deviations: Deviations, own: &UnfusedComponent) {
        let Deviations { values, correlations, excess } = &deviations;
        for (i, &slot) in own.slots.iter().enumerate() {
            for (j, mass) in own.masses.iter().enumerate() {
                let (weighted, at_zero) = (mass * values[(i, j)], own.correlations[(i, j)]);
                self.ratios[slot] += excess[(i, j)].powi(2);
                self.squares[slot] += weighted * values[(i, j)];
                self.dual.inner_product -= weighted * at_zero;
                self.dual.squared_norm -= weighted * (at_zero + correlations[(i, j)]);
            }
            self.variation += own.capacity * total_variation(&own.graph, |j| values[(i, j)]);
        }
        self.by_component.push(deviations);
    }

    /// What the deviations add to φ.
    pub fn phi(&self, eta: &[f64], lambda: f64) -> f64 {
        let in_use = self.squares.iter().zip(eta).filter(|pair| *pair.0 > 0.0);
        (self.dual.squared_norm + 2.0 * self.variation) / lambda
            + in_use.map(|(square, eta)| square / eta).sum::<f64>()
    }

    /// Adds half of that term's Hessian in η.
    pub fn add_half_hessian<T: Real>(
        &self,
        mut hessian: MatMut<T>,
        components: &[UnfusedComponent],
        eta: &[f64],
        lambda: f64,
        run: &Run,
    ) -> Result<()> {
        let each = self.by_component.iter().zip(components);
        let parts =
            run.map(each, |(deviations, own)| deviations.half_hessian(own, eta, lambda, run))?;
        for (slots, part) in parts {
            for (&col, part) in slots.iter().zip(part.col_iter()) {
                let entries = slots.iter().zip(slice(part));
                entries.for_each(|(&row, &entry)| hessian[(row, col)] += T::narrow(entry));
            }
        }
        Ok(())
    }
}

impl Deviations {
    fn solve(
        &mut self,
        own: &UnfusedComponent,
        eta: &[f64],
        lambda: f64,
        accuracy: f64,
        workspace: &mut Workspace,
        run: &Run,
    ) -> Result<()> {
        let UnfusedComponent { slots, gram, masses, .. } = own;
        let Self { values, correlations, excess } = self;
        multiply_tile(correlations.as_mut(), Accum::Add, gram.as_ref(), values.as_ref(), -1.0);
        let (mut row, mut check) = (vec![0.0; masses.len()], PeriodicCheck::new(run));
        for _ in 0..MAX_SWEEPS {
            let mut largest = 0.0f64;
            for (i, &slot) in slots.iter().enumerate() {
                check.advance(row.len())?;
                let curvature = gram[(i, i)];
                (0..row.len())
                    .for_each(|j| row[j] = correlations[(i, j)] + curvature * values[(i, j)]);
                let breaks = eta[slot] > 0.0 && own.prox(&mut row, workspace, run)?;
                let step = if breaks { eta[slot] / (eta[slot] * curvature + lambda) } else { 0.0 };
                for (j, value) in row.iter().map(|prox| step * prox).enumerate() {
                    let change = value - std::mem::replace(&mut values[(i, j)], value);
                    if change != 0.0 {
                        add_scaled(correlations.col_as_slice_mut(j), -change, slice(gram.col(i)));
                        largest = largest.max(curvature * change.abs() * masses[j].sqrt());
                    }
                }
            }
            if largest <= accuracy * lambda {
                break;
            }
        }
        for i in 0..slots.len() {
            (0..row.len()).for_each(|j| row[j] = correlations[(i, j)]);
            if own.prox(&mut row, workspace, run)? {
                (0..row.len()).for_each(|j| excess[(i, j)] = row[j] * masses[j].sqrt() / lambda);
            }
        }
        Ok(())
    }

    /// Half the Hessian in η, and the slots of the atoms that it is for. It takes each atom's
    /// deviations to keep their direction, which is exact where an atom breaks one edge.
    ///
    /// With S = AᵀA ∘ WWᵀ and D = diag(ηᵢ / ‖Wᵢ‖²), it is (λS⁻¹ + D)⁻¹, by Woodbury's identity.
    fn half_hessian(
        &self,
        own: &UnfusedComponent,
        eta: &[f64],
        lambda: f64,
        run: &Run,
    ) -> Result<(Vec<usize>, Mat<f64>)> {
        let products = product(self.excess.as_ref(), self.excess.transpose(), run)?;
        let active: Vec<usize> =
            (0..products.nrows()).filter(|&i| products[(i, i)] > 0.0).collect();
        let (slots, size) = (active.iter().map(|&i| own.slots[i]).collect(), active.len());
        let entry = |i: usize, j: usize| own.gram[(i, j)] * products[(i, j)] / lambda;
        let mut hessian = Mat::from_fn(size, size, |a, b| entry(active[a], active[b]));
        let roots: Vec<f64> =
            active.iter().map(|&i| (eta[own.slots[i]] / products[(i, i)]).sqrt()).collect();
        let side = Mat::from_fn(size, size, |a, b| roots[a] * hessian[(a, b)]);
        let system = Mat::from_fn(size, size, |a, b| side[(a, b)] * roots[b] + f64::from(a == b));
        if let Some(inverse) = linalg::invert_positive(system, run)? {
            let solved = product(inverse.as_ref(), side.as_ref(), run)?;
            multiply_tile(hessian.as_mut(), Accum::Add, side.transpose(), solved.as_ref(), -1.0);
        }
        Ok((slots, hessian))
    }
}
