//! The inner products among a working set's atoms, kept from one round to the next.

use faer::{Mat, MatRef};

use crate::linalg::{self, Real, product, slice, slice_mut};
use crate::run::{Result, Run};

pub(super) struct Gram {
    /// A: the atoms, and then the unit vector of any constraint's coordinate.
    pub vectors: Mat<f64>,
    /// CA.
    pub scattered: Mat<f64>,
    /// G = AᵀA.
    pub products: Mat<f64>,
    /// K = AᵀCA.
    pub scatter: Mat<f64>,
}

impl Gram {
    /// That of `vectors`. Each that has a place in `previous`, given by `places`, is not redone.
    pub fn new(
        vectors: Mat<f64>,
        previous: Option<(Self, Vec<Option<usize>>)>,
        scatter: MatRef<f64>,
        run: &Run,
    ) -> Result<Self> {
        let (dim, size) = vectors.shape();
        let place = |i: usize| previous.as_ref().and_then(|(_, places)| places[i]);
        let new: Vec<usize> = (0..size).filter(|&i| place(i).is_none()).collect();
        let kept: Vec<(usize, usize)> = (0..size).filter_map(|i| Some((i, place(i)?))).collect();
        let added = linalg::columns(vectors.as_ref(), &new);
        let added_scattered = product(scatter, added.as_ref(), run)?;

        let bordered = |added: &Mat<f64>, old: Option<&Mat<f64>>| {
            let border = product(vectors.transpose(), added.as_ref(), run)?;
            let mut matrix = linalg::zeros(size, size, "the working set")?;
            for (&col, column) in new.iter().zip(border.col_iter()) {
                matrix.col_as_slice_mut(col).copy_from_slice(slice(column));
            }
            for (&(col, place), old) in kept.iter().zip(old.iter().cycle()) {
                let (column, old) = (matrix.col_as_slice_mut(col), old.col_as_slice(place));
                kept.iter().for_each(|&(row, place)| column[row] = old[place]);
                new.iter().zip(border.row(col).iter()).for_each(|(&row, &x)| column[row] = x);
            }
            Ok(matrix)
        };
        let old = previous.as_ref().map(|(old, _)| old);
        let products = bordered(&added, old.map(|old| &old.products))?;
        let scatter = bordered(&added_scattered, old.map(|old| &old.scatter))?;
        let mut scattered = linalg::zeros(dim, size, "the working set")?;
        for (&col, column) in new.iter().zip(added_scattered.col_iter()) {
            scattered.col_mut(col).copy_from(column);
        }
        for (&(col, place), old) in kept.iter().zip(old.iter().cycle()) {
            scattered.col_mut(col).copy_from(old.scattered.col(place));
        }
        Ok(Self { vectors, scattered, products, scatter })
    }
}

/// The entries in these rows and columns.
pub(super) fn submatrix<T: Real, U: Real>(
    matrix: MatRef<U>,
    rows: &[usize],
    cols: impl ExactSizeIterator<Item = usize>,
) -> Mat<T> {
    let mut out = Mat::zeros(rows.len(), cols.len());
    for (out, col) in out.col_iter_mut().zip(cols) {
        let (pairs, column) = (slice_mut(out).iter_mut().zip(rows), slice(matrix.col(col)));
        pairs.for_each(|(out, &row)| *out = T::narrow(column[row].into()));
    }
    out
}
