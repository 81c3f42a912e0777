//! Eigenvalues and eigenvectors of a symmetric matrix, in steps short enough to cancel between.
//!
//! Reflections make the matrix tridiagonal, and shifted QR sweeps make that diagonal. Both are
//! recorded, and are undone on the eigenvectors that are asked for and on no others.

use faer::{Mat, MatRef};

use super::simd::{add_scaled, dot, scale, vectorized};
use super::{slice_mut, strips, zeros};
use crate::run::{Error, ErrorKind, Result, Run, memory};

/// Eigenvectors that are made side by side.
const GROUP: usize = 64;
/// An eigenvalue takes about two sweeps.
const MAX_SWEEPS: usize = 30;
const PURPOSE: &str = "an eigendecomposition";

pub(crate) struct Spectrum {
    /// The eigenvalues, falling.
    pub values: Vec<f64>,
    /// Where each one is on the diagonal.
    places: Vec<usize>,
    /// Below the diagonal, each column holds the u of a reflection I − uuᵀ.
    reflections: Mat<f64>,
    sweeps: Vec<Sweep>,
}

/// The cosine and sine by which each row from `first` on was turned with the next.
struct Sweep {
    first: usize,
    turns: Vec<[f64; 2]>,
}

impl Spectrum {
    /// Reads the lower triangle.
    pub fn new(mut matrix: Mat<f64>, run: &Run) -> Result<Self> {
        let (size, unit) = (matrix.nrows(), matrix.norm_max().max(1e-300));
        memory::ensure::<[f64; 3]>(&[size, size], PURPOSE)?;
        (0..size).for_each(|col| scale(matrix.col_as_slice_mut(col), 1.0 / unit));
        let mut beside = tridiagonalize(&mut matrix, run)?;
        let mut diagonal: Vec<f64> = (0..size).map(|i| matrix[(i, i)]).collect();
        let mut sweeps = Vec::new();
        for last in (1..size).rev() {
            while beside[last - 1].abs() > f64::EPSILON {
                run.check()?;
                if sweeps.len() > MAX_SWEEPS * size {
                    return Err(Error::new(
                        ErrorKind::Internal,
                        format!("{PURPOSE} did not converge"),
                    ));
                }
                let cut = beside[..last].iter().rposition(|entry| entry.abs() <= f64::EPSILON);
                let first = cut.map_or(0, |cut| cut + 1);
                let turns = sweep(&mut diagonal[first..=last], &mut beside[first..last]);
                sweeps.push(Sweep { first, turns });
            }
        }
        let mut places: Vec<usize> = (0..size).collect();
        places.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
        let values = places.iter().map(|&place| unit * diagonal[place]).collect();
        Ok(Self { values, places, reflections: matrix, sweeps })
    }

    /// The eigenvectors of the first `count` values, as columns.
    pub fn vectors(&self, count: usize, run: &Run) -> Result<Mat<f64>> {
        let size = self.values.len();
        let mut vectors = zeros(size, count, PURPOSE)?;
        run.for_each(strips(vectors.as_mut().transpose_mut(), GROUP), |(out, own)| {
            let mut out = out.transpose_mut();
            // Not quite 0, which keeps the entries out of the slow subnormal range.
            let (width, mut rows) = (own.len(), vec![1e-100; size * own.len()]);
            for (slot, &place) in self.places[own].iter().enumerate() {
                rows[place * width + slot] = 1.0;
            }
            for Sweep { first, turns } in self.sweeps.iter().rev() {
                run.check()?;
                turn_back(&mut rows[first * width..], width, turns);
            }
            out.copy_from(MatRef::from_row_major_slice(&rows, size, width));
            for col in (0..size).rev() {
                run.check()?;
                let u = &self.reflections.col_as_slice(col)[col + 1..];
                for vector in out.as_mut().col_iter_mut() {
                    let tail = &mut slice_mut(vector)[col + 1..];
                    add_scaled(tail, -dot(u, tail), u);
                }
            }
            Ok(())
        })?;
        Ok(vectors)
    }
}

