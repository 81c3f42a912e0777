//! The linear algebra of a Newton step: M⁻¹ = (A diag(η) Aᵀ + λI)⁻¹, applied to the atoms.
//!
//! [`ByFeature`] inverts M itself. [`ByAtom`] inverts a matrix with a row for each active atom, by
//! Woodbury's identity, which is quicker while the atoms are fewer than the features.

use faer::{Accum, Mat};

use super::gram::{Gram, submatrix};
use super::residual::{ResidualMap, Span};
use crate::linalg::simd::{add_scaled, dot, scale, vectorized};
use crate::linalg::{self, Real, column_dots, convert, multiply_lower, product, slice, slice_mut};
use crate::run::{Result, Run};

pub(super) trait System<T> {
    /// `None` if M is singular in this precision.
    fn invert(&self, eta: &[f64], run: &Run) -> Result<Option<Inverse<T>>>;
    fn solve(&self, inverse: &Inverse<T>, eta: &[f64], run: &Run) -> Result<Solved<T>>;
    /// The lower triangles of AᵀM⁻¹A and AᵀM⁻¹CM⁻¹A.
    fn hessian_factors(&self, of: &Inverse<T>, at: &Solved<T>, run: &Run) -> Result<[Mat<T>; 2]>;
}

pub(super) struct Inverse<T> {
    /// M⁻¹ by feature, or B by atom.
    matrix: Mat<T>,
    /// The columns of A that take part in M.
    active: Vec<usize>,
    /// tr(M⁻¹C), and how far rounding may have moved it.
    pub trace: f64,
    pub rounding: f64,
}

/// M⁻¹A = Q · `coordinates` + A diag(`own`), where Q is I by feature, and the active atoms by atom.
pub(super) struct Solved<T> {
    pub coordinates: Mat<T>,
    own: Vec<T>,
    /// QᵀCM⁻¹A, and by atom AᵀCM⁻¹A.
    scattered: Mat<T>,
    all_scattered: Mat<T>,
    /// The diagonal of AᵀM⁻¹CM⁻¹A.
    pub ratios: Vec<f64>,
}

impl<T: Real> Inverse<T> {
    /// The map from a sample to its residual. `gram` is given if this is by atom.
    pub fn residual_map(&self, gram: Option<&Gram>, lambda: f64) -> ResidualMap<T> {
        let mut explained = self.matrix.clone();
        let Some(gram) = gram else {
            for col in 0..explained.ncols() {
                scale(explained.col_as_slice_mut(col), T::narrow(-lambda));
                explained[(col, col)] += T::narrow(1.0);
            }
            return ResidualMap { span: None, explained };
        };
        let active = |all: &Mat<f64>| convert(linalg::columns(all.as_ref(), &self.active).as_ref());
        let span = Span {
            vectors: active(&gram.vectors),
            scattered: active(&gram.scattered),
            scatter: submatrix(gram.scatter.as_ref(), &self.active, self.active.iter().copied()),
        };
        ResidualMap { span: Some(span), explained }
    }
}

pub(super) struct ByFeature<T> {
    pub atoms: Mat<T>,
    /// C.
    pub scatter: Mat<T>,
    pub lambda: f64,
    pub constraints: usize,
}

impl<T: Real> System<T> for ByFeature<T> {
    fn invert(&self, eta: &[f64], run: &Run) -> Result<Option<Inverse<T>>> {
        let active = active(eta);
        let mut scaled = linalg::columns(self.atoms.as_ref(), &active);
        for (atom, &i) in scaled.col_iter_mut().zip(&active) {
            scale(slice_mut(atom), T::narrow(eta[i].sqrt()));
        }
        let (scaled, dim) = (scaled.as_ref(), self.atoms.nrows());
        let mut system = Mat::zeros(dim, dim);
        (self.constraints..dim).for_each(|i| system[(i, i)] = T::narrow(self.lambda));
        multiply_lower(system.as_mut(), Accum::Add, scaled, scaled.transpose(), 1.0, run)?;
        let Some(matrix) = linalg::invert_positive(system, run)? else { return Ok(None) };
        let trace = column_dots(matrix.as_ref(), self.scatter.as_ref()).iter().sum();
        let rounding = 4.0 * T::EPSILON * self::trace(&self.scatter) / self.lambda;
        Ok(Some(Inverse { matrix, active, trace, rounding }))
    }

