//! Loops compiled for each level of vector instructions and chosen at run time.
//!
//! Sums use a fixed number of lanes, so every processor adds in the same order.

use super::Real;

const LANES: usize = 32;

/// Runs `body` with the widest vector instructions that this processor has.
///
/// Mark the closure, and whatever it calls, `#[inline(always)]`: only inlined code gets them.
/// In it, write `*x = x.min(y)`: with `if` that becomes a masked store, which AMD runs slowly.
#[inline(always)]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(body)
}

/// Σ term(aᵢ, bᵢ), for use inside [`vectorized`].
#[inline(always)]
pub fn sum_pairs<T: Real>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> T {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut total = T::default();
    if !a_chunks.is_empty() {
        let mut lanes = [T::default(); LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for lane in 0..LANES {
                lanes[lane] += term(a[lane], b[lane]);
            }
        }
        // Seen together with the sums below, the loop above may be compiled two lanes at a time.
        let mut lanes = std::hint::black_box(lanes);
        for width in [16, 8, 4, 2, 1] {
            for lane in 0..width {
                lanes[lane] += lanes[lane + width];
            }
        }
        total = lanes[0];
    }
    a_rest.iter().zip(b_rest).fold(total, |total, (&a, &b)| total + term(a, b))
}

/// Σ aᵢbᵢ.
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    vectorized(
        #[inline(always)]
        || sum_pairs(a, b, |a, b| a * b),
    )
}

/// Σ (aᵢ − bᵢ)².
pub fn squared_distance<T: Real>(a: &[T], b: &[T]) -> T {
    vectorized(
        #[inline(always)]
        || sum_pairs(a, b, |a, b| (a - b) * (a - b)),
    )
}

/// out += factor · x.
pub fn add_scaled<T: Real>(out: &mut [T], factor: T, x: &[T]) {
    vectorized(
        #[inline(always)]
        || out.iter_mut().zip(x).for_each(|(out, &x)| *out += factor * x),
    );
}

/// out *= factor.
pub fn scale<T: Real>(out: &mut [T], factor: T) {
    vectorized(
        #[inline(always)]
        || out.iter_mut().for_each(|out| *out *= factor),
    );
}

/// eˣ for x from −700 to 0, to rounding and with no branch: 2ᵏ times a Taylor series of the remainder.
///
/// It does not use `mul_add`, which is a call to a slow routine on a processor without that instruction.
#[inline(always)]
pub fn exp_non_positive(x: f64) -> f64 {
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
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let rest = x - k * LN_2_HIGH - k * LN_2_LOW;
    // The even and the odd terms are two chains, which the processor runs side by side.
    let (square, mut even, mut odd) = (rest * rest, TAYLOR[12], TAYLOR[11]);
    for power in [10, 8, 6, 4, 2] {
        (even, odd) = (even * square + TAYLOR[power], odd * square + TAYLOR[power - 1]);
    }
    let series = 1.0 + rest * (odd + rest * even);
    f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_matches_the_standard_one() {
        for step in 0..20_000 {
            let x = -f64::from(step) * 0.035;
            assert!((exp_non_positive(x) / x.exp() - 1.0).abs() < 1e-15, "at {x}");
        }
        assert_eq!(exp_non_positive(0.0), 1.0);
    }
}