/// Leaves the diagonal in place and the reflections below it, and returns what lies beside it.
fn tridiagonalize(matrix: &mut Mat<f64>, run: &Run) -> Result<Vec<f64>> {
    let size = matrix.nrows();
    // A reflection takes uwᵀ + wuᵀ off the matrix. That waits, to share a pass with the next one.
    let (mut u, mut w, mut beside) = (vec![0.0; size], vec![0.0; size], Vec::new());
    for pivot in 0..size {
        run.check()?;
        let (mut next, mut image) = (vec![0.0; size], vec![0.0; size]);
        for col in pivot..size {
            let column = &mut matrix.col_as_slice_mut(col)[col..];
            add_scaled(column, -w[col], &u[col..]);
            add_scaled(column, -u[col], &w[col..]);
            if col == pivot {
                beside.push(make_reflection(&mut column[1..]));
                next[col + 1..].copy_from_slice(&column[1..]);
            } else {
                image[col] += dot(column, &next[col..]);
                add_scaled(&mut image[col + 1..], next[col], &column[1..]);
            }
        }
        let overlap = dot(&image, &next);
        add_scaled(&mut image, -0.5 * overlap, &next);
        (u, w) = (next, image);
    }
    Ok(beside)
}

/// Replaces x by the u for which (I − uuᵀ)x is zero but for its first entry, and returns that entry.
fn make_reflection(x: &mut [f64]) -> f64 {
    let length = dot(x, x).sqrt();
    if length < f64::EPSILON.powi(2) {
        x.fill(0.0);
        return 0.0;
    }
    let entry = -length.copysign(x[0]);
    x[0] -= entry;
    scale(x, (length * x[0].abs()).sqrt().recip());
    entry
}

/// One QR step on a tridiagonal matrix, shifted by the nearer eigenvalue of its last 2 × 2 block.
fn sweep(diagonal: &mut [f64], beside: &mut [f64]) -> Vec<[f64; 2]> {
    let last = beside.len();
    let (half, corner) = (0.5 * (diagonal[last - 1] - diagonal[last]), beside[last - 1]);
    let shift = diagonal[last] - corner * corner / (half + half.hypot(corner).copysign(half));
    let (mut kept, mut bulge) = (diagonal[0] - shift, beside[0]);
    let turn = |i: usize| {
        let length = kept.hypot(bulge);
        let [cos, sin] = if length > 0.0 { [kept / length, bulge / length] } else { [1.0, 0.0] };
        if i > 0 {
            beside[i - 1] = length;
        }
        let mixed = sin * (diagonal[i + 1] - diagonal[i]) + 2.0 * cos * beside[i];
        diagonal[i] += sin * mixed;
        diagonal[i + 1] -= sin * mixed;
        beside[i] = cos * mixed - beside[i];
        kept = beside[i];
        if let Some(below) = beside.get_mut(i + 1) {
            (bulge, *below) = (sin * *below, cos * *below);
        }
        [cos, sin]
    };
    (0..last).map(turn).collect()
}

/// Undoes a sweep on some vectors, which are held row after row.
fn turn_back(rows: &mut [f64], width: usize, turns: &[[f64; 2]]) {
    vectorized(
        #[inline(always)]
        || {
            for (pair, &[cos, sin]) in turns.iter().enumerate().rev() {
                let (upper, lower) = rows[pair * width..][..2 * width].split_at_mut(width);
                for (a, b) in upper.iter_mut().zip(lower) {
                    (*a, *b) = (cos * *a - sin * *b, sin * *a + cos * *b);
                }
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vectors_are_orthonormal_and_rebuild_the_matrix() {
        let (mut random, run) = (fastrand::Rng::with_seed(1), Run::new());
        for (size, rank, unit) in
            [(1, 1, 1.0), (2, 2, 1e90), (9, 0, 1.0), (40, 3, 1e-90), (70, 90, 1.0)]
        {
            // Whole numbers give repeated eigenvalues, and rows of zeros.
            let root = Mat::from_fn(size, rank, |_, _| unit * f64::from(random.i8(-1..=1)));
            let matrix = Mat::from_fn(size, size, |i, j| {
                (0..rank).map(|k| root[(i, k)] * root[(j, k)]).sum()
            });
            let spectrum = Spectrum::new(matrix.clone(), &run).unwrap();
            let (values, vectors) = (&spectrum.values, spectrum.vectors(size, &run).unwrap());
            assert!(values.is_sorted_by(|a, b| a >= b));
            for (i, j) in (0..size * size).map(|at| (at / size, at % size)) {
                let overlap = dot(vectors.col_as_slice(i), vectors.col_as_slice(j));
                assert!((overlap - f64::from(i == j)).abs() < 1e-13);
                let entry: f64 =
                    (0..size).map(|k| vectors[(i, k)] * values[k] * vectors[(j, k)]).sum();
                assert!((entry - matrix[(i, j)]).abs() <= 1e-13 * values[0]);
            }
        }
    }
}