    fn solve(&self, inverse: &Inverse<T>, _: &[f64], run: &Run) -> Result<Solved<T>> {
        let coordinates = product(inverse.matrix.as_ref(), self.atoms.as_ref(), run)?;
        let scattered = product(self.scatter.as_ref(), coordinates.as_ref(), run)?;
        let ratios = column_dots(coordinates.as_ref(), scattered.as_ref());
        Ok(Solved { coordinates, own: Vec::new(), scattered, all_scattered: Mat::new(), ratios })
    }

    fn hessian_factors(&self, _: &Inverse<T>, at: &Solved<T>, run: &Run) -> Result<[Mat<T>; 2]> {
        let size = self.atoms.ncols();
        let mut factors = two_squares(size, run)?;
        for (factor, other) in factors.iter_mut().zip([&self.atoms, &at.scattered]) {
            let solved = at.coordinates.transpose();
            multiply_lower(factor.as_mut(), Accum::Replace, solved, other.as_ref(), 1.0, run)?;
        }
        Ok(factors)
    }
}

/// With Q the active atoms, λM⁻¹ = I − Q B Qᵀ, where B = (QᵀQ + diag(λ/η))⁻¹. A constraint takes λ
/// off the diagonal of M, as its unit vector would if it were an atom with η = −λ.
pub(super) struct ByAtom<T> {
    /// G and K of the [`Gram`].
    pub products: Mat<T>,
    pub scatter: Mat<T>,
    /// tr C.
    pub variance: f64,
    pub lambda: f64,
}

impl<T: Real> System<T> for ByAtom<T> {
    fn invert(&self, eta: &[f64], run: &Run) -> Result<Option<Inverse<T>>> {
        let mut active = active(eta);
        let mut system: Mat<T> = submatrix(self.products.as_ref(), &active, active.iter().copied());
        for (at, &i) in active.iter().enumerate() {
            system[(at, at)] += T::narrow(self.lambda / eta[i]);
        }
        let Some(mut matrix) = linalg::invert_positive(system, run)? else { return Ok(None) };
        if self.products.nrows() > eta.len() {
            if active.is_empty() {
                return Ok(None);
            }
            matrix = bordered_by_ones(&matrix);
            active.push(eta.len());
        }
        let (mut explained, mut magnitude) = (0.0, 0.0);
        for (at, &col) in active.iter().enumerate() {
            let (inverse, scatter) = (matrix.col_as_slice(at), self.scatter.col_as_slice(col));
            let term = |row: usize| inverse[row].into() * scatter[active[row]].into();
            explained += term(at) + 2.0 * (0..at).map(term).sum::<f64>();
            magnitude += term(at).abs();
        }
        let trace = (self.variance - explained) / self.lambda;
        let rounding = 4.0 * T::EPSILON * magnitude / self.lambda;
        Ok(Some(Inverse { matrix, active, trace, rounding }))
    }

