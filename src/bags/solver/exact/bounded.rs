//! Lowers ½dᵀHd + gᵀd while the last variables stay above their floors.
//!
//! With H = LLᵀ that is ½‖Lᵀd − c‖². It heads for the minimum, pins the variables that reach their
//! floors on the way, takes them out of L by rotations, and repeats. A pinned one is never released:
//! the next Newton step sees to that.

use faer::Mat;

use super::factor::forward;
use crate::linalg::simd::{dot, vectorized};
use crate::run::{Result, Run};

/// This many rows are rotated out together, so that L is read once for them all.
const PINS_A_PASS: usize = 16;

/// `factor` is L, and `floors` are 0 or less.
pub(super) fn minimize(
    factor: Mat<f64>,
    slopes: &[f64],
    floors: &[f64],
    run: &Run,
) -> Result<Vec<f64>> {
    let (size, first) = (slopes.len(), slopes.len() - floors.len());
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
        model.pin(&reached, floor, run)?;
        reached.iter().for_each(|&i| at[i] = 0.0);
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

    /// Fixes some variables, in rising order, and rotates their rows of Lᵀ into the later ones.
    fn pin(&mut self, variables: &[usize], value: impl Fn(usize) -> f64, run: &Run) -> Result<()> {
        for &variable in variables {
            self.is_pinned[variable] = true;
            if value(variable) != 0.0 {
                (0..=variable)
                    .for_each(|i| self.target[i] -= self.factor[(variable, i)] * value(variable));
            }
        }
        for batch in variables.chunks(PINS_A_PASS) {
            run.check()?;
            let row_of = |&variable: &usize| {
                (variable, self.factor.col_as_slice(variable).to_vec(), self.target[variable])
            };
            let mut spares: Vec<_> = batch.iter().map(row_of).collect();
            for i in (batch[0]..self.target.len()).filter(|&i| !self.is_pinned[i]) {
                let (column, target) =
                    (&mut self.factor.col_as_slice_mut(i)[i..], &mut self.target[i]);
                vectorized(
                    #[inline(always)]
                    || {
                        for (_, spare, spare_target) in
                            spares.iter_mut().take_while(|spare| spare.0 < i)
                        {
                            rotate((column, target), (&mut spare[i..], spare_target));
                        }
                    },
                );
            }
        }
        Ok(())
    }
}

/// Rotates two rows, each with its target, so that the second one starts with 0.
#[inline(always)]
fn rotate(kept: (&mut [f64], &mut f64), spare: (&mut [f64], &mut f64)) {
    let scale = (kept.0[0] * kept.0[0] + spare.0[0] * spare.0[0]).sqrt().recip();
    let (cos, sin) = (kept.0[0] * scale, spare.0[0] * scale);
    let turn = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
    for (a, b) in kept.0.iter_mut().zip(spare.0) {
        (*a, *b) = turn(*a, *b);
    }
    (*kept.1, *spare.1) = turn(*kept.1, *spare.1);
}
