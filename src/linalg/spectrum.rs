//! Eigenvalues and eigenvectors of a symmetric matrix.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, Par};

use super::columns;
use super::factors::BRIEF_SIDE;
use super::simd::scale;
use crate::run::{Error, ErrorKind, Result, Run, WORKER_NAME, memory};

const PURPOSE: &str = "an eigendecomposition";

pub(crate) struct Spectrum {
    /// The eigenvalues, falling.
    pub values: Vec<f64>,
    /// The eigenvectors, by rising eigenvalue.
    vectors: Mat<f64>,
}

impl Spectrum {
    /// Reads the lower triangle.
    pub fn new(matrix: Mat<f64>, run: &Run) -> Result<Self> {
        let size = matrix.nrows();
        memory::ensure::<[f64; 6]>(&[size, size], PURPOSE)?;
        if size <= BRIEF_SIDE || !memory::has_room_for_thread() {
            return decompose(matrix);
        }
        // faer cannot be stopped midway. On its own thread, a cancelled call need not wait for it.
        let (sender, receiver) = channel();
        let worker = thread::Builder::new().name(WORKER_NAME.into());
        let worker =
            worker.spawn(move || drop(sender.send(decompose(matrix)))).map_err(|_| failure())?;
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) => run.check()?,
                result => return worker.join().ok().and(result.ok()).ok_or_else(failure)?,
            }
        }
    }

    /// The eigenvectors of the `count` largest eigenvalues, as columns.
    pub fn vectors(&self, count: usize, run: &Run) -> Result<Mat<f64>> {
        run.check()?;
        let largest: Vec<usize> = (0..self.values.len()).rev().take(count).collect();
        Ok(columns(self.vectors.as_ref(), &largest))
    }
}

fn decompose(mut matrix: Mat<f64>) -> Result<Spectrum> {
    let (size, unit) = (matrix.nrows(), matrix.norm_max().max(1e-300));
    (0..size).for_each(|col| scale(matrix.col_as_slice_mut(col), 1.0 / unit));
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let scratch = self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    self_adjoint_evd(
        matrix.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| failure())?;
    let values = values.column_vector().iter().rev().map(|value| unit * value).collect();
    Ok(Spectrum { values, vectors })
}

fn failure() -> Error {
    Error::new(ErrorKind::Internal, format!("{PURPOSE} failed"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::simd::dot;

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
