//! Dense coordinates for samples that have none: a truncated SVD of sparse rows, or classical
//! multidimensional scaling of distances.
//!
//! Both are the leading eigenvectors of a Gram matrix G, scaled by the roots of their eigenvalues.
//! G is never formed: randomised subspace iteration needs only its products with a few vectors.
//! Distances that are not Euclidean give G negative eigenvalues too, which are dropped.

use faer::{Accum, Mat, MatMut, MatRef};

use super::Pairwise;
use super::rotation::factored;
use super::samples::unit_scale;
use crate::linalg::simd::scale;
use crate::linalg::spectrum::Spectrum;
use crate::linalg::{self, product, slice_mut, strips, symmetric_product, zeros};
use crate::run::{Result, Run, memory};

/// Eigenvalues below this share of the largest are rounding noise.
const NOISE: f64 = 1e-13;
/// Coordinates are exact if the eigenvalues left out come to less than this share of all.
const EXACT: f64 = 1e-5;
/// Rows of the distances that one task multiplies.
const BLOCK: usize = 128;
const PURPOSE: &str = "coordinates for the samples";

/// At most `rank` coordinates of each sample, one sample after another, and whether they keep
/// every distance.
pub(crate) fn principal_coordinates(
    pairwise: &Pairwise,
    rank: usize,
    run: &Run,
) -> Result<(Vec<f64>, bool)> {
    let count = pairwise.count();
    let gram = Gram::new(pairwise);
    let rank = match pairwise {
        // A few vectors more than the true rank keep the basis well conditioned.
        Pairwise::Sparse(rows) => rank.min(rows.cols() + 8).min(count),
        Pairwise::Precomputed(_) => rank.min(count),
    };
    memory::ensure::<f64>(&[3, count, rank], PURPOSE)?;
    run.progress("coordinates", 0.0)?;
    let basis = if rank == count {
        Mat::identity(count, count)
    } else {
        let mut rng = fastrand::Rng::with_seed(0);
        let random = Mat::from_fn(count, rank, |_, _| rng.f64() - 0.5);
        let image = gram.times(random.as_ref(), run)?.0;
        drop(random);
        orthonormalize(image, run)?
    };
    run.progress("coordinates", 0.5)?;
    let (image, trace) = gram.times(basis.as_ref(), run)?;
    if rank == count && matches!(pairwise, Pairwise::Sparse(_)) {
        // G is whole and semi-definite, so its Cholesky factor will do.
        return Ok((factored(image, count, gram.unit.recip(), run)?, true));
    }
    let spectrum = Spectrum::new(symmetric_product(basis.transpose(), image.as_ref(), run)?, run)?;
    let mut axes = significant_vectors(&spectrum, run)?;
    // For a semi-definite G the Nyström form is the closer one; for others it can blow up.
    let (span, power) = match pairwise {
        Pairwise::Sparse(_) => (image, -0.5),
        Pairwise::Precomputed(_) => (basis, 0.5),
    };
    for (axis, &value) in axes.col_iter_mut().zip(&spectrum.values) {
        scale(slice_mut(axis), if value > 0.0 { gram.unit * value.powf(power) } else { 0.0 });
    }
    let dim = axes.ncols();
    let mut coordinates = memory::filled(0.0, count * dim, PURPOSE)?;
    let out = MatMut::from_column_major_slice_mut(&mut coordinates, dim, count);
    linalg::multiply(out, Accum::Replace, axes.transpose(), span.transpose(), 1.0, run)?;
    let (kept, dropped) = spectrum.values.split_at(dim);
    let lost =
        (trace - kept.iter().sum::<f64>()).abs() - dropped.last().map_or(0.0, |v| v.min(0.0));
    Ok((coordinates, lost <= EXACT * trace))
}

struct Gram<'a> {
    pairwise: &'a Pairwise<'a>,
    /// G is held in the square of this unit of length.
    unit: f64,
}

impl<'a> Gram<'a> {
    fn new(pairwise: &'a Pairwise<'a>) -> Self {
        let unit = match pairwise {
            Pairwise::Sparse(rows) => rows.unit,
            Pairwise::Precomputed(matrix) => {
                let distances =
                    (0..matrix.count()).map(|to| matrix.distance(matrix.farthest_row, to));
                unit_scale(distances.fold(0.0, f64::max)).recip()
            }
        };
        Self { pairwise, unit }
    }

    /// G·`vectors`, and the trace of G. For distances, G is −½D² with rows and columns centred.
    fn times(&self, vectors: MatRef<f64>, run: &Run) -> Result<(Mat<f64>, f64)> {
        if let Pairwise::Sparse(rows) = self.pairwise {
            return Ok((rows.gram_product(vectors, run)?, rows.squared_norm()));
        }
        let count = vectors.nrows();
        let (all, centered) =
            (self.pairwise.targets((0..count).collect())?, center(vectors.to_owned()));
        let mut out = zeros(count, vectors.ncols(), PURPOSE)?;
        let sums = run.map(Vec::from_iter(strips(out.as_mut(), BLOCK)), |(out, rows)| {
            let mut squares = zeros(count, rows.len(), PURPOSE)?;
            for (row, column) in rows.zip(squares.col_iter_mut().map(slice_mut)) {
                self.pairwise.distances(row, &all, column);
                column.iter_mut().for_each(|distance| *distance = (*distance / self.unit).powi(2));
            }
            linalg::multiply_tile(
                out,
                Accum::Replace,
                squares.transpose(),
                centered.as_ref(),
                -0.5,
            );
            Ok(squares.sum())
        })?;
        Ok((center(out), sums.iter().sum::<f64>() / (2 * count) as f64))
    }
}

fn center(mut vectors: Mat<f64>) -> Mat<f64> {
    for vector in vectors.col_iter_mut().map(slice_mut) {
        let mean = vector.iter().sum::<f64>() / vector.len() as f64;
        vector.iter_mut().for_each(|entry| *entry -= mean);
    }
    vectors
}

/// An orthonormal basis of the columns' span. Unlike QR, products use every thread.
fn orthonormalize(columns: Mat<f64>, run: &Run) -> Result<Mat<f64>> {
    let spectrum =
        Spectrum::new(symmetric_product(columns.transpose(), columns.as_ref(), run)?, run)?;
    let mut axes = significant_vectors(&spectrum, run)?;
    for (axis, &value) in axes.col_iter_mut().zip(&spectrum.values) {
        scale(slice_mut(axis), if value > 0.0 { value.sqrt().recip() } else { 0.0 });
    }
    product(columns.as_ref(), axes.as_ref(), run)
}

/// The eigenvectors whose eigenvalues stand clear of rounding; at least one.
fn significant_vectors(spectrum: &Spectrum, run: &Run) -> Result<Mat<f64>> {
    let floor = NOISE * spectrum.values[0].max(0.0);
    spectrum.vectors(spectrum.values.partition_point(|&value| value > floor).max(1), run)
}
