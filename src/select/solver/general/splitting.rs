//! One step of ADMM on some [`Strands`], written as a Douglas-Rachford iteration.
//!
//! A strand's point is z + y/ρ, with z its value, y its multiplier and ρ its stiffness. A prox
//! splits it into z and y. Least squares then finds rows near z − y/ρ that fit X, and the point
//! moves by a multiple of their lead over z. All else is held as changes, which need few digits.

use faer::Mat;

use super::anderson::{Anderson, DEPTH, Products};
use super::least_squares::LeastSquares;
use super::strands::Strands;
use super::{Explicit, for_each_vector};
use crate::linalg::simd::{add_scaled, dot, vectorized};
use crate::linalg::{self, Real, slice_mut};
use crate::prox::lasso::shrink_entries;
use crate::prox::tv::{WarmStart, Workspace};
use crate::run::{Result, Run};

/// How far past the plain step to move; it converges below 2.
const RELAXATION: f64 = 1.6;

pub(super) struct Splitting<'a, T> {
    explicit: &'a Explicit<'a>,
    pub strands: Strands,
    tracks: Vec<Track<T>>,
    fit: LeastSquares<T>,
    anderson: Anderson,
    /// The first step only splits the points, as new multipliers need not suit their values.
    relaxation: f64,
}

/// What the iteration keeps for one strand.
struct Track<T> {
    stiffness: f64,
    /// `None` for a row.
    edge_weight: Option<f64>,
    /// The rows that make the strand, with their signs.
    rows: Vec<(usize, f64)>,
    /// The least-squares strand less z.
    lead: Vec<T>,
    /// By slot: a step's change in the lead, and in the point that the plain step leads to.
    lead_changes: [Vec<T>; DEPTH],
    image_changes: [Vec<T>; DEPTH],
    products: Products,
    warm: WarmStart,
}

#[derive(Default)]
struct Scratch<T> {
    step: Vec<T>,
    point: Vec<f64>,
    value: Vec<f64>,
    prox: Workspace,
}

impl<'a, T: Real> Splitting<'a, T> {
    /// The strands' rows leave `residual`.
    pub fn new(
        explicit: &'a Explicit<'a>,
        strands: Strands,
        stiffness: &[f64],
        residual: &Mat<f64>,
        run: &Run,
    ) -> Result<Self> {
        let fit = LeastSquares::<T>::new(explicit, &strands, stiffness, residual, run)?;
        let track = |(strand, &stiffness)| Ok(Track::new(&strands, strand, stiffness, &fit.rows));
        let tracks = run.map(stiffness.iter().enumerate(), track)?;
        Ok(Self { explicit, strands, tracks, fit, anderson: Anderson::new(), relaxation: 0.0 })
    }

    /// The least-squares rows.
    pub fn fitted_rows(&self) -> Mat<f64> {
        let mut rows = linalg::convert(self.strands.rows());
        for (row, track) in rows.col_iter_mut().map(slice_mut).zip(&self.tracks) {
            row.iter_mut().zip(&track.lead).for_each(|(entry, &lead)| *entry += lead.into());
        }
        rows
    }

    /// Takes a step, and returns Σ ρ ‖lead‖².
    pub fn step(&mut self, run: &Run) -> Result<f64> {
        let (count, (slot, held)) = (self.explicit.count(), self.anderson.slots());
        self.split(slot, run)?;
        self.fit.solve(&self.strands.graph, run)?;
        for_each_vector(self.tracks.iter_mut(), count, run, |(), track| {
            track.follow(&self.fit.rows, slot, held);
            Ok(())
        })?;
        let mut total = Products::default();
        for Track { stiffness, products, .. } in &self.tracks {
            for old in 0..held {
                total.with_latest[old] += stiffness * products.with_latest[old];
                total.with_move[old] += stiffness * products.with_move[old];
            }
            total.square += stiffness * products.square;
        }
        self.anderson.record(&total, run)?;
        self.relaxation = RELAXATION;
        Ok(total.square)
    }

