//! Products with a matrix of few columns, one a class. A general product would spend most of its
//! time packing the large matrix, which this reads once, in place.

use faer::{Mat, MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};

use crate::data::dense::{Real, slice, take_rows, zeros};
use crate::run::{Result, Run, blocks};

/// Columns of the large matrix that are read side by side.
const GROUP: usize = 4;
const LANES: usize = 8;
/// Entries of the large matrix in one thread's task.
const TASK: usize = 1 << 17;

/// largeᵀ · thin, summed in double precision.
pub(super) fn transposed_product<T: Real>(
    large: MatRef<T>,
    thin: &Mat<f64>,
    run: &Run,
) -> Result<Mat<f64>> {
    let mut out = zeros(large.ncols(), thin.ncols(), "a matrix product")?;
    let mut rest = Some(out.as_mut());
    let width = TASK.div_ceil(large.nrows()).next_multiple_of(GROUP);
    let strips = blocks(large.ncols(), width).map(|cols| (take_rows(&mut rest, cols.len()), cols));
    run.for_each(strips, |(mut out, cols)| {
        for group in blocks(cols.len(), GROUP) {
            let column = |at: usize| cols.start + (group.start + at).min(group.end - 1);
            let columns = std::array::from_fn(|at| slice(large.col(column(at))));
            let mut done = 0;
            while done < thin.ncols() {
                let (out, thin) =
                    (out.as_mut().get_mut(group.clone(), done..), thin.get(.., done..));
                done += match thin.ncols() {
                    1 => write_dots::<T, 1>(out, columns, thin),
                    2..5 => write_dots::<T, 2>(out, columns, thin),
                    _ => write_dots::<T, 5>(out, columns, thin),
                };
            }
        }
        Ok(())
    })?;
    Ok(out)
}

/// Writes the columns' inner products with the first `WIDTH` of `thin`, and returns `WIDTH`.
fn write_dots<T: Real, const WIDTH: usize>(
    mut out: MatMut<f64>,
    columns: [&[T]; GROUP],
    thin: MatRef<f64>,
) -> usize {
    let others: [&[f64]; WIDTH] = std::array::from_fn(|at| slice(thin.col(at)));
    let sums = Arch::new().dispatch(Dots {
        left: columns.map(|column| column.as_chunks().0),
        right: others.map(|column| column.as_chunks().0),
    });
    let done = thin.nrows() - thin.nrows() % LANES;
    for i in 0..out.nrows() {
        for j in 0..WIDTH {
            let rest = columns[i][done..].iter().zip(&others[j][done..]);
            out[(i, j)] = rest.fold(sums[i][j], |sum, (&value, other)| sum + value.into() * other);
        }
    }
    WIDTH
}

/// The inner products of all pairs. The compiler does not find this loop's vectors by itself.
struct Dots<'a, T, const WIDTH: usize> {
    left: [&'a [[T; LANES]]; GROUP],
    right: [&'a [[f64; LANES]]; WIDTH],
}

impl<T: Real, const WIDTH: usize> WithSimd for Dots<'_, T, WIDTH> {
    type Output = [[f64; WIDTH]; GROUP];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { left, right } = self;
        let count = right[0].len();
        assert!(
            left.iter().all(|own| own.len() == count) && right.iter().all(|own| own.len() == count)
        );
        let mut sums = [[simd.splat_f64s(0.0); WIDTH]; GROUP];
        for at in 0..count {
            for i in 0..GROUP {
                let mut wide = [0.0; LANES];
                for lane in 0..LANES {
                    wide[lane] = left[i][at][lane].into();
                }
                for j in 0..WIDTH {
                    let pairs =
                        S::as_simd_f64s(&wide).0.iter().zip(S::as_simd_f64s(&right[j][at]).0);
                    for (&a, &b) in pairs {
                        sums[i][j] = simd.mul_add_e_f64s(a, b, sums[i][j]);
                    }
                }
            }
        }
        let mut totals = [[0.0; WIDTH]; GROUP];
        for i in 0..GROUP {
            for j in 0..WIDTH {
                totals[i][j] = simd.reduce_sum_f64s(sums[i][j]);
            }
        }
        totals
    }
}
