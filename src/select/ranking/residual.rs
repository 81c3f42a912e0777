//! Greedy column subset selection: how much each sample would lower the reconstruction error.
//!
//! The error is Σ weight · (squared distance to the span of the samples so far). With S the weighted
//! scatter of the data, and a the part of a sample outside that span, the sample lowers it by
//! aᵀSa / aᵀa. So each one keeps its a and its Sa, and modified Gram-Schmidt updates both.

use faer::{Mat, MatRef};

use crate::linalg::simd::{add_scaled, dot, scale};
use crate::linalg::{column_dots, product, slice_mut};
use crate::run::{ENTRY_WORK, Result, Run, task_size};
use crate::select::solver::Features;

/// A sample with less than this share of its squared length outside the span lies within it.
const NEGLIGIBLE: f64 = 1e-8;
/// Gains within this share of each other tie.
const TIE: f64 = 1e-6;

/// Positions in `samples`, each with the root of the error that is left before it. Those that tie,
/// or add nothing to the span, keep their order.
pub(super) fn order(
    samples: &[usize],
    features: &Features,
    scatter: MatRef<f64>,
    run: &Run,
) -> Result<Vec<(usize, f64)>> {
    let mut residuals = Residuals::new(samples, features, scatter, run)?;
    let (mut open, mut order) = (Vec::from_iter(0..samples.len()), Vec::new());
    while !open.is_empty() {
        run.progress("ranking", order.len() as f64 / samples.len() as f64)?;
        let gains = residuals.gains();
        let best = open.iter().fold(0.0, |best, &at| gains[at].max(best));
        let place = open.iter().position(|&at| gains[at] >= (1.0 - TIE) * best);
        let pick = open.remove(place.unwrap_or(0));
        order.push((pick, residuals.error().sqrt() / features.scale));
        residuals.add_to_span(pick, run)?;
    }
    Ok(order)
}

/// What is left of some samples outside a growing span.
pub(super) struct Residuals {
    /// Each sample's a.
    vectors: Mat<f64>,
    /// Each sample's Sa.
    images: Mat<f64>,
    /// The squared length of each a that is only rounding.
    floors: Vec<f64>,
    gains: Vec<f64>,
    error: f64,
}

impl Residuals {
    pub fn new(
        samples: &[usize],
        features: &Features,
        scatter: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        let vectors = features.fitted(features.load(samples, run)?.as_ref()).to_owned();
        let images = product(scatter, vectors.as_ref(), run)?;
        let lengths = column_dots(vectors.as_ref(), vectors.as_ref());
        let floors: Vec<f64> = lengths.iter().map(|l| features.noise.max(NEGLIGIBLE * l)).collect();
        let gains = (0..samples.len())
            .map(|at| gain(vectors.col_as_slice(at), images.col_as_slice(at), floors[at]))
            .collect();
        Ok(Self { vectors, images, floors, gains, error: scatter.diagonal().column_vector().sum() })
    }

    /// The error that is left.
    pub fn error(&self) -> f64 {
        self.error.max(0.0)
    }

    /// How much each sample would lower the error; 0 for one within the span.
    pub fn gains(&self) -> &[f64] {
        &self.gains
    }

    pub fn add_to_span(&mut self, position: usize, run: &Run) -> Result<()> {
        self.error -= self.gains[position];
        if std::mem::take(&mut self.gains[position]) == 0.0 {
            return Ok(());
        }
        let [mut unit, mut unit_image] =
            [&self.vectors, &self.images].map(|columns| columns.col_as_slice(position).to_vec());
        let factor = dot(&unit, &unit).sqrt().recip();
        scale(&mut unit, factor);
        scale(&mut unit_image, factor);
        let columns = self.vectors.col_iter_mut().zip(self.images.col_iter_mut());
        let mut open: Vec<_> = (columns.zip(&mut self.gains).zip(&self.floors))
            .filter(|((_, gain), _)| **gain > 0.0)
            .map(|(((vector, image), gain), &floor)| {
                (slice_mut(vector), slice_mut(image), gain, floor)
            })
            .collect();
        run.for_each(open.chunks_mut(task_size(2 * ENTRY_WORK * unit.len())), |part| {
            for (vector, image, new_gain, floor) in part {
                let overlap = dot(vector, &unit);
                add_scaled(vector, -overlap, &unit);
                add_scaled(image, -overlap, &unit_image);
                **new_gain = gain(vector, image, *floor);
            }
            Ok(())
        })
    }
}

fn gain(vector: &[f64], image: &[f64], floor: f64) -> f64 {
    let length = dot(vector, vector);
    if length > floor { dot(vector, image).max(0.0) / length } else { 0.0 }
}