    fn solve(&self, inverse: &Inverse<T>, eta: &[f64], run: &Run) -> Result<Solved<T>> {
        let (Inverse { matrix, active, .. }, size) = (inverse, eta.len());
        let inactive: Vec<usize> = (0..size).filter(|&i| eta[i] == 0.0).collect();
        let overlaps = submatrix(self.products.as_ref(), active, inactive.iter().copied());
        let fitted = product(matrix.as_ref(), overlaps.as_ref(), run)?;
        let (mut coordinates, mut own) = (Mat::zeros(active.len(), size), vec![T::default(); size]);
        for (&i, column) in active.iter().zip(matrix.col_iter()).filter(|(i, _)| **i < size) {
            add_scaled(coordinates.col_as_slice_mut(i), T::narrow(1.0 / eta[i]), slice(column));
        }
        for (&i, column) in inactive.iter().zip(fitted.col_iter()) {
            own[i] = T::narrow(1.0 / self.lambda);
            add_scaled(coordinates.col_as_slice_mut(i), T::narrow(-1.0) * own[i], slice(column));
        }
        let scatter = linalg::columns(self.scatter.as_ref(), active);
        let mut all_scattered = product(scatter.as_ref(), coordinates.as_ref(), run)?;
        for &i in &inactive {
            add_scaled(all_scattered.col_as_slice_mut(i), own[i], self.scatter.col_as_slice(i));
        }
        let scattered: Mat<T> = submatrix(all_scattered.as_ref(), active, 0..size);
        let ratio = |i: usize| {
            let in_span = dot(coordinates.col_as_slice(i), scattered.col_as_slice(i));
            (in_span + own[i] * all_scattered[(i, i)]).into()
        };
        let ratios = (0..size).map(ratio).collect();
        Ok(Solved { coordinates, own, scattered, all_scattered, ratios })
    }

    fn hessian_factors(&self, of: &Inverse<T>, at: &Solved<T>, run: &Run) -> Result<[Mat<T>; 2]> {
        let (Solved { coordinates, own, scattered, all_scattered, .. }, size) = (at, at.own.len());
        let [mut first, mut second] = two_squares(size, run)?;
        for col in 0..size {
            add_scaled(first.col_as_slice_mut(col), own[col], self.products.col_as_slice(col));
            let entries = second.col_as_slice_mut(col).iter_mut().zip(own);
            let entries = entries.zip(all_scattered.col_as_slice(col));
            vectorized(
                #[inline(always)]
                || entries.for_each(|((entry, &own), &scattered)| *entry = own * scattered),
            );
        }
        let overlaps = linalg::columns(self.products.get(..size, ..), &of.active);
        let (overlaps, coordinates) = (overlaps.as_ref(), coordinates.as_ref());
        multiply_lower(first.as_mut(), Accum::Add, overlaps, coordinates, 1.0, run)?;
        let (transposed, scattered) = (coordinates.transpose(), scattered.as_ref());
        multiply_lower(second.as_mut(), Accum::Add, transposed, scattered, 1.0, run)?;
        Ok([first, second])
    }
}

/// The inverse of [[S, 1], [1ᵀ, 0]], given that of S.
fn bordered_by_ones<T: Real>(inverse: &Mat<T>) -> Mat<T> {
    let size = inverse.nrows();
    let sum = |column| slice(column).iter().map(|&entry: &T| entry.into()).sum::<f64>();
    let sums: Vec<f64> = inverse.col_iter().map(sum).chain([-1.0]).collect();
    let total: f64 = sums[..size].iter().sum();
    Mat::from_fn(size + 1, size + 1, |i, j| {
        let inner = if i.max(j) < size { inverse[(i, j)].into() } else { 0.0 };
        T::narrow(inner - sums[i] * sums[j] / total)
    })
}

/// Clearing a large matrix takes a while, so the call can be cancelled between the two.
fn two_squares<T: Real>(size: usize, run: &Run) -> Result<[Mat<T>; 2]> {
    let zeros = || run.check().and_then(|()| linalg::zeros(size, size, "a Newton step"));
    Ok([zeros()?, zeros()?])
}

fn active(eta: &[f64]) -> Vec<usize> {
    (0..eta.len()).filter(|&i| eta[i] > 0.0).collect()
}

pub(super) fn trace<T: Real>(matrix: &Mat<T>) -> f64 {
    (0..matrix.nrows()).map(|i| matrix[(i, i)].into()).sum()
}
