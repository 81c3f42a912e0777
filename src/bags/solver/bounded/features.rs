//! Bags as columns of features, whose linear scores are pooled by a soft maximum.

use faer::{Accum, Mat, MatRef};

use crate::linalg::simd::exponentiate;
use crate::linalg::{Real, convert, convert_into, multiply_tile, strips, zeros};
use crate::run::{ENTRY_WORK, Result, Run, blocks, task_size};

/// Smaller factors become 0, which keeps products out of the slow subnormal range.
const NEGLIGIBLE: f64 = 1e-15;
/// Each task of a gradient keeps a sum of its own, so their number is bounded.
const MAX_TASKS: usize = 16;

/// Some instances of each bag, which stand for all of it.
#[derive(Clone)]
pub(crate) struct Subsample {
    /// Bag after bag.
    pub instances: Vec<usize>,
    /// The log of the share of its bag that each one stands for.
    pub log_weights: Vec<f32>,
    /// Where each bag starts, and then the number of instances.
    pub starts: Vec<usize>,
}

impl Subsample {
    /// From each bag's instances with their log weights.
    pub fn new<B: IntoIterator<Item = (usize, f32)>>(bags: impl IntoIterator<Item = B>) -> Self {
        let (mut rows, mut starts) = ((Vec::new(), Vec::new()), vec![0]);
        for bag in bags {
            rows.extend(bag);
            starts.push(rows.0.len());
        }
        Self { instances: rows.0, log_weights: rows.1, starts }
    }

    pub fn bag(&self, bag: usize) -> &[usize] {
        &self.instances[self.starts[bag]..self.starts[bag + 1]]
    }

    /// The same instances, each standing for itself alone. To train on, that is the less noisy.
    pub fn unweighted(mut self) -> Self {
        for ends in self.starts.windows(2) {
            let first = self.log_weights[ends[0]];
            self.log_weights[ends[0]..ends[1]].fill(first);
        }
        self
    }

    pub fn subset(&self, bags: &[usize]) -> Self {
        let row = |at: usize| (self.instances[at], self.log_weights[at]);
        Self::new(bags.iter().map(|&bag| (self.starts[bag]..self.starts[bag + 1]).map(row)))
    }
}

/// Under a linear pooling each bag is one column, already pooled, whose soft maximum is itself.
pub(crate) struct Features {
    /// One column for each entry of `layout`, as multiples of `unit`.
    pub values: Mat<f32>,
    pub unit: f64,
    pub layout: Subsample,
}

impl Features {
    /// One column for each bag.
    pub fn pooled(values: Mat<f32>, unit: f64) -> Self {
        let layout = Subsample::new((0..values.ncols()).map(|bag| [(bag, 0.0)]));
        Self { values, unit, layout }
    }

    pub fn dim(&self) -> usize {
        self.values.nrows()
    }

    /// The score of each bag under each column of `weights`, and each instance's share of its bag.
    /// Products are taken in the precision of `T`.
    pub fn scores<T: Precision>(
        &self,
        weights: MatRef<f64>,
        run: &Run,
    ) -> Result<(Mat<f64>, Mat<f64>)> {
        let (dim, functions) = weights.shape();
        let weights = Mat::from_fn(dim, functions, |j, c| narrow::<T>(weights[(j, c)] * self.unit));
        let mut shares = zeros::<f64>(self.values.ncols(), functions, "the scores")?;
        run.for_each(strips(shares.as_mut(), self.task_columns(functions)), |(out, part)| {
            let mut own = Mat::zeros(part.len(), functions);
            T::with_values(self.values.get(.., part), |values| {
                multiply_tile(
                    own.as_mut(),
                    Accum::Replace,
                    values.transpose(),
                    weights.as_ref(),
                    1.0,
                )
            });
            convert_into(out, own.as_ref());
            Ok(())
        })?;
        let mut scores = zeros(self.layout.starts.len() - 1, functions, "the scores")?;
        for c in 0..functions {
            self.pool(shares.col_as_slice_mut(c), scores.col_as_slice_mut(c));
        }
        Ok((scores, shares))
    }

    /// The gradient in the weights, from one in the bags' scores.
    pub fn gradient<T: Precision>(
        &self,
        slopes: &Mat<f64>,
        shares: &Mat<f64>,
        run: &Run,
    ) -> Result<Mat<f64>> {
        let (size, (count, functions)) = (slopes.norm_max().max(1e-300), shares.shape());
        let mut factors = zeros::<T>(count, functions, "the gradient")?;
        for c in 0..functions {
            let (column, shares) = (factors.col_as_slice_mut(c), shares.col_as_slice(c));
            for (ends, slope) in self.layout.starts.windows(2).zip(slopes.col_as_slice(c)) {
                let (own, slope) = (column[ends[0]..ends[1]].iter_mut(), slope / size);
                own.zip(&shares[ends[0]..]).for_each(|(out, share)| *out = narrow(share * slope));
            }
        }
        let width = self.task_columns(functions);
        let sums = run.map(blocks(count, width.max(count.div_ceil(MAX_TASKS))), |task| {
            let mut sum = zeros::<T>(self.dim(), functions, "the gradient")?;
            for part in
                blocks(task.len(), width).map(|own| task.start + own.start..task.start + own.end)
            {
                T::with_values(self.values.get(.., part.clone()), |values| {
                    multiply_tile(sum.as_mut(), Accum::Add, values, factors.get(part, ..), 1.0)
                });
            }
            Ok(sum)
        })?;
        let total = |j, c| sums.iter().map(|sum| sum[(j, c)].into()).sum::<f64>();
        Ok(Mat::from_fn(self.dim(), functions, |j, c| total(j, c) * size * self.unit))
    }

    fn task_columns(&self, functions: usize) -> usize {
        task_size(self.dim() * functions.max(ENTRY_WORK / 4)).max(256)
    }

    /// Turns the instances' scores into shares, and writes each bag's log Σ weight · exp(score).
    fn pool(&self, column: &mut [f64], out: &mut [f64]) {
        let Subsample { log_weights, starts, .. } = &self.layout;
        if column.len() == out.len() {
            out.copy_from_slice(column);
            return column.fill(1.0);
        }
        column.iter_mut().zip(log_weights).for_each(|(score, &weight)| *score += f64::from(weight));
        for (ends, out) in starts.windows(2).zip(&mut *out) {
            let own = &mut column[ends[0]..ends[1]];
            *out = own.iter().fold(own[0], |most, &score| if score > most { score } else { most });
            own.iter_mut().for_each(|score| *score -= *out);
        }
        exponentiate(column, |score| score.max(-100.0));
        for (ends, out) in starts.windows(2).zip(out) {
            let own = &mut column[ends[0]..ends[1]];
            let total: f64 = own.iter().sum();
            own.iter_mut().for_each(|share| *share /= total);
            *out += total.ln();
        }
    }
}

/// A type in which to take products with the features, which are stored as f32.
pub(crate) trait Precision: Real {
    fn with_values(values: MatRef<f32>, visit: impl FnOnce(MatRef<Self>));
}

impl Precision for f32 {
    fn with_values(values: MatRef<f32>, visit: impl FnOnce(MatRef<f32>)) {
        visit(values)
    }
}

impl Precision for f64 {
    fn with_values(values: MatRef<f32>, visit: impl FnOnce(MatRef<f64>)) {
        visit(convert(values).as_ref())
    }
}

fn narrow<T: Real>(value: f64) -> T {
    T::narrow(if value.abs() < NEGLIGIBLE { 0.0 } else { value })
}
