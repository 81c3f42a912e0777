//! How much of the data the first picks rebuild.

use super::roles::Roles;
use super::solver::Basis;
use crate::linalg::simd::{add_scaled, dot};
use crate::linalg::{product, slice};
use crate::run::{Result, Run, blocks, memory};
use crate::space::Samples;

/// A pick within this share of its length from the span of those before it adds nothing.
const SPAN_TOLERANCE: f64 = 1e-7;
/// Samples read at a time, and the most tasks that keep their own sums.
const BLOCK: usize = 256;
const MAX_TASKS: usize = 64;

/// For each j, the share of Σ weight · ‖x‖² that lies in the span of the first j picks; and the root
/// of that sum, in the caller's units. Data that is all zeros is rebuilt whole.
pub(super) fn explained(
    samples: &Samples,
    roles: &Roles,
    center: bool,
    picks: &[usize],
    run: &Run,
) -> Result<(Vec<f64>, f64)> {
    let weights = roles.weights_by_sample();
    let samples = match (center, weights.iter().all(|&weight| weight == 1.0)) {
        (false, _) => samples.clone(),
        (true, true) => samples.centered(),
        (true, false) => samples.centered_by(&weights, run)?,
    };
    let (count, dim) = (samples.count(), samples.dim());
    let load = |rows: &[usize]| {
        memory::ensure::<f64>(&[3, dim, rows.len()], "a block of samples")?;
        Ok(samples.gather::<f64>(rows.iter().copied()))
    };
    memory::ensure::<f64>(&[2, dim, dim.min(picks.len())], "the span of the picks")?;
    let (mut basis, mut independent) = (Basis::empty(dim), Vec::new());
    for range in blocks(picks.len(), BLOCK) {
        if independent.len() < dim {
            let added = basis.extend(load(&picks[range.clone()])?.as_ref(), SPAN_TOLERANCE, run)?;
            independent.extend(added.iter().map(|at| range.start + at));
        }
    }

    let parts = run.map(blocks(count, count.div_ceil(MAX_TASKS).max(BLOCK)), |rows| {
        let (mut along, mut total) = (vec![0.0; independent.len()], 0.0);
        for block in Vec::from_iter(rows).chunks(BLOCK) {
            let vectors = load(block)?;
            let coordinates = product(basis.vectors().transpose(), vectors.as_ref(), run)?;
            for (at, &sample) in block.iter().enumerate() {
                let (vector, weight) = (vectors.col_as_slice(at), weights[sample]);
                total += weight * dot(vector, vector);
                let pairs = along.iter_mut().zip(slice(coordinates.col(at)));
                pairs.for_each(|(sum, coordinate)| *sum += weight * coordinate * coordinate);
            }
        }
        Ok((along, total))
    })?;
    let total: f64 = parts.iter().map(|part| part.1).sum();
    let mut along = vec![0.0; independent.len()];
    parts.iter().for_each(|part| add_scaled(&mut along, 1.0, &part.0));

    let mut gains = vec![0.0; picks.len()];
    independent.iter().zip(along).for_each(|(&place, gain)| gains[place] = gain);
    let shares = gains.iter().scan(0.0, |sum, gain| {
        *sum += gain;
        Some(if *sum < total { *sum / total } else { 1.0 })
    });
    Ok((shares.collect(), total.sqrt() / samples.scale()))
}
