//! Samples sorted along a direction.

use crate::data::{STRIP, rows_a_task};
use crate::linalg::simd::{add_scaled, dot, scale};
use crate::linalg::{Real, slice, zeros};
use crate::run::{Result, Run};
use crate::space::Samples;

const POWER_STEPS: usize = 3;

/// Each member's place along `direction`, with its position in `members`, in rising order.
pub(crate) fn sort_along(
    samples: &Samples,
    members: &[usize],
    direction: &[f64],
    run: &Run,
) -> Result<Vec<(f64, usize)>> {
    let mut line: Vec<_> = (0..members.len()).map(|position| (0.0, position)).collect();
    run.for_each(line.chunks_mut(rows_a_task(samples.dim())), |part| {
        let mut block = zeros(samples.dim(), part.len().min(STRIP), "a block of samples")?;
        for strip in part.chunks_mut(STRIP) {
            samples.load(strip.iter().map(|entry| members[entry.1]), block.as_mut());
            for (entry, sample) in strip.iter_mut().zip(block.col_iter()) {
                entry.0 = dot(slice(sample), direction);
            }
        }
        Ok(())
    })?;
    line.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    Ok(line)
}

/// The mean of some points, of which there must be one.
pub(crate) fn mean<T: Real>(points: &[Vec<T>]) -> Vec<T> {
    let mut mean = vec![T::default(); points[0].len()];
    let share = T::narrow(1.0 / points.len() as f64);
    points.iter().for_each(|point| add_scaled(&mut mean, share, point));
    mean
}

/// Roughly the first principal axis. Each point pulls by its side alone, so no wild one decides it.
pub(crate) fn widest_direction<T: Real>(mut points: Vec<Vec<T>>) -> Vec<T> {
    let mean = mean(&points);
    points.iter_mut().for_each(|point| add_scaled(point, T::narrow(-1.0), &mean));
    let mut direction = points[0].clone();
    for _ in 0..POWER_STEPS {
        let sizes = direction.iter().map(|&entry| entry.into().abs());
        let greatest = sizes.fold(f32::MIN_POSITIVE.into(), f64::max);
        scale(&mut direction, T::narrow(greatest.recip()));
        let places: Vec<f64> = points.iter().map(|point| dot(point, &direction).into()).collect();
        direction.fill(T::default());
        for (point, place) in points.iter().zip(places) {
            add_scaled(&mut direction, T::narrow(place.signum()), point);
        }
    }
    direction
}
