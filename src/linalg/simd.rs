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

/// Replaces each value by e to the power of its `exponent`, which is 0 or less. Below −700 that is 0.
pub fn exponentiate(values: &mut [f64], exponent: impl Fn(f64) -> f64) {
    // On an x86 processor from before AVX2, `mul_add` is a call to a slow routine.
    if cfg!(target_arch = "x86_64") && matches!(pulp::Arch::new(), pulp::Arch::Scalar) {
        return values.iter_mut().for_each(|x| *x = exp(exponent(*x), |a, b, c| a * b + c));
    }
    vectorized(
        #[inline(always)]
        || {
            for x in values {
                *x = exp(exponent(*x), f64::mul_add);
            }
        },
    );
}

/// eˣ, to rounding and with no branch: 2ᵏ times a Taylor series of the remainder.
#[inline(always)]
fn exp(x: f64, mul_add: impl Fn(f64, f64, f64) -> f64) -> f64 {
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
    let rounded = mul_add(x, std::f64::consts::LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let rest = mul_add(k, -LN_2_LOW, mul_add(k, -LN_2_HIGH, x));
    let mut series = TAYLOR[12];
    for power in (0..12).rev() {
        series = mul_add(series, rest, TAYLOR[power]);
    }
    let power = f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52));
    if x >= -700.0 { power } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_matches_the_standard_one_with_or_without_fusing() {
        for step in 0..20_000 {
            let x = -f64::from(step) * 0.035;
            for power in [exp(x, f64::mul_add), exp(x, |a, b, c| a * b + c)] {
                assert!((power / x.exp() - 1.0).abs() < 1e-15, "at {x}");
            }
        }
        let mut ends = [0.0, -701.0, f64::NEG_INFINITY];
        exponentiate(&mut ends, |x| x);
        assert_eq!(ends, [1.0, 0.0, 0.0]);
    }
}
