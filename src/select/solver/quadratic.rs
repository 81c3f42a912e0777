//! Minimises ½ δᵀHδ − slopeᵀδ over start + δ ≥ 0, for a positive semi-definite H.
//!
//! Coordinate descent is enough unless atoms are nearly alike. Then it finds which coordinates are
//! positive, and Newton steps on those cross the narrow valleys.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::solve::solve_in_place;
use faer::{Mat, MatRef, Par};

use crate::linalg::simd::add_scaled;
use crate::linalg::{Real, cholesky, slice};
use crate::run::{Result, Run};

const MAX_ROUNDS: usize = 6;

/// The minimiser start + δ, to within `accuracy` in each entry of the gradient if effort allows.
pub(super) fn minimize<T: Real>(
    hessian: MatRef<T>,
    slope: &[f64],
    start: &[f64],
    accuracy: f64,
    run: &Run,
) -> Result<Vec<f64>> {
    let size = start.len();
    let downhill = slope.iter().map(|&slope| T::narrow(slope)).collect();
    let mut state = State { hessian, point: start.to_vec(), downhill };
    // That many sweeps cost about as much as a factorisation, and large ones must be few.
    let (sweeps, newton_steps) = (12 + size / 16, (2000 / size.max(1)).clamp(1, 50));
    for _ in 0..MAX_ROUNDS {
        for _ in 0..sweeps {
            run.check()?;
            if state.sweep() <= accuracy {
                return Ok(state.point);
            }
        }
        for _ in 0..newton_steps {
            if !state.newton_step_hits_zero() {
                break;
            }
        }
    }
    Ok(state.point)
}

#[derive(Clone)]
struct State<'a, T> {
    hessian: MatRef<'a, T>,
    point: Vec<f64>,
    /// The negative gradient.
    downhill: Vec<T>,
}

impl<T: Real> State<'_, T> {
    /// Moves one coordinate, and returns how much the objective fell.
    fn set(&mut self, i: usize, value: f64) -> f64 {
        let change = value - self.point[i];
        if change == 0.0 {
            return 0.0;
        }
        let fall = change * (self.downhill[i].into() - 0.5 * change * self.curvature(i));
        add_scaled(&mut self.downhill, T::narrow(-change), slice(self.hessian.col(i)));
        self.point[i] = value;
        fall
    }

    fn curvature(&self, i: usize) -> f64 {
        self.hessian[(i, i)].into().max(1e-30)
    }

    /// Minimises along each coordinate in turn. Returns the largest gradient that it removed.
    fn sweep(&mut self) -> f64 {
        let mut largest = 0.0f64;
        for i in 0..self.point.len() {
            let curvature = self.curvature(i);
            let value = (self.point[i] + self.downhill[i].into() / curvature).max(0.0);
            largest = largest.max(curvature * (value - self.point[i]).abs());
            self.set(i, value);
        }
        largest
    }

    /// Moves towards the minimum over the positive coordinates; true if one fell to zero.
    fn newton_step_hits_zero(&mut self) -> bool {
        let free: Vec<usize> = (0..self.point.len()).filter(|&i| self.point[i] > 0.0).collect();
        let Some(direction) = self.newton_direction(&free) else { return false };
        let reach = |(&i, &step): (&usize, &f64)| {
            if step < 0.0 { -self.point[i] / step } else { f64::INFINITY }
        };
        let first_zero =
            free.iter().zip(&direction).map(reach).fold(f64::INFINITY, f64::min) * (1.0 + 1e-12);
        // Going on past the first zero, clipped, can drop many coordinates at once.
        let (mut length, mut best) = (first_zero.min(1.0), (0.0, None));
        loop {
            let mut trial = self.clone();
            let moves = free.iter().zip(&direction);
            let fall: f64 = moves
                .map(|(&i, step)| trial.set(i, (self.point[i] + length * step).max(0.0)))
                .sum();
            if fall.is_nan() || fall <= best.0 {
                break;
            }
            best = (fall, Some(trial));
            if length == 1.0 {
                break;
            }
            length = (4.0 * length).min(1.0);
        }
        best.1.map(|better| *self = better).is_some() && first_zero < 1.0
    }

    fn newton_direction(&self, free: &[usize]) -> Option<Vec<f64>> {
        // H is singular where the solution is not unique, so it is damped above its rounding.
        let mut root = [4.0, 1e3, 1e5].into_iter().find_map(|roundings| {
            let damping = T::narrow(1.0 + roundings * T::EPSILON * (free.len() as f64).sqrt());
            let mut face =
                Mat::from_fn(free.len(), free.len(), |i, j| self.hessian[(free[i], free[j])]);
            (0..free.len())
                .for_each(|i| face[(i, i)] = T::narrow(self.curvature(free[i])) * damping);
            cholesky(face.as_mut()).then_some(face)
        })?;
        let mut direction = Mat::from_fn(free.len(), 1, |i, _| self.downhill[free[i]]);
        solve_in_place(
            root.as_mut().as_ref(),
            direction.as_mut(),
            Par::Seq,
            MemStack::new(&mut []),
        );
        Some(direction.col_as_slice(0).iter().map(|&step| step.into()).collect())
    }
}
