//! One step of ADMM on some [`Strands`], written as a Douglas-Rachford iteration.
//!
//! A strand's point is z + y/ρ, with z its value, y its multiplier and ρ its stiffness. A prox splits
//! it into z and y. Least squares then finds rows near z − y/ρ that fit X, and the point moves by a
//! multiple of their lead over z. All but z and y are changes, which need few digits: `T` holds them.

use faer::Mat;

use super::anderson::{Anderson, DEPTH, Products};
use super::least_squares::LeastSquares;
use super::strands::Strands;
use super::{Explicit, for_each_vector};
use crate::data::dense::{self, Real, slice_mut};
use crate::data::simd::{add_scaled, dot, vectorized};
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
        let tracks = run.map(stiffness.iter().enumerate(), |(strand, &stiffness)| {
            let rows = match strands.edge(strand) {
                None => vec![(strand, 1.0)],
                Some(edge) => vec![(edge.from as usize, 1.0), (edge.to as usize, -1.0)],
            };
            let mut lead: Vec<f64> =
                strands.values.col_as_slice(strand).iter().map(|z| -z).collect();
            rows.iter().for_each(|&(row, sign)| {
                add_scaled(&mut lead, sign, strands.values.col_as_slice(row))
            });
            let mut lead: Vec<T> = lead.into_iter().map(T::narrow).collect();
            rows.iter().for_each(|&(row, sign)| {
                add_scaled(&mut lead, T::narrow(sign), fit.rows.col_as_slice(row))
            });
            let (lead_changes, image_changes, products, warm) = Default::default();
            Ok(Track { stiffness, rows, lead, lead_changes, image_changes, products, warm })
        })?;
        Ok(Self { explicit, strands, tracks, fit, anderson: Anderson::new(), relaxation: 0.0 })
    }

    /// The least-squares rows.
    pub fn fitted_rows(&self) -> Mat<f64> {
        let mut rows = dense::convert(self.strands.rows());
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
        let Strands { samples, graph, values, multipliers } = strands;
        let halves =
            values.col_iter_mut().map(slice_mut).zip(multipliers.col_iter_mut().map(slice_mut));
        let each = halves.zip(fit.pushes.col_iter_mut().map(slice_mut)).zip(tracks).enumerate();
        let count = explicit.count();
        for_each_vector(
            each,
            count,
            run,
            |scratch: &mut Scratch<T>, (strand, (((z, y), push), track))| {
                let (Scratch { step, point, value, prox }, stiffness) = (scratch, track.stiffness);
                step.clear();
                step.resize(count, T::default());
                add_scaled(step, T::narrow(*relaxation), &track.lead);
                for (share, change) in anderson.mix.iter().zip(&track.image_changes) {
                    add_scaled(step, T::narrow(-share), change);
                }
                point.clear();
                let (parts, give) = (z.iter().zip(y.iter()).zip(step.iter()), 1.0 / stiffness);
                vectorized(
                    #[inline(always)]
                    || point.extend(parts.map(|((z, y), &step)| z + give * y + step.into())),
                );
                value.clone_from(point);
                match strand.checked_sub(samples.len()).map(|edge| graph.edges()[edge]) {
                    None => explicit.shrink_row(value, give, &mut track.warm, prox, run)?,
                    Some(edge) => {
                        shrink_entries(value, give * explicit.penalties.diversity * edge.weight)
                    }
                }
                track.lead_changes[slot].resize(count, T::default());
                let (z, y, push) = (&mut z[..count], &mut y[..count], &mut push[..count]);
                let (point, value, moved) = (&point[..count], &value[..count], &step[..count]);
                let lead_change = &mut track.lead_changes[slot][..count];
                vectorized(
                    #[inline(always)]
                    || {
                        for j in 0..count {
                            let change = value[j] - z[j];
                            (z[j], y[j]) = (value[j], stiffness * (point[j] - value[j]));
                            push[j] = T::narrow(stiffness * (2.0 * change - moved[j].into()));
                            lead_change[j] = T::narrow(-change);
                        }
                    },
                );
                track.image_changes[slot].clone_from(step);
                Ok(())
            },
        )
    }
}

impl<T: Real> Track<T> {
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
