//! Dot products of 16-bit codes: a few rows against 32 lanes at once.
//!
//! The sums are exact integers, so every processor gives the same bits.

use pulp::bytemuck::Pod;
use pulp::cast;

/// Samples side by side in a panel.
pub(crate) const LANES: usize = 32;
/// Pairs of features summed in 32 bits. Their lines also fit the first-level cache.
pub(super) const SPAN: usize = 128;
const PAIRS_PER_CACHE_LINE: usize = 16;

/// The codes of two consecutive features, which one instruction multiplies and adds.
pub(super) type Pair = [i16; 2];

/// One value for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(crate) struct Lanes<T>(pub(crate) [T; LANES]);

/// Call this in a loop over lines. Otherwise the compiler may vectorise across the lines, with
/// slow gathers, instead of along each.
#[inline(always)]
pub(super) fn line_by_line() {
    std::hint::black_box(());
}

/// The products of the samples in a panel with some rows of codes.
#[derive(Clone, Copy)]
pub(super) struct Products<'a> {
    /// A line for each pair of features.
    pub(super) panel: &'a [Lanes<Pair>],
    /// The codes of every sample, one after another.
    pub(super) codes: &'a [Pair],
    pub(super) rows: &'a [u32],
}

impl Products<'_> {
    /// Writes a line for each row.
    pub(super) fn compute(self, out: &mut [Lanes<f32>]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) = x86::kernels().next() {
            // SAFETY: `kernels` yields only those whose instructions this processor has.
            return unsafe { kernel(self, out) };
        }
        self.portable(out);
    }

    fn portable(self, out: &mut [Lanes<f32>]) {
        self.accumulate::<[i32; LANES], 2>(out, |sums, Lanes(line), [a, b]| {
            let product = |x: i16, y: i16| i32::from(x) * i32::from(y);
            for lane in 0..LANES {
                sums[lane] += product(line[lane][0], a) + product(line[lane][1], b);
            }
        });
    }

    /// Keeps `ROWS` lines of 32-bit sums in registers, each as a `Sums`.
    #[inline(always)]
    fn accumulate<Sums: Pod, const ROWS: usize>(
        self,
        out: &mut [Lanes<f32>],
        multiply_add: impl Fn(&mut Sums, &Lanes<Pair>, Pair),
    ) {
        let (width, count) = (self.panel.len(), self.rows.len());
        for (span, lines) in self.panel.chunks(SPAN).enumerate() {
            for (first, out) in (0..count).step_by(ROWS).zip(out.chunks_mut(ROWS)) {
                // After the last rows of one span come the first of the next.
                let (next, next_span) =
                    if first + ROWS < count { (first + ROWS, span) } else { (0, span + 1) };
                let (mut rows, mut ahead) = ([&self.codes[..0]; ROWS], [0; ROWS]);
                for row in 0..ROWS {
                    let [now, later] = [first, next].map(|at| self.rows[(at + row).min(count - 1)]);
                    rows[row] = &self.codes[now as usize * width + span * SPAN..][..lines.len()];
                    ahead[row] = later as usize * width + next_span * SPAN;
                }
                let mut sums = [Sums::zeroed(); ROWS];
                for at in 0..lines.len() {
                    // The rows to come lie far apart, where the processor would not look.
                    if at % PAIRS_PER_CACHE_LINE == 0 {
                        for start in std::hint::black_box(&ahead) {
                            prefetch(self.codes.as_ptr().wrapping_add(start + at));
                        }
                    }
                    line_by_line();
                    for row in 0..ROWS {
                        multiply_add(&mut sums[row], &lines[at], rows[row][at]);
                    }
                }
                for (out, sums) in out.iter_mut().zip(&sums) {
                    line_by_line();
                    let sums: [i32; LANES] = cast(*sums);
                    let mut total = if span == 0 { [0.0; LANES] } else { out.0 };
                    for lane in 0..LANES {
                        total[lane] += sums[lane] as f32;
                    }
                    out.0 = total;
                }
            }
        }
    }
}

#[inline(always)]
fn prefetch(_address: *const Pair) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Lanes, Products, cast};

    type Kernel = unsafe fn(Products, &mut [Lanes<f32>]);

    /// The kernels that this processor can run, fastest first.
    pub(super) fn kernels() -> impl Iterator<Item = Kernel> {
        let kernels: [(bool, Kernel); 3] = [
            (is_x86_feature_detected!("avx512vnni"), vnni),
            (is_x86_feature_detected!("avx512bw"), avx512),
            (is_x86_feature_detected!("avx2"), avx2),
        ];
        kernels.into_iter().filter_map(|(present, kernel)| present.then_some(kernel))
    }

    #[target_feature(enable = "avx512vnni")]
    fn vnni(products: Products, out: &mut [Lanes<f32>]) {
        products.accumulate::<[__m512i; 2], 8>(out, |sums, line, pair| {
            for (sum, lanes) in sums.iter_mut().zip(cast::<_, [__m512i; 2]>(line.0)) {
                *sum = _mm512_dpwssd_epi32(*sum, lanes, _mm512_set1_epi32(cast(pair)));
            }
        });
    }

    #[target_feature(enable = "avx512bw")]
    fn avx512(products: Products, out: &mut [Lanes<f32>]) {
        products.accumulate::<[__m512i; 2], 8>(out, |sums, line, pair| {
            for (sum, lanes) in sums.iter_mut().zip(cast::<_, [__m512i; 2]>(line.0)) {
                *sum =
                    _mm512_add_epi32(*sum, _mm512_madd_epi16(lanes, _mm512_set1_epi32(cast(pair))));
            }
        });
    }

    #[target_feature(enable = "avx2")]
    fn avx2(products: Products, out: &mut [Lanes<f32>]) {
        products.accumulate::<[__m256i; 4], 2>(out, |sums, line, pair| {
            for (sum, lanes) in sums.iter_mut().zip(cast::<_, [__m256i; 4]>(line.0)) {
                *sum =
                    _mm256_add_epi32(*sum, _mm256_madd_epi16(lanes, _mm256_set1_epi32(cast(pair))));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_plain_sums() {
        let (width, rows) = (SPAN + 3, [4, 0, 9, 9, 2, 7, 1, 3, 8, 5, 6]);
        let mut rng = fastrand::Rng::with_seed(0);
        let mut pair = || [rng.i16(-200..200), rng.i16(-200..200)];
        let panel: Vec<_> = (0..width).map(|_| Lanes(std::array::from_fn(|_| pair()))).collect();
        let codes: Vec<Pair> = (0..10 * width).map(|_| pair()).collect();
        let expected = rows.map(|row| {
            Lanes(std::array::from_fn(|lane| {
                let pairs = panel.iter().zip(&codes[row as usize * width..]);
                let terms = pairs.flat_map(|(line, pair)| line.0[lane].into_iter().zip(*pair));
                terms.map(|(a, b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
            }))
        });
        let products = Products { panel: &panel, codes: &codes, rows: &rows };
        let mut out = rows.map(|_| Lanes([1.0; LANES]));
        products.portable(&mut out);
        assert_eq!(out, expected);
        #[cfg(target_arch = "x86_64")]
        for kernel in x86::kernels() {
            out.fill(Lanes([1.0; LANES]));
            // SAFETY: `kernels` yields only those whose instructions this processor has.
            unsafe { kernel(products, &mut out) };
            assert_eq!(out, expected);
        }
    }
}
