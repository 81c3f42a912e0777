//! Every atom's squared pull ‖aᵀR‖² = aᵀ T C T a, without forming R.
//!
//! A first pass in single precision settles all but the atoms near a threshold, which are measured
//! again in double precision.

use faer::{Accum, Mat, MatRef};

use super::atoms::Atoms;
use super::residual::{ResidualMap, Subspace};
use super::targets::Targets;
use crate::linalg::simd::{dot, sum_pairs, vectorized};
use crate::linalg::{self, Real, column_dots, convert, product, symmetric_product};
use crate::run::{Result, Run, blocks};

/// Atoms that one task reads.
const BLOCK: usize = 256;
/// Multiply-adds that are worth a second thread.
const SPLIT_WORK: usize = 1 << 22;

pub(super) struct Screen {
    /// C.
    pub scatter: Mat<f32>,
    /// aᵀCa: the squared pulls when V = 0.
    pub base: Vec<f64>,
    /// How far off a squared pull may be in single precision.
    pub errors: Vec<f64>,
}

impl Screen {
    pub fn new(atoms: &Atoms, targets: &Targets, run: &Run) -> Result<Self> {
        let scatter = convert(targets.between.as_ref());
        let base = quadratic_forms(atoms, scatter.as_ref(), run)?;
        // Rounding errors in a sum of d terms grow as √d, and this allows several times that.
        let unit = 4.0
            * <f32 as Real>::EPSILON
            * (scatter.nrows() as f64).sqrt()
            * norm(targets.between.as_ref());
        let errors = (0..atoms.count()).map(|atom| unit * targets.length(atom));
        Ok(Self { scatter, base, errors: errors.collect() })
    }

    /// Each atom's squared pull, to within its error.
    pub fn estimate(&self, atoms: &Atoms, map: &ResidualMap, run: &Run) -> Result<Vec<f64>> {
        let explained = convert::<f32, _>(map.explained.as_ref());
        let Some(subspace) = map.subspace else {
            let residual = Mat::<f32>::identity(explained.nrows(), explained.ncols()) - explained;
            let half = product(self.scatter.as_ref(), residual.as_ref(), run)?;
            let form = symmetric_product(residual.as_ref(), half.as_ref(), run)?;
            return quadratic_forms(atoms, form.as_ref(), run);
        };
        // T C T is C plus the symmetric part of Q Zᵀ.
        let (basis, partner) = low_rank_change(subspace, explained.as_ref(), run)?;
        let (dim, rank) = basis.shape();
        if 4 * rank > dim {
            let mut form = self.scatter.clone();
            for (a, b) in [(&basis, &partner), (&partner, &basis)] {
                linalg::multiply_lower(
                    form.as_mut(),
                    Accum::Add,
                    a.as_ref(),
                    b.transpose(),
                    0.5,
                    run,
                )?;
            }
            return quadratic_forms(atoms, form.as_ref(), run);
        }
        let mut sides = basis;
        sides.resize_with(dim, 2 * rank, |row, col| partner[(row, col - rank)]);
        let all: Vec<usize> = (0..atoms.count()).collect();
        let changes = measure::<f32>(atoms, &all, 2 * rank * dim, run, |block| {
            let both = product(sides.transpose(), block.as_ref(), run)?;
            Ok(column_dots(both.get(..rank, ..), both.get(rank.., ..)))
        })?;
        Ok(self.base.iter().zip(changes).map(|(base, change)| base + change).collect())
    }
}

/// The squared pulls of some atoms, in rising order, in double precision.
pub(super) fn exact(
    atoms: &Atoms,
    chosen: &[usize],
    map: Option<&ResidualMap>,
    scatter: MatRef<f64>,
    run: &Run,
) -> Result<Vec<f64>> {
    measure::<f64>(atoms, chosen, 2 * scatter.nrows().pow(2), run, |block| {
        let block = match map {
            Some(map) => map.apply(block, run)?,
            None => block,
        };
        Ok(column_dots(block.as_ref(), product(scatter, block.as_ref(), run)?.as_ref()))
    })
}

/// The Frobenius norm.
pub(super) fn norm(matrix: MatRef<f64>) -> f64 {
    matrix.col_iter().map(linalg::slice).map(|column| dot(column, column)).sum::<f64>().sqrt()
}

/// aᵀFa for each atom a, where `form` holds the lower triangle of F.
pub(super) fn quadratic_forms(atoms: &Atoms, form: MatRef<f32>, run: &Run) -> Result<Vec<f64>> {
    let diagonal: Vec<f32> = form.diagonal().column_vector().iter().copied().collect();
    let all: Vec<usize> = (0..atoms.count()).collect();
    measure::<f32>(atoms, &all, form.nrows().pow(2) / 2, run, |block| {
        // F is L + Lᵀ less its diagonal, and L takes half the work.
        let mapped = linalg::lower_product(form, block.as_ref());
        let halves = column_dots(block.as_ref(), mapped.as_ref()).into_iter().zip(block.col_iter());
        let on_diagonal = |atom| {
            vectorized(
                #[inline(always)]
                || sum_pairs(atom, &diagonal, |a, f| a * a * f),
            )
        };
        Ok(halves
            .map(|(half, atom)| 2.0 * half - f64::from(on_diagonal(linalg::slice(atom))))
            .collect())
    })
}

/// Q, and Z = (Q S QᵀCQ − 2 CQ) S.
fn low_rank_change(
    subspace: &Subspace,
    explained: MatRef<f32>,
    run: &Run,
) -> Result<(Mat<f32>, Mat<f32>)> {
    let basis = convert(subspace.vectors());
    let inner = product(explained, convert(subspace.scatter.as_ref()).as_ref(), run)?;
    let mut outer = convert(subspace.scattered.as_ref());
    linalg::multiply(outer.as_mut(), Accum::Add, basis.as_ref(), inner.as_ref(), -0.5, run)?;
    let mut partner = Mat::zeros(basis.nrows(), basis.ncols());
    linalg::multiply(partner.as_mut(), Accum::Replace, outer.as_ref(), explained, -2.0, run)?;
    Ok((basis, partner))
}

/// Applies `task`, which costs `work` multiply-adds an atom, to blocks of atoms in parallel.
fn measure<T: Real>(
    atoms: &Atoms,
    chosen: &[usize],
    work: usize,
    run: &Run,
    task: impl Fn(Mat<T>) -> Result<Vec<f64>> + Sync,
) -> Result<Vec<f64>> {
    let parts = match chosen.len().saturating_mul(work + 4096) < SPLIT_WORK {
        true => 1,
        false => 2 * chosen.len().div_ceil(2 * BLOCK),
    };
    let ranges = blocks(chosen.len(), chosen.len().div_ceil(parts));
    Ok(run.map(ranges, |range| task(atoms.load(&chosen[range], run)?))?.concat())
}
