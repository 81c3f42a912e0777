//! Convex quadratic programmes with lower bounds: minimise ½ dᵀHd + gᵀd over d ≥ lower.
//!
//! Both entry points find a Newton step, so they lower the objective but need not reach its minimum.
//! [`active_set`] works on the Cholesky factor of H. [`minimize`] first tries coordinate descent,
//! which needs no factor and is enough unless columns of H are nearly parallel.

use faer::{Mat, MatRef};

use super::simd::{add_scaled, dot, vectorized};
use super::{Real, damped_cholesky, slice, solve_lower, zeros};
use crate::run::{Result, Run, check_if_large};

const MAX_ROUNDS: usize = 6;
/// This many variables are rotated out of the factor together, so that it is read once for them all.
const ROTATIONS_A_PASS: usize = 16;

/// Returns start + d ≥ 0, where the projected gradient is within `accuracy` if effort allows.
/// `hessian` is positive semi-definite, with both triangles.
pub(crate) fn minimize<T: Real>(
    hessian: MatRef<T>,
    gradient: &[f64],
    start: &[f64],
    accuracy: f64,
    run: &Run,
) -> Result<Vec<f64>> {
    let gradient = gradient.iter().map(|&entry| T::narrow(entry)).collect();
    let mut iterate = Iterate { hessian, point: start.to_vec(), gradient };
    for _ in 0..MAX_ROUNDS {
        // This many sweeps cost about as much as a factorisation.
        for _ in 0..12 + start.len() / 16 {
            run.check()?;
            if iterate.coordinate_sweep() <= accuracy {
                return Ok(iterate.point);
            }
        }
        iterate.active_set_step(run)?;
    }
    Ok(iterate.point)
}

struct Iterate<'a, T> {
    hessian: MatRef<'a, T>,
    point: Vec<f64>,
    gradient: Vec<T>,
}

impl<T: Real> Iterate<'_, T> {
    fn set(&mut self, i: usize, value: f64) {
        let change = value - std::mem::replace(&mut self.point[i], value);
        if change != 0.0 {
            add_scaled(&mut self.gradient, T::narrow(change), slice(self.hessian.col(i)));
        }
    }

    fn curvature(&self, i: usize) -> f64 {
        self.hessian[(i, i)].into().max(1e-30)
    }

    /// Minimises along each coordinate in turn. Returns the largest projected gradient that it met.
    fn coordinate_sweep(&mut self) -> f64 {
        let mut largest = 0.0f64;
        for i in 0..self.point.len() {
            let curvature = self.curvature(i);
            let value = (self.point[i] - self.gradient[i].into() / curvature).max(0.0);
            largest = largest.max(curvature * (value - self.point[i]).abs());
            self.set(i, value);
        }
        largest
    }

    /// Minimises over the positive coordinates.
    fn active_set_step(&mut self, run: &Run) -> Result<()> {
        let mut free: Vec<usize> = (0..self.point.len()).filter(|&i| self.point[i] > 0.0).collect();
        free.sort_by(|&a, &b| self.point[b].total_cmp(&self.point[a]));
        let reduced_hessian = || {
            let mut reduced = zeros(free.len(), free.len(), "a Newton step")?;
            for (col, &j) in free.iter().enumerate() {
                check_if_large(free.len() * free.len(), run)?;
                (col..free.len())
                    .for_each(|row| reduced[(row, col)] = self.hessian[(free[row], j)].into());
                reduced[(col, col)] = self.curvature(j);
            }
            Ok(reduced)
        };
        let rounding = 4.0 * T::EPSILON * (free.len() as f64).sqrt();
        let Some(factor) = damped_cholesky(reduced_hessian, rounding, run)? else { return Ok(()) };
        let (gradient, lower): (Vec<f64>, Vec<f64>) =
            free.iter().map(|&i| (self.gradient[i].into(), -self.point[i])).unzip();
        let step = active_set(factor, &gradient, &lower, run)?;
        free.iter().zip(step).for_each(|(&i, step)| self.set(i, (self.point[i] + step).max(0.0)));
        Ok(())
    }
}

/// Returns the step d, given L with H = LLᵀ. `lower` bounds the last variables, by 0 or less, and
/// the others have no bound. It is quickest with those last that are likeliest to reach theirs.
///
/// From d = 0 it heads for the minimum, fixes the variables that reach their bounds on the way,
/// takes them out of L by Givens rotations, and repeats. A fixed variable is never released.
pub(crate) fn active_set(
    factor: Mat<f64>,
    gradient: &[f64],
    lower: &[f64],
    run: &Run,
) -> Result<Vec<f64>> {
    let (size, first) = (gradient.len(), gradient.len() - lower.len());
    let mut rhs: Vec<f64> = gradient.iter().map(|entry| -entry).collect();
    solve_lower(factor.as_ref(), &mut rhs);
    let mut model = LeastSquares { factor, rhs, is_fixed: vec![false; size] };
    let (mut point, mut minimizer) = (vec![0.0; size], vec![0.0; size]);
    let bound = |i: usize| lower[i - first];
    loop {
        run.check()?;
        model.back_substitute(first, &mut minimizer);
        let mut blocking: Vec<usize> =
            (first..size).filter(|&i| !model.is_fixed[i] && minimizer[i] < bound(i)).collect();
        if blocking.is_empty() {
            model.back_substitute(0, &mut minimizer);
            (first..size).filter(|&i| model.is_fixed[i]).for_each(|i| minimizer[i] = bound(i));
            return Ok(minimizer);
        }
        let breakpoint = |i: usize| (point[i] - bound(i)) / (point[i] - minimizer[i]);
        let projected = |length: f64| {
            let mut trial: Vec<f64> = point
                .iter()
                .zip(&minimizer)
                .map(|(from, to)| from + length * (to - from))
                .collect();
            blocking
                .iter()
                .filter(|&&i| breakpoint(i) <= length)
                .for_each(|&i| trial[i] = bound(i));
            trial
        };
        // A projected search past the first breakpoint can fix many variables at once.
        let shortest = blocking.iter().map(|&i| breakpoint(i)).fold(1.0, f64::min);
        let excess = |length: f64| model.excess(first, &projected(length), &minimizer);
        let mut lengths = [1.0, 0.5, 0.25, 0.1]
            .into_iter()
            .filter(|&length| blocking.len() > 1 && shortest > 0.0 && length > shortest)
            .peekable();
        let to_beat = lengths.peek().map_or(0.0, |_| excess(shortest));
        let length = lengths.find(|&length| excess(length) < to_beat).unwrap_or(shortest);
        let next = projected(length);
        blocking.retain(|&i| breakpoint(i) <= length);
        point = next;
        model.fix(&blocking, bound, run)?;
        blocking.iter().for_each(|&i| point[i] = 0.0);
    }
}

