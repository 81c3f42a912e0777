//! Large matrices are factored in parts, so that a call can be cancelled between them.

use std::ops::ControlFlow;

use faer::Mat;
use repsel::linalg::{invert_positive, padded_cholesky, product};
use repsel::run::{ErrorKind, Run};

const SIDE: usize = 1100;

/// The covariance of a random walk, whose factor is all ones.
fn walk() -> Mat<f64> {
    Mat::from_fn(SIDE, SIDE, |i, j| (i.min(j) + 1) as f64)
}

fn is_near(matrix: &Mat<f64>, entry: impl Fn(usize, usize) -> f64) -> bool {
    (0..SIDE).all(|j| (0..SIDE).all(|i| (matrix[(i, j)] - entry(i, j)).abs() < 1e-6))
}

#[test]
fn the_parts_add_up_and_can_be_cancelled() {
    let run = Run::new();
    let root = padded_cholesky(walk(), &run).unwrap().unwrap();
    assert!(is_near(&root, |i, j| f64::from(i >= j)));
    let inverse = invert_positive(walk(), &run).unwrap().unwrap();
    let identity = product(inverse.as_ref(), walk().as_ref(), &run).unwrap();
    assert!(is_near(&identity, |i, j| f64::from(i == j)));
    let run = Run::new().with_progress(|_| ControlFlow::Break(()));
    assert_eq!(padded_cholesky(walk(), &run).unwrap_err().kind(), ErrorKind::Cancelled);
}