    /// Moves each point, and splits it into a value, by its prox, and a multiplier.
    fn split(&mut self, slot: usize, run: &Run) -> Result<()> {
        let Self { explicit, strands, tracks, fit, anderson, relaxation } = self;
        let values = strands.values.col_iter_mut().map(slice_mut);
        let halves = values.zip(strands.multipliers.col_iter_mut().map(slice_mut));
        let each = tracks.iter_mut().zip(fit.pushes.col_iter_mut().map(slice_mut)).zip(halves);
        for_each_vector(each, explicit.count(), run, |scratch, ((track, push), (z, y))| {
            track.advance(z, y, *relaxation, &anderson.mix, scratch);
            let give = 1.0 / track.stiffness;
            let Scratch { value, prox, .. } = scratch;
            match track.edge_weight {
                None => explicit.shrink_row(value, give, &mut track.warm, prox, run)?,
                Some(weight) => shrink_entries(value, give * explicit.penalties.diversity * weight),
            }
            track.accept(z, y, push, slot, scratch);
            Ok(())
        })
    }
}

impl<T: Real> Track<T> {
    /// `row_changes` lead from the strands' rows to the least-squares ones.
    fn new(strands: &Strands, strand: usize, stiffness: f64, row_changes: &Mat<T>) -> Self {
        let edge = strand.checked_sub(strands.samples.len()).map(|at| strands.graph.edges()[at]);
        let rows = match edge {
            None => vec![(strand, 1.0)],
            Some(edge) => vec![(edge.from as usize, 1.0), (edge.to as usize, -1.0)],
        };
        let mut gap: Vec<f64> = strands.values.col_as_slice(strand).iter().map(|z| -z).collect();
        for &(row, sign) in &rows {
            add_scaled(&mut gap, sign, strands.values.col_as_slice(row));
        }
        let mut lead: Vec<T> = gap.into_iter().map(T::narrow).collect();
        for &(row, sign) in &rows {
            add_scaled(&mut lead, T::narrow(sign), row_changes.col_as_slice(row));
        }
        let (lead_changes, image_changes, products, warm) = Default::default();
        let edge_weight = edge.map(|edge| edge.weight);
        Self { stiffness, edge_weight, rows, lead, lead_changes, image_changes, products, warm }
    }

    /// Sets the scratch's step, and its point and value to where that leads.
    fn advance(
        &self,
        z: &[f64],
        y: &[f64],
        relaxation: f64,
        mix: &[f64],
        scratch: &mut Scratch<T>,
    ) {
        let Scratch { step, point, value, .. } = scratch;
        step.clear();
        step.resize(z.len(), T::default());
        add_scaled(step, T::narrow(relaxation), &self.lead);
        for (share, change) in mix.iter().zip(&self.image_changes) {
            add_scaled(step, T::narrow(-share), change);
        }
        point.resize(z.len(), 0.0);
        let (entries, give) = (point.iter_mut().zip(z).zip(y).zip(&*step), 1.0 / self.stiffness);
        vectorized(
            #[inline(always)]
            || entries.for_each(|(((point, z), y), &step)| *point = z + give * y + step.into()),
        );
        value.clone_from(point);
    }

    /// Sets z and y from the scratch's value and point, and notes the changes.
    fn accept(
        &mut self,
        z: &mut [f64],
        y: &mut [f64],
        push: &mut [T],
        slot: usize,
        scratch: &Scratch<T>,
    ) {
        let (count, stiffness) = (z.len(), self.stiffness);
        self.image_changes[slot].clone_from(&scratch.step);
        self.lead_changes[slot].resize(count, T::default());
        let (y, push, lead) =
            (&mut y[..count], &mut push[..count], &mut self.lead_changes[slot][..count]);
        let (step, point, value) =
            (&scratch.step[..count], &scratch.point[..count], &scratch.value[..count]);
        vectorized(
            #[inline(always)]
            move || {
                for j in 0..count {
                    let change = value[j] - z[j];
                    (z[j], y[j]) = (value[j], stiffness * (point[j] - value[j]));
                    push[j] = T::narrow(stiffness * (2.0 * change - step[j].into()));
                    lead[j] = T::narrow(-change);
                }
            },
        );
    }

    /// Completes a step's changes with those of the least-squares rows.
    fn follow(&mut self, row_changes: &Mat<T>, slot: usize, held: usize) {
        for &(row, sign) in &self.rows {
            add_scaled(
                &mut self.lead_changes[slot],
                T::narrow(sign),
                row_changes.col_as_slice(row),
            );
        }
        let change = &self.lead_changes[slot];
        add_scaled(&mut self.lead, T::narrow(1.0), change);
        add_scaled(&mut self.image_changes[slot], T::narrow(RELAXATION), change);
        for (old, other) in self.lead_changes[..held].iter().enumerate() {
            self.products.with_latest[old] = dot(other, change).into();
            self.products.with_move[old] = dot(other, &self.lead).into();
        }
        self.products.square = dot(&self.lead, &self.lead).into();
    }
}
