//! The vectorised loops behind the kernels.

use faer::{Accum, MatMut, MatRef};

use crate::linalg::simd::{dot, exponentiate, vectorized};
use crate::linalg::{multiply_tile, slice, slice_mut};
use crate::run::blocks;

/// Samples whose χ² distances to one other are summed side by side.
const PANEL: usize = 32;
/// e to this power is 1e-100. Smaller values become 0, so that no product of them is subnormal.
const LEAST_EXPONENT: f64 = -230.0;

pub(super) fn squared_distances(mut out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
    multiply_tile(out.as_mut(), Accum::Replace, a.transpose(), b, -2.0);
    let squared_norm = |sample| dot(slice(sample), slice(sample));
    let a_norms: Vec<f64> = a.col_iter().map(squared_norm).collect();
    for (column, sample) in out.col_iter_mut().zip(b.col_iter()) {
        let (column, b_norm) = (slice_mut(column), squared_norm(sample));
        vectorized(
            #[inline(always)]
            || {
                for (entry, a_norm) in column.iter_mut().zip(&a_norms) {
                    let distance = *entry + (a_norm + b_norm);
                    *entry = if distance > 0.0 { distance } else { 0.0 };
                }
            },
        );
    }
}

pub(super) fn chi2_distances(mut out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
    let mut panel = vec![[0.0; PANEL]; a.nrows()];
    for rows in blocks(a.ncols(), PANEL) {
        for (lane, row) in rows.clone().enumerate() {
            for (feature, value) in panel.iter_mut().zip(slice(a.col(row))) {
                // The smallest addition that makes 0/0 into 0.
                feature[lane] = value + f64::MIN_POSITIVE;
            }
        }
        for (column, sample) in out.as_mut().col_iter_mut().zip(b.col_iter()) {
            let sums = vectorized(
                #[inline(always)]
                || chi2_panel(&panel, slice(sample)),
            );
            slice_mut(column)[rows.clone()].copy_from_slice(&sums[..rows.len()]);
        }
    }
}

#[inline(always)]
fn chi2_panel(panel: &[[f64; PANEL]], sample: &[f64]) -> [f64; PANEL] {
    let mut sums = [0.0; PANEL];
    for (feature, &y) in panel.iter().zip(sample) {
        for lane in 0..PANEL {
            let x = feature[lane];
            sums[lane] += (x - y) * (x - y) / (x + y);
        }
    }
    sums
}

/// Replaces each distance by exp(−γ · distance).
pub(super) fn decay(tile: MatMut<f64>, gamma: f64) {
    let exponent = |distance: f64| match -gamma * distance {
        exponent if exponent > LEAST_EXPONENT => exponent,
        _ => f64::NEG_INFINITY,
    };
    tile.col_iter_mut().for_each(|column| exponentiate(slice_mut(column), exponent));
}

/// Turns the values of a kernel that has a γ into those for twice that γ.
pub(crate) fn double_gamma(tile: MatMut<f64>) {
    let least = LEAST_EXPONENT.exp();
    for column in tile.col_iter_mut() {
        let column = slice_mut(column);
        vectorized(
            #[inline(always)]
            || column.iter_mut().for_each(|k| *k = if *k * *k > least { *k * *k } else { 0.0 }),
        );
    }
}
