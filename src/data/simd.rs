//! Loops compiled for each level of vector instructions and chosen at run time.
//!
//! Sums use a fixed number of lanes, so every processor adds in the same order.

use super::dense::Real;

const LANES: usize = 32;

/// Runs `body` with the widest vector instructions that this processor has.
///
/// Mark the closure, and whatever it calls, `#[inline(always)]`: only inlined code gets them.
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
