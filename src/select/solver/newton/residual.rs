//! The map T = λM⁻¹ from a sample to its residual, and the coordinates that it is held in.

use faer::{Accum, Mat, MatRef};

use crate::linalg::{multiply, product};
use crate::run::{Result, Run};
use crate::select::solver::basis::Basis;

/// Past this share of the dimensions, a subspace saves less than it costs.
const MAX_SHARE: f64 = 0.7;
/// What is left of an atom outside the subspace, as a share of its length.
const TOLERANCE: f64 = 1e-14;

/// The span Q of the atoms tried so far. M differs from λI only there.
pub(super) struct Subspace {
    basis: Basis,
    /// C Q.
    pub scattered: Mat<f64>,
    /// Qᵀ C Q.
    pub scatter: Mat<f64>,
}

impl Subspace {
    /// The coordinates of the `constraints` stay the first.
    pub fn new(scatter: MatRef<f64>, constraints: usize, run: &Run) -> Result<Option<Self>> {
        let dim = scatter.nrows();
        let empty =
            Self { basis: Basis::empty(dim), scattered: Mat::zeros(dim, 0), scatter: Mat::new() };
        empty.extended(Mat::identity(dim, constraints).as_ref(), scatter, run)
    }

    /// Grows to hold more atoms; `None` once the whole space is the better choice.
    pub fn extended(
        mut self,
        atoms: MatRef<f64>,
        scatter: MatRef<f64>,
        run: &Run,
    ) -> Result<Option<Self>> {
        let (dim, old) = self.vectors().shape();
        if (old + atoms.ncols()) as f64 > MAX_SHARE * dim as f64 {
            return Ok(None);
        }
        self.basis.extend(atoms, TOLERANCE, run)?;
        let (vectors, size) = (self.basis.vectors(), self.basis.vectors().ncols());
        let scattered = product(scatter, vectors.get(.., old..), run)?;
        let border = product(vectors.transpose(), scattered.as_ref(), run)?;
        self.scattered.resize_with(dim, size, |row, col| scattered[(row, col - old)]);
        self.scatter.resize_with(size, size, |row, col| border[(row.min(col), row.max(col) - old)]);
        Ok(Some(self))
    }

    pub fn vectors(&self) -> MatRef<'_, f64> {
        self.basis.vectors()
    }
}

/// T = I − Q S Qᵀ, where Q is the identity if there is no subspace.
pub(super) struct ResidualMap<'a> {
    pub subspace: Option<&'a Subspace>,
    /// S = I − λM⁻¹, in the coordinates of Q.
    pub explained: Mat<f64>,
}

impl ResidualMap<'_> {
    /// T · vectors.
    pub fn apply(&self, mut vectors: Mat<f64>, run: &Run) -> Result<Mat<f64>> {
        let Some(basis) = self.subspace.map(Subspace::vectors) else {
            vectors -= product(self.explained.as_ref(), vectors.as_ref(), run)?;
            return Ok(vectors);
        };
        let inside = product(basis.transpose(), vectors.as_ref(), run)?;
        let explained = product(self.explained.as_ref(), inside.as_ref(), run)?;
        multiply(vectors.as_mut(), Accum::Add, basis, explained.as_ref(), -1.0, run)?;
        Ok(vectors)
    }
}
