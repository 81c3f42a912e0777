//! The vectorised loops behind the kernels.

use std::f64::consts::LOG2_E;

use faer::{Accum, MatMut, MatRef};

use crate::data::dense::{multiply_tile, slice, slice_mut};
use crate::data::simd::{dot, vectorized};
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
    for column in tile.col_iter_mut() {
        let column = slice_mut(column);
        vectorized(
            #[inline(always)]
            || column.iter_mut().for_each(|entry| *entry = exp_non_positive(-gamma * *entry)),
        );
    }
}

/// eˣ for x ≤ 0, to rounding and with no branch: 2ᵏ times a Taylor series of the remainder.
#[inline(always)]
fn exp_non_positive(x: f64) -> f64 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const TAYLOR: [f64; 13] = {
        let (mut terms, mut power) = ([1.0; 13], 1);
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let rest = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, x));
    let mut series = TAYLOR[12];
    for power in (0..12).rev() {
        series = series.mul_add(rest, TAYLOR[power]);
    }
    let value = f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52));
    if x > LEAST_EXPONENT { value } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_matches_the_standard_one() {
        for step in 0..20_000 {
            let x = -f64::from(step) * 0.0113;
            assert!((exp_non_positive(x) / x.exp() - 1.0).abs() < 1e-15, "at {x}");
        }
        assert_eq!(exp_non_positive(0.0), 1.0);
        assert_eq!(exp_non_positive(f64::NEG_INFINITY), 0.0);
    }
}
