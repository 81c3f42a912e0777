//! The loss at some scores, and its derivatives.

use faer::Mat;

use crate::linalg::simd::{dot, vectorized};
use crate::linalg::{cholesky, solve_factored};

/// The loss at some scores, with what its derivatives need. Matrices are bags × columns.
pub(crate) struct Fit {
    pub value: f64,
    /// θ, the negative gradient.
    pub residuals: Mat<f64>,
    /// Bags × classes.
    pub probabilities: Mat<f64>,
    /// Each bag's most probable class.
    pub likeliest: Vec<usize>,
    /// The factor on each bag's diag(p) − ppᵀ in the Hessian.
    pub factors: Vec<f64>,
    /// The Cholesky factor of the Hessian in the intercepts, if there are any.
    pub intercept_factor: Option<Mat<f64>>,
    /// Whether θ is dual feasible.
    pub is_balanced: bool,
}

/// A term weight · uuᵀ of a bag's Hessian: one class against the mean of the likelier ones.
pub(crate) struct Contrast {
    pub bag: usize,
    pub weight: f64,
    /// The entries of u, each with its column.
    pub shares: Vec<(usize, f64)>,
}

impl Fit {
    /// The number of classes, the first, that have no column.
    fn hidden(&self) -> usize {
        self.probabilities.ncols() - self.residuals.ncols()
    }

    /// The whole Hessian, as a sum of terms of rank one.
    pub fn contrasts(&self) -> Vec<Contrast> {
        let (hidden, mut contrasts) = (self.hidden(), Vec::new());
        let mut order: Vec<usize> = (0..self.probabilities.ncols()).collect();
        for (bag, factor) in self.factors.iter().enumerate() {
            let p = self.probabilities.row(bag);
            order.sort_by(|&a, &b| p[b].total_cmp(&p[a]));
            let mut likelier = p[order[0]];
            for (rank, &class) in order.iter().enumerate().skip(1) {
                let shares = order[..rank]
                    .iter()
                    .map(|&other| (other, -p[other] / likelier))
                    .chain([(class, 1.0)]);
                let shares = shares
                    .filter_map(|(own, share)| Some((own.checked_sub(hidden)?, share)))
                    .collect();
                contrasts.push(Contrast {
                    bag,
                    weight: factor * p[class] * likelier / (likelier + p[class]),
                    shares,
                });
                likelier += p[class];
            }
        }
        contrasts
    }

    /// The Hessian times a change in the scores, with the intercepts following that change.
    pub fn curve(&self, change: &Mat<f64>) -> Mat<f64> {
        let mut shift = vec![0.0; change.ncols()];
        let direct = self.curve_shifted(change, &shift);
        if !self.has_intercept() {
            return direct;
        }
        shift.iter_mut().zip(direct.col_iter()).for_each(|(shift, column)| *shift = -column.sum());
        self.solve_intercepts(&mut shift);
        self.curve_shifted(change, &shift)
    }

    fn curve_shifted(&self, change: &Mat<f64>, shift: &[f64]) -> Mat<f64> {
        let hidden = self.hidden();
        // Measuring from the likeliest class keeps the digits of 1 − p.
        let base_of = |(bag, best): (usize, &usize)| {
            best.checked_sub(hidden).map_or(0.0, |column| change[(bag, column)] + shift[column])
        };
        let base: Vec<f64> = self.likeliest.iter().enumerate().map(base_of).collect();
        let (mut out, mut mean) = (change.clone(), vec![0.0; base.len()]);
        vectorized(
            #[inline(always)]
            || {
                if hidden > 0 {
                    let pairs = self.probabilities.col_as_slice(0).iter().zip(&base);
                    mean.iter_mut().zip(pairs).for_each(|(mean, (p, base))| *mean = -p * base);
                }
                for (column, shift) in shift.iter().enumerate() {
                    let pairs = self.probabilities.col_as_slice(hidden + column).iter().zip(&base);
                    for ((moved, mean), (p, base)) in
                        out.col_as_slice_mut(column).iter_mut().zip(&mut mean).zip(pairs)
                    {
                        *moved = *moved + shift - base;
                        *mean += p * *moved;
                    }
                }
                for column in 0..shift.len() {
                    let pairs =
                        self.probabilities.col_as_slice(hidden + column).iter().zip(&self.factors);
                    for ((moved, mean), (p, factor)) in
                        out.col_as_slice_mut(column).iter_mut().zip(&mean).zip(pairs)
                    {
                        *moved = factor * p * (*moved - mean);
                    }
                }
            },
        );
        out
    }

    pub fn has_intercept(&self) -> bool {
        self.intercept_factor.is_some()
    }

    /// A shift of all intercepts changes nothing, so their Hessian needs a small ridge.
    pub fn factor_intercepts(&self, size: f64) -> Mat<f64> {
        let (classes, columns) = (self.probabilities.ncols(), self.residuals.ncols());
        let mut hessian = Mat::<f64>::zeros(classes, classes);
        for class in 0..classes - 1 {
            let own = self.probabilities.col_as_slice(class).iter().zip(&self.factors);
            let weighted: Vec<f64> = own.map(|(p, factor)| p * factor).collect();
            for other in class + 1..classes {
                hessian[(other, class)] = -dot(&weighted, self.probabilities.col_as_slice(other));
            }
        }
        for class in 0..classes {
            let others = (0..classes)
                .filter(|&other| other != class)
                .map(|other| hessian[(other.max(class), other.min(class))]);
            hessian[(class, class)] = 1e-10 * size + f64::MIN_POSITIVE - others.sum::<f64>();
        }
        let mut factor = hessian.get(classes - columns.., classes - columns..).to_owned();
        cholesky(factor.as_mut());
        factor
    }

    pub fn solve_intercepts(&self, values: &mut [f64]) {
        self.intercept_factor.iter().for_each(|own| solve_factored(own.as_ref(), values));
    }
}
