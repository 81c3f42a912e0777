//! Every atom's squared dual score ‖aᵀR‖² = aᵀ T C T a, without forming R.
//!
//! A pass in single precision decides for all but the atoms near λ, which are measured again in
//! double precision.

use faer::{Accum, Mat, MatRef};

use super::atoms::Atoms;
use super::columns::Columns;
use super::residual::{ResidualMap, Subspace};
use crate::linalg::simd::{sum_pairs, vectorized};
use crate::linalg::{self, Real, column_dots, convert, product, slice, symmetric_product};
use crate::run::{Result, Run};
use crate::select::solver::tasks::map_blocks;

pub(super) struct Screen {
    /// C.
    scatter: Mat<f32>,
    /// aᵀCa: the squared scores at V = 0.
    pub at_zero: Vec<f64>,
    /// How far off a squared score may be in single precision.
    pub errors: Vec<f64>,
}

impl Screen {
    pub fn new(atoms: &Atoms, columns: &Columns, run: &Run) -> Result<Self> {
        let scatter = convert(columns.between.as_ref());
        let at_zero = quadratic_forms(atoms, scatter.as_ref(), run)?;
        // Rounding errors in a sum of d terms grow as √d, and this allows several times that.
        let unit =
            4.0 * <f32 as Real>::EPSILON * (atoms.dim() as f64).sqrt() * columns.between.norm_l2();
        let errors = (0..atoms.count()).map(|atom| unit * columns.squared_norm(atom)).collect();
        Ok(Self { scatter, at_zero, errors })
    }

    /// Each atom's squared score, to within its error.
    pub fn estimate(&self, atoms: &Atoms, map: &ResidualMap, run: &Run) -> Result<Vec<f64>> {
        let (explained, dim) = (convert::<f32, _>(map.explained.as_ref()), atoms.dim());
        let Some(subspace) = map.subspace else {
            let residual = Mat::<f32>::identity(dim, dim) - explained;
            let half = product(self.scatter.as_ref(), residual.as_ref(), run)?;
            let form = symmetric_product(residual.as_ref(), half.as_ref(), run)?;
            return quadratic_forms(atoms, form.as_ref(), run);
        };
        let (mut q, z) = low_rank_update(subspace, explained.as_ref(), run)?;
        let rank = q.ncols();
        if 4 * rank > dim {
            let mut form = self.scatter.clone();
            for (a, b) in [(q.as_ref(), z.as_ref()), (z.as_ref(), q.as_ref())] {
                linalg::multiply_lower(form.as_mut(), Accum::Add, a, b.transpose(), 0.5, run)?;
            }
            return quadratic_forms(atoms, form.as_ref(), run);
        }
        // One product gives both Qᵀa and Zᵀa.
        q.resize_with(dim, 2 * rank, |row, col| z[(row, col - rank)]);
        map_blocks(atoms.count(), dim, 2 * rank, run, |block| {
            let vectors = atoms.load::<f32>(&Vec::from_iter(block.clone()), run)?;
            let both = product(q.transpose(), vectors.as_ref(), run)?;
            let changes = column_dots(both.get(..rank, ..), both.get(rank.., ..));
            Ok(self.at_zero[block].iter().zip(changes).map(|(old, change)| old + change).collect())
        })
    }
}

/// The squared scores of some atoms, in rising order, in double precision. No `map` means T = I.
pub(super) fn exact(
    atoms: &Atoms,
    chosen: &[usize],
    map: Option<&ResidualMap>,
    scatter: MatRef<f64>,
    run: &Run,
) -> Result<Vec<f64>> {
    map_blocks(chosen.len(), atoms.dim(), 2 * atoms.dim(), run, |block| {
        let mut vectors = atoms.load(&chosen[block], run)?;
        if let Some(map) = map {
            vectors = map.apply(vectors, run)?;
        }
        Ok(column_dots(vectors.as_ref(), product(scatter, vectors.as_ref(), run)?.as_ref()))
    })
}

/// aᵀFa for each atom a, where `form` holds the lower triangle of F.
pub(super) fn quadratic_forms(atoms: &Atoms, form: MatRef<f32>, run: &Run) -> Result<Vec<f64>> {
    let diagonal: Vec<f32> = form.diagonal().column_vector().iter().copied().collect();
    let on_diagonal = |atom: &[f32]| {
        vectorized(
            #[inline(always)]
            || sum_pairs(atom, &diagonal, |a, f| a * a * f),
        )
    };
    map_blocks(atoms.count(), atoms.dim(), atoms.dim() / 2, run, |block| {
        // F is L + Lᵀ less its diagonal, and L takes half the work.
        let vectors = atoms.load::<f32>(&Vec::from_iter(block), run)?;
        let mapped = linalg::lower_product(form, vectors.as_ref());
        let halves =
            vectors.col_iter().map(slice).zip(column_dots(vectors.as_ref(), mapped.as_ref()));
        Ok(halves.map(|(atom, half)| 2.0 * half - f64::from(on_diagonal(atom))).collect())
    })
}

/// Q, and Z = (Q S QᵀCQ − 2 CQ) S. T C T is C plus the symmetric part of Q Zᵀ.
fn low_rank_update(
    subspace: &Subspace,
    explained: MatRef<f32>,
    run: &Run,
) -> Result<(Mat<f32>, Mat<f32>)> {
    let q = convert(subspace.vectors());
    let inner = product(explained, convert(subspace.scatter.as_ref()).as_ref(), run)?;
    let mut outer = convert(subspace.scattered.as_ref());
    linalg::multiply(outer.as_mut(), Accum::Add, q.as_ref(), inner.as_ref(), -0.5, run)?;
    let mut z = Mat::zeros(q.nrows(), q.ncols());
    linalg::multiply(z.as_mut(), Accum::Replace, outer.as_ref(), explained, -2.0, run)?;
    Ok((q, z))
}
