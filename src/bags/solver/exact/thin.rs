//! Products with a matrix of few columns, one a class. A general product would spend most of its
//! time packing the large matrix, which this reads in place.

use faer::{Mat, MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};

use crate::linalg::{Real, slice, strips, zeros};
use crate::run::{Result, Run, blocks};

/// Columns of the large matrix that are read side by side.
const GROUP: usize = 4;
/// Entries of the large matrix in one task. They stay in a core's own cache.
const TASK: usize = 1 << 16;

/// largeᵀ · thin.
pub(super) fn transposed_product<T: Vectors>(
    large: &Mat<T>,
    thin: &Mat<T>,
    run: &Run,
) -> Result<Mat<T>> {
    let mut out = zeros(large.ncols(), thin.ncols(), "a matrix product")?;

    let width = TASK.div_ceil(large.nrows()).next_multiple_of(GROUP);
    run.for_each(strips(out.as_mut(), width), |(mut out, cols)| {
        let (large, mut done) = (large.get(.., cols), 0);
        while done < thin.ncols() {
            let (out, thin) = (out.as_mut().get_mut(.., done..), thin.get(.., done..));
            done += match thin.ncols() {
                1 => Arch::new().dispatch(Dots::<T, 1> { out, large, thin }),
                2..5 => Arch::new().dispatch(Dots::<T, 2> { out, large, thin }),
                _ => Arch::new().dispatch(Dots::<T, 5> { out, large, thin }),
            };
        }
        Ok(())
    })?;
    Ok(out)
}

/// Writes the first `WIDTH` columns of the product, and returns `WIDTH`.
struct Dots<'a, T, const WIDTH: usize> {
    out: MatMut<'a, T>,
    large: MatRef<'a, T>,
    thin: MatRef<'a, T>,
}

impl<T: Vectors, const WIDTH: usize> WithSimd for Dots<'_, T, WIDTH> {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> usize {
        let right: [_; WIDTH] = std::array::from_fn(|j| T::split::<S>(slice(self.thin.col(j))));
        for cols in blocks(self.large.ncols(), GROUP) {
            let column = |i: usize| slice(self.large.col((cols.start + i).min(cols.end - 1)));
            let left: [_; GROUP] = std::array::from_fn(|i| T::split::<S>(column(i)));
            let count = right[0].0.len();
            assert!(left.iter().all(|own| own.0.len() == count));
            assert!(right.iter().all(|own| own.0.len() == count));
            let mut sums = [[T::pad(simd, &[]); WIDTH]; GROUP];
            for at in 0..count {
                for i in 0..GROUP {
                    for j in 0..WIDTH {
                        sums[i][j] =
                            T::multiply_add(simd, left[i].0[at], right[j].0[at], sums[i][j]);
                    }
                }
            }
            let mut totals = [[T::default(); WIDTH]; GROUP];
            for i in 0..GROUP {
                for j in 0..WIDTH {
                    let (a, b) = (T::pad(simd, left[i].1), T::pad(simd, right[j].1));
                    totals[i][j] = T::total(simd, T::multiply_add(simd, a, b, sums[i][j]));
                }
            }
            for (row, totals) in cols.zip(totals) {
                (0..WIDTH).for_each(|j| self.out[(row, j)] = totals[j]);
            }
        }
        WIDTH
    }
}

/// A number type's vectors. The compiler does not find those of the loop above by itself.
pub(super) trait Vectors: Real {
    type Vector<S: Simd>: Copy + 'static;
    /// Whole vectors, and the values left over.
    fn split<S: Simd>(values: &[Self]) -> (&[Self::Vector<S>], &[Self]);
    /// The values, and then zeros.
    fn pad<S: Simd>(simd: S, values: &[Self]) -> Self::Vector<S>;
    fn multiply_add<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        sum: Self::Vector<S>,
    ) -> Self::Vector<S>;
    fn total<S: Simd>(simd: S, vector: Self::Vector<S>) -> Self;
}

macro_rules! vectors {
    ($real:ty, $vector:ident, $split:ident, $pad:ident, $multiply_add:ident, $total:ident) => {
        impl Vectors for $real {
            type Vector<S: Simd> = S::$vector;
            #[inline(always)]
            fn split<S: Simd>(values: &[Self]) -> (&[S::$vector], &[Self]) {
                S::$split(values)
            }
            #[inline(always)]
            fn pad<S: Simd>(simd: S, values: &[Self]) -> S::$vector {
                simd.$pad(values)
            }
            #[inline(always)]
            fn multiply_add<S: Simd>(
                simd: S,
                a: S::$vector,
                b: S::$vector,
                sum: S::$vector,
            ) -> S::$vector {
                simd.$multiply_add(a, b, sum)
            }
            #[inline(always)]
            fn total<S: Simd>(simd: S, vector: S::$vector) -> Self {
                simd.$total(vector)
            }
        }
    };
}

vectors!(f32, f32s, as_simd_f32s, partial_load_f32s, mul_add_e_f32s, reduce_sum_f32s);
vectors!(f64, f64s, as_simd_f64s, partial_load_f64s, mul_add_e_f64s, reduce_sum_f64s);
