//! Lowers ½dᵀHd + gᵀd while the last variables stay above their floors.
//!
//! With H = LLᵀ that is ½‖Lᵀd − c‖². It heads for the minimum, pins the variables that reach their
//! floors on the way, takes them out of L by rotations, and repeats. A pinned one is never released:
//! the next Newton step sees to that.

use faer::Mat;

use crate::data::dense::{cholesky, slice_mut};
use crate::data::simd::{add_scaled, dot, vectorized};
use crate::run::{Error, ErrorKind, Result, Run};

/// The share of its diagonal that is first added to H, which copies of an instance make singular.
const DAMPING: f64 = 1e-12;

/// `hessian` holds the lower triangle, and `floors` are 0 or less.
pub(super) fn minimize(
    hessian: Mat<f64>,
    slopes: &[f64],
    floors: &[f64],
    run: &Run,
) -> Result<Vec<f64>> {
    let (size, first) = (slopes.len(), slopes.len() - floors.len());
    let factor = damped_cholesky(&hessian, run)?;
    let mut target: Vec<f64> = slopes.iter().map(|slope| -slope).collect();
    forward(&factor, &mut target);
    let mut model = Model { factor, target, is_pinned: vec![false; size] };
    let (mut at, mut best) = (vec![0.0; size], vec![0.0; size]);
    let floor = |i: usize| floors[i - first];
    loop {
        run.check()?;
        model.solve(first, &mut best);
        let blocked: Vec<usize> =
            (first..size).filter(|&i| !model.is_pinned[i] && best[i] < floor(i)).collect();
        if blocked.is_empty() {
            model.solve(0, &mut best);
            (first..size).filter(|&i| model.is_pinned[i]).for_each(|i| best[i] = floor(i));
            return Ok(best);
        }
        let reach = |i: usize| (at[i] - floor(i)) / (at[i] - best[i]);
        let nearest = blocked.iter().map(|&i| reach(i)).fold(1.0, f64::min);
        // The point at some length along the way, held at the floors.
        let toward = |length: f64| {
            let mut point: Vec<f64> =
                at.iter().zip(&best).map(|(at, best)| at + length * (best - at)).collect();
            blocked.iter().filter(|&&i| reach(i) <= length).for_each(|&i| point[i] = floor(i));
            point
        };
        let distance = |point: &[f64]| model.distance(first, point, &best);
        let mut lengths = [1.0, 0.5, 0.25, 0.1]
            .into_iter()
            .filter(|&length| blocked.len() > 1 && nearest > 0.0 && length > nearest)
            .peekable();
        let to_beat = lengths.peek().map_or(0.0, |_| distance(&toward(nearest)));
        let length = lengths.find(|&length| distance(&toward(length)) < to_beat).unwrap_or(nearest);
        let reached: Vec<usize> = blocked.iter().copied().filter(|&i| reach(i) <= length).collect();
        at = toward(length);
        for &i in reached.iter().rev() {
            run.check()?;
            model.pin(i, floor(i));
            at[i] = 0.0;
        }
    }
}

/// ½‖Lᵀd − c‖² in the variables that are not pinned. The others count as 0 in it.
struct Model {
    factor: Mat<f64>,
    target: Vec<f64>,
    is_pinned: Vec<bool>,
}

impl Model {
    /// Writes the minimiser's entries from `first` on.
    fn solve(&self, first: usize, out: &mut [f64]) {
        for i in (first..out.len()).rev() {
            let column = self.factor.col_as_slice(i);
            out[i] = if self.is_pinned[i] {
                0.0
            } else {
                (self.target[i] - dot(&column[i + 1..], &out[i + 1..])) / column[i]
            };
        }
    }

    /// Twice the model's rise from its minimiser to `point`, if the variables before `first` follow.
    fn distance(&self, first: usize, point: &[f64], best: &[f64]) -> f64 {
        let away: Vec<f64> = point.iter().zip(best).map(|(point, best)| point - best).collect();
        let free = (first..away.len()).filter(|&i| !self.is_pinned[i]);
        free.map(|i| dot(&self.factor.col_as_slice(i)[i..], &away[i..]).powi(2)).sum()
    }

    fn pin(&mut self, variable: usize, value: f64) {
        let size = self.target.len();
        self.is_pinned[variable] = true;
        if value != 0.0 {
            (0..=variable).for_each(|i| self.target[i] -= self.factor[(variable, i)] * value);
        }
        let (mut spare, mut spare_target) =
            (self.factor.col_as_slice(variable).to_vec(), self.target[variable]);
        for i in (variable + 1..size).filter(|&i| !self.is_pinned[i]) {
            let column = &mut slice_mut(self.factor.col_mut(i))[i..];
            let length = (column[0] * column[0] + spare[i] * spare[i]).sqrt();
            let (cos, sin) = (column[0] / length, spare[i] / length);
            let rotate = |kept: &mut f64, spare: &mut f64| {
                (*kept, *spare) = (cos * *kept + sin * *spare, cos * *spare - sin * *kept)
            };
            vectorized(
                #[inline(always)]
                || {
                    column
                        .iter_mut()
                        .zip(&mut spare[i..])
                        .for_each(|(kept, spare)| rotate(kept, spare))
                },
            );
            rotate(&mut self.target[i], &mut spare_target);
        }
    }
}

/// The Cholesky factor of a positive semi-definite matrix, with as little damping as it takes.
pub(super) fn damped_cholesky(matrix: &Mat<f64>, run: &Run) -> Result<Mat<f64>> {
    let least = 1e-6 * matrix.diagonal().column_vector().norm_max() + 1e-200;
    for damping in (0..8).map(|attempt| DAMPING * 100f64.powi(attempt)) {
        run.check()?;
        let mut factor = matrix.clone();
        (0..factor.nrows()).for_each(|i| factor[(i, i)] += damping * factor[(i, i)].max(least));
        if cholesky(factor.as_mut()) {
            return Ok(factor);
        }
    }
    Err(Error::new(ErrorKind::InvalidInput, "the kernel is not positive semi-definite"))
}

/// Replaces `values` by L⁻¹ · values.
pub(super) fn forward(factor: &Mat<f64>, values: &mut [f64]) {
    for i in 0..values.len() {
        let column = factor.col_as_slice(i);
        values[i] /= column[i];
        let (done, rest) = values.split_at_mut(i + 1);
        add_scaled(rest, -done[i], &column[i + 1..]);
    }
}
