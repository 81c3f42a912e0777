//! Test data, and the objective and the dual bound written out from their definitions.

use fastrand::Rng;
use repsel::data::Matrix;
use repsel::run::{Result, Run};
use repsel::select::{SelectOptions, Selection, select};

pub type Edges = Vec<(usize, usize, f64)>;

#[derive(Clone, Debug)]
pub struct Data {
    pub values: Vec<f64>,
    pub dim: usize,
}

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Data {
    pub fn from_fn(count: usize, dim: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        Self { values: (0..count * dim).map(|at| entry(at / dim, at % dim)).collect(), dim }
    }

    /// Sample i lies near centre i mod 5.
    pub fn clusters(count: usize, dim: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let centers = Self::from_fn(5, dim, |_, _| 3.0 * normal(&mut rng));
        Self::from_fn(count, dim, |i, j| centers.row(i % 5)[j] + normal(&mut rng))
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.dim
    }

    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.dim..][..self.dim]
    }

    pub fn rows(&self, indices: &[usize]) -> Self {
        Self::from_fn(indices.len(), self.dim, |i, j| self.row(indices[i])[j])
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().map(|&value| change(value)).collect(), dim: self.dim }
    }

    pub fn distance(&self, i: usize, j: usize) -> f64 {
        self.row(i).iter().zip(self.row(j)).map(|(a, b)| (a - b).powi(2)).sum()
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::from_rows(&self.values, self.count(), self.dim).unwrap()
    }

    pub fn centered(&self) -> Self {
        let mean = |j| (0..self.count()).map(|i| self.row(i)[j]).sum::<f64>() / self.count() as f64;
        let means: Vec<f64> = (0..self.dim).map(mean).collect();
        Self::from_fn(self.count(), self.dim, |i, j| self.row(i)[j] - means[j])
    }

    /// What is left of each sample outside the direction of `pick`.
    pub fn without(&self, pick: usize) -> Self {
        let axis = self.row(pick);
        let length = dot(axis, axis);
        let share = |i| if length > 1e-12 { dot(self.row(i), axis) / length } else { 0.0 };
        let shares: Vec<f64> = (0..self.count()).map(share).collect();
        Self::from_fn(self.count(), self.dim, |i, j| self.row(i)[j] - shares[i] * axis[j])
    }

    pub fn then(&self, other: &Self) -> Self {
        Self { values: [&self.values[..], &other.values].concat(), dim: self.dim }
    }

    pub fn try_select(&self, k: Option<usize>, options: &SelectOptions) -> Result<Selection> {
        select(self.matrix(), k, options, &Run::new())
    }

    pub fn select(&self, k: Option<usize>, options: &SelectOptions) -> Selection {
        let selection = self.try_select(k, options).unwrap();
        assert!(selection.report.converged, "{:?}", selection.report);
        selection
    }

    /// All of V.
    pub fn coefficients(&self, selection: &Selection) -> Self {
        let count = self.count();
        let mut rows = vec![f64::NAN; selection.support.len() * count];
        selection.coefficients(self.matrix(), &mut rows, &Run::new()).unwrap();
        let mut v = Self::from_fn(count, count, |_, _| 0.0);
        for (&sample, row) in selection.support.iter().zip(rows.chunks(count)) {
            v.values[sample * count..][..count].copy_from_slice(row);
        }
        v
    }

    fn residual(&self, v: &Self) -> Self {
        let mut residual = self.clone();
        for i in (0..self.count()).filter(|&i| v.row(i).iter().any(|&entry| entry != 0.0)) {
            for (at, entry) in residual.values.iter_mut().enumerate() {
                *entry -= v.row(i)[at / self.dim] * self.row(i)[at % self.dim];
            }
        }
        residual
    }

    pub fn objective(&self, v: &Self, lambdas: [f64; 3], far: &Edges, near: &Edges) -> f64 {
        let (all, residual) = (|| 0..self.count(), self.residual(v).values);
        let rows =
            |&(i, j, w): &_| w * all().map(|c| (v.row(i)[c] - v.row(j)[c]).abs()).sum::<f64>();
        let cols = |&(i, j, w): &(usize, usize, f64)| {
            w * all().map(|r| (v.row(r)[i] - v.row(r)[j]).abs()).sum::<f64>()
        };
        0.5 * dot(&residual, &residual)
            + lambdas[0] * all().map(|i| dot(v.row(i), v.row(i)).sqrt()).sum::<f64>()
            + 2.0 * lambdas[1] * far.iter().map(rows).sum::<f64>()
            + 2.0 * lambdas[2] * near.iter().map(cols).sum::<f64>()
    }

    /// max ‖xᵢᵀR‖.
    pub fn pull(&self, residual: &Self) -> f64 {
        let all = || 0..self.count();
        let pull = |i| all().map(|j| dot(self.row(i), residual.row(j)).powi(2)).sum::<f64>().sqrt();
        all().map(pull).fold(0.0, f64::max)
    }

    /// A lower bound on the optimum of SDS.
    pub fn sds_bound(&self, v: &Self, lambda: f64) -> f64 {
        let residual = self.residual(v);
        let shrink = (lambda / self.pull(&residual)).min(1.0);
        shrink
            * (dot(&residual.values, &self.values)
                - 0.5 * shrink * dot(&residual.values, &residual.values))
    }
}

pub fn is_distinct(indices: &[usize]) -> bool {
    indices.iter().collect::<std::collections::HashSet<_>>().len() == indices.len()
}
