//! Every atom's squared dual score ‖aᵀR‖² = aᵀ T C T a, without forming R.
//!
//! A pass in single precision decides for all but the atoms near λ, which are measured again in
//! double precision.

use faer::{Accum, Mat, MatRef};

use super::atoms::Atoms;
use super::columns::Columns;
use super::residual::{ResidualMap, Span};
use crate::linalg::simd::{dot, sum_pairs, vectorized};
use crate::linalg::{self, Real, column_dots, convert, product, slice, symmetric_product};
use crate::run::{Result, Run};
use crate::select::solver::tasks::map_blocks;

pub(super) struct Screen {
    /// C, and its Frobenius norm.
    scatter: Mat<f32>,
    norm: f64,
    /// aᵀCa: the squared scores at V = 0.
    pub at_zero: Vec<f64>,
    /// How far off a squared score may be in single precision.
    pub errors: Vec<f64>,
}

impl Screen {
    pub fn new(atoms: &Atoms, columns: &Columns, run: &Run) -> Result<Self> {
        let scatter = convert(columns.between.as_ref());
        let at_zero =
            quadratic_forms(atoms, &Vec::from_iter(0..atoms.count()), scatter.as_ref(), run)?;
        // Rounding errors in a sum of d terms grow as √d, and this allows several times that.
        let norm = columns.between.norm_l2().max(f64::MIN_POSITIVE);
        let unit = 4.0 * <f32 as Real>::EPSILON * (atoms.dim() as f64).sqrt() * norm;
        let errors = (0..atoms.count()).map(|atom| unit * columns.squared_norm(atom)).collect();
        Ok(Self { scatter, norm, at_zero, errors })
    }

    /// The squared scores of some atoms, in rising order, and by what multiple of its error each
    /// may be off.
    pub fn estimate<T: Real>(
        &self,
        atoms: &Atoms,
        chosen: &[usize],
        map: &ResidualMap<T>,
        run: &Run,
    ) -> Result<(Vec<f64>, f64)> {
        let dim = atoms.dim();
        let Some(span) = &map.span else {
            let residual =
                Mat::<f32>::identity(dim, dim) - convert::<f32, T>(map.explained.as_ref());
            let half = product(self.scatter.as_ref(), residual.as_ref(), run)?;
            let form = symmetric_product(residual.as_ref(), half.as_ref(), run)?;
            // Only a constraint's coordinate can make T longer than 1.
            let length = f64::from(residual[(0, 0)]).max(1.0);
            return Ok((quadratic_forms(atoms, chosen, form.as_ref(), run)?, length * length));
        };
        let (mut q, z) = low_rank_update(span, map.explained.as_ref(), run)?;
        let squares = [&q, &z].map(|factor| column_dots(factor.as_ref(), factor.as_ref()));
        let spread = 1.0 + dot(&squares[0], &squares[1]).sqrt() / self.norm;
        let rank = q.ncols();
        if 4 * rank * chosen.len() > dim * (chosen.len() + 2 * rank) {
            let mut form = self.scatter.clone();
            for (a, b) in [(q.as_ref(), z.as_ref()), (z.as_ref(), q.as_ref())] {
                linalg::multiply_lower(form.as_mut(), Accum::Add, a, b.transpose(), 0.5, run)?;
            }
            return Ok((quadratic_forms(atoms, chosen, form.as_ref(), run)?, spread));
        }
        // One product gives both Qᵀa and Zᵀa.
        q.resize_with(dim, 2 * rank, |row, col| z[(row, col - rank)]);
        let scores = map_blocks(chosen.len(), dim, 2 * rank, run, |block| {
            let vectors = atoms.load::<f32>(&chosen[block.clone()], run)?;
            let both = product(q.transpose(), vectors.as_ref(), run)?;
            let changes = column_dots(both.get(..rank, ..), both.get(rank.., ..));
            let scores = chosen[block].iter().zip(changes);
            Ok(scores.map(|(&atom, change)| self.at_zero[atom] + change).collect())
        })?;
        Ok((scores, spread))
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

/// aᵀFa for each chosen atom a, where `form` holds the lower triangle of F.
pub(super) fn quadratic_forms(
    atoms: &Atoms,
    chosen: &[usize],
    form: MatRef<f32>,
    run: &Run,
) -> Result<Vec<f64>> {
    let diagonal: Vec<f32> = form.diagonal().column_vector().iter().copied().collect();
    let on_diagonal = |atom: &[f32]| {
        vectorized(
            #[inline(always)]
            || sum_pairs(atom, &diagonal, |a, f| a * a * f),
        )
    };
    map_blocks(chosen.len(), atoms.dim(), atoms.dim() / 2, run, |block| {
        // F is L + Lᵀ less its diagonal, and L takes half the work.
        let vectors = atoms.load::<f32>(&chosen[block], run)?;
        let mapped = linalg::lower_product(form, vectors.as_ref());
        let halves =
            vectors.col_iter().map(slice).zip(column_dots(vectors.as_ref(), mapped.as_ref()));
        Ok(halves.map(|(atom, half)| 2.0 * half - f64::from(on_diagonal(atom))).collect())
    })
}

/// Q, and Z = (Q S QᵀCQ − 2 CQ) S. T C T is C plus the symmetric part of Q Zᵀ.
fn low_rank_update<T: Real>(
    span: &Span<T>,
    explained: MatRef<T>,
    run: &Run,
) -> Result<(Mat<f32>, Mat<f32>)> {
    let (q, mut outer) = (span.vectors.as_ref(), span.scattered.clone());
    let inner = product(explained, span.scatter.as_ref(), run)?;
    linalg::multiply(outer.as_mut(), Accum::Add, q, inner.as_ref(), -0.5, run)?;
    let mut z = Mat::zeros(q.nrows(), q.ncols());
    linalg::multiply(z.as_mut(), Accum::Replace, outer.as_ref(), explained, -2.0, run)?;
    Ok((convert(q), convert(z.as_ref())))
}
