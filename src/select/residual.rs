//! Orders samples so that each next one most lowers the error of rebuilding the data.
//!
//! The error is Σ weight · (squared distance to the span of the samples so far). With S the weighted
//! scatter of the data, and a the part of a sample outside that span, the sample lowers it by
//! aᵀSa / aᵀa. So each one keeps its a and its Sa, and modified Gram-Schmidt updates both.

use faer::{Accum, Mat};

use super::solver::Problem;
use crate::linalg::simd::{add_scaled, dot, scale};
use crate::linalg::{self, slice_mut};
use crate::run::{Result, Run, blocks};

/// A sample with less than this share of its squared length outside the span lies within it.
const NEGLIGIBLE: f64 = 1e-8;
/// Gains within this share of each other tie.
const TIE: f64 = 1e-6;
/// Samples read at a time.
const BLOCK: usize = 1024;
/// Entries that one task updates.
const TASK_ENTRIES: usize = 1 << 15;

/// Positions in `samples`, each with the root of the error that is left before it. Those that tie,
/// or add nothing to the span, keep their order.
pub(super) fn order(samples: &[usize], problem: &Problem, run: &Run) -> Result<Vec<(usize, f64)>> {
    let features = &problem.features;
    let mut vectors = load(samples, problem, run)?;
    let (mut images, mut error) = times_scatter(&vectors, problem, run)?;
    let columns = vectors.col_iter_mut().map(slice_mut).zip(images.col_iter_mut().map(slice_mut));
    let mut open: Vec<Candidate> = (columns.enumerate())
        .map(|(position, (outside, image))| {
            let floor = features.noise.max(NEGLIGIBLE * dot(outside, outside));
            Candidate { position, floor, gain: gain(outside, image, floor), outside, image }
        })
        .collect();

    let mut order = Vec::new();
    while !open.is_empty() {
        run.progress("ranking", order.len() as f64 / samples.len() as f64)?;
        let best = open.iter().fold(0.0, |best, candidate| candidate.gain.max(best));
        let place = open.iter().position(|candidate| candidate.gain >= (1.0 - TIE) * best);
        let pick = open.remove(place.unwrap_or(0));
        order.push((pick.position, error.max(0.0).sqrt() / features.scale));
        if pick.gain > 0.0 {
            error -= pick.gain;
            pick.take_out_of(&mut open, run)?;
        }
    }
    Ok(order)
}

struct Candidate<'a> {
    position: usize,
    /// a.
    outside: &'a mut [f64],
    /// Sa.
    image: &'a mut [f64],
    /// The squared length of a that is only rounding.
    floor: f64,
    gain: f64,
}

impl Candidate<'_> {
    fn take_out_of(self, others: &mut [Self], run: &Run) -> Result<()> {
        let factor = dot(self.outside, self.outside).sqrt().recip();
        scale(self.outside, factor);
        scale(self.image, factor);
        run.for_each(others.chunks_mut(TASK_ENTRIES.div_ceil(self.outside.len())), |others| {
            for other in others {
                let overlap = dot(other.outside, self.outside);
                add_scaled(other.outside, -overlap, self.outside);
                add_scaled(other.image, -overlap, self.image);
                other.gain = gain(other.outside, other.image, other.floor);
            }
            Ok(())
        })
    }
}

fn gain(outside: &[f64], image: &[f64], floor: f64) -> f64 {
    let length = dot(outside, outside);
    if length > floor { dot(outside, image).max(0.0) / length } else { 0.0 }
}

/// S times the vectors, and the trace of S, which is the error with no samples.
fn times_scatter(vectors: &Mat<f64>, problem: &Problem, run: &Run) -> Result<(Mat<f64>, f64)> {
    let mut images = linalg::zeros(vectors.nrows(), vectors.ncols(), "the ranking")?;
    let mut trace = 0.0;
    for range in blocks(problem.features.count(), BLOCK) {
        let mut block = load(&Vec::from_iter(range.clone()), problem, run)?;
        for (sample, weight) in block.col_iter_mut().map(slice_mut).zip(&problem.weights[range]) {
            scale(sample, weight.sqrt());
            trace += dot(sample, sample);
        }
        let products = linalg::product(block.transpose(), vectors.as_ref(), run)?;
        linalg::multiply(images.as_mut(), Accum::Add, block.as_ref(), products.as_ref(), 1.0, run)?;
    }
    Ok((images, trace))
}

/// The samples' vectors, without the leading 1 of SMRS.
fn load(samples: &[usize], problem: &Problem, run: &Run) -> Result<Mat<f64>> {
    let mut vectors = problem.features.load(samples, run)?;
    vectors.get_mut(..problem.features.constraints, ..).fill(0.0);
    Ok(vectors)
}