/// The objective as ½‖Lᵀd − rhs‖². Fixed variables are moved into `rhs`, and then count as 0.
struct LeastSquares {
    factor: Mat<f64>,
    rhs: Vec<f64>,
    is_fixed: Vec<bool>,
}

impl LeastSquares {
    /// Writes the minimiser's entries from `first` on.
    fn back_substitute(&self, first: usize, out: &mut [f64]) {
        for i in (first..out.len()).rev() {
            let column = self.factor.col_as_slice(i);
            out[i] = match self.is_fixed[i] {
                true => 0.0,
                false => (self.rhs[i] - dot(&column[i + 1..], &out[i + 1..])) / column[i],
            };
        }
    }

    /// Twice the objective at `point` less its minimum, with the variables before `first` optimal.
    fn excess(&self, first: usize, point: &[f64], minimizer: &[f64]) -> f64 {
        let error: Vec<f64> = point.iter().zip(minimizer).map(|(a, b)| a - b).collect();
        let free = (first..error.len()).filter(|&i| !self.is_fixed[i]);
        free.map(|i| dot(&self.factor.col_as_slice(i)[i..], &error[i..]).powi(2)).sum()
    }

    /// Fixes some variables, in rising order, and rotates their rows of Lᵀ into the later ones.
    fn fix(&mut self, variables: &[usize], value: impl Fn(usize) -> f64, run: &Run) -> Result<()> {
        for &variable in variables {
            self.is_fixed[variable] = true;
            if value(variable) != 0.0 {
                (0..=variable)
                    .for_each(|i| self.rhs[i] -= self.factor[(variable, i)] * value(variable));
            }
        }
        for batch in variables.chunks(ROTATIONS_A_PASS) {
            run.check()?;
            let row_of = |&i: &usize| (i, self.factor.col_as_slice(i).to_vec(), self.rhs[i]);
            let mut removed: Vec<_> = batch.iter().map(row_of).collect();
            for i in (batch[0]..self.rhs.len()).filter(|&i| !self.is_fixed[i]) {
                let (row, rhs) = (&mut self.factor.col_as_slice_mut(i)[i..], &mut self.rhs[i]);
                vectorized(
                    #[inline(always)]
                    || {
                        for (_, other, other_rhs) in removed.iter_mut().take_while(|r| r.0 < i) {
                            givens((row, rhs), (&mut other[i..], other_rhs));
                        }
                    },
                );
            }
        }
        Ok(())
    }
}

/// Rotates two rows, each with its right-hand side, so that the second one starts with 0.
#[inline(always)]
fn givens(kept: (&mut [f64], &mut f64), removed: (&mut [f64], &mut f64)) {
    let scale = (kept.0[0] * kept.0[0] + removed.0[0] * removed.0[0]).sqrt().recip();
    let (cos, sin) = (kept.0[0] * scale, removed.0[0] * scale);
    let rotate = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
    for (a, b) in kept.0.iter_mut().zip(removed.0) {
        (*a, *b) = rotate(*a, *b);
    }
    (*kept.1, *removed.1) = rotate(*kept.1, *removed.1);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearly_parallel_columns_meet_the_optimality_conditions() {
        for seed in 0..200 {
            let (mut rng, run) = (fastrand::Rng::with_seed(seed), Run::new());
            let size = rng.usize(1..20);
            let design = Mat::from_fn(rng.usize(1..30), size, |_, _| 1.0 + 0.1 * rng.f64());
            let hessian = design.transpose() * &design;
            let gradient: Vec<f64> = (0..size).map(|_| rng.f64() - 0.7).collect();
            let start: Vec<f64> = (0..size).map(|_| (rng.f64() - 0.3).max(0.0)).collect();
            let end = minimize(hessian.as_ref(), &gradient, &start, 1e-10, &run).unwrap();
            for i in 0..size {
                let change: f64 = (0..size).map(|j| hessian[(i, j)] * (end[j] - start[j])).sum();
                assert!(end[i] >= 0.0 && end[i].min(gradient[i] + change).abs() < 1e-7, "{seed}");
            }
        }
    }
}
