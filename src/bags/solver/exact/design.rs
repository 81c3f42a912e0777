//! The pooled kernel B, with B_gj = w_g Σ_{i in g} k(x_i, x_j).

use faer::Mat;

use super::pairs;
use crate::bags::Pooling;
use crate::bags::input::instances::Instances;
use crate::bags::stage::Stage;
use crate::linalg::simd::{add_scaled, vectorized};
use crate::linalg::zeros;
use crate::run::{Error, Result, Run, memory};

/// The solvers square the entries of B, and square the results.
pub(crate) const MAX_ENTRY: f64 = 1e60;

/// The training instances under one kernel.
pub(crate) struct Design<'a> {
    pub instances: &'a Instances<'a>,
    pub gamma: f64,
    /// B: bags × instances.
    pub pooled: Mat<f64>,
    /// w: one a bag.
    pub pooling_weights: Vec<f64>,
}

impl<'a> Design<'a> {
    /// One design for each γ.
    pub fn new(
        instances: &'a Instances<'a>,
        gammas: &[f64],
        pooling: Pooling,
        stage: Stage,
        run: &Run,
    ) -> Result<Vec<Self>> {
        let (bags, size) = (instances.bags.count(), instances.count());
        let purpose = "the kernel between bags and instances";
        memory::ensure::<f64>(&[gammas.len(), bags, size], purpose)?;
        let mut sums = run.map(gammas, |_| zeros(bags, size, purpose))?;
        pairs::fill(instances, gammas, &mut sums, stage, run)?;
        let pairs = gammas.iter().zip(sums);
        run.map(pairs, |(&gamma, sums)| Self::weighted(instances, gamma, sums, pooling))
    }

    fn weighted(
        instances: &'a Instances<'a>,
        gamma: f64,
        mut pooled: Mat<f64>,
        pooling: Pooling,
    ) -> Result<Self> {
        let weight = |bag| {
            let span = instances.bags.span(bag);
            pooling.weight(span.len(), span.map(|instance| pooled[(bag, instance)]).sum())
        };
        let pooling_weights: Vec<f64> = (0..pooled.nrows()).map(weight).collect();
        let mut is_usable = true;
        for instance in 0..pooled.ncols() {
            let column = pooled.col_as_slice_mut(instance);
            is_usable &= vectorized(
                #[inline(always)]
                || {
                    column.iter_mut().zip(&pooling_weights).fold(
                        true,
                        |is_usable, (entry, weight)| {
                            *entry *= weight;
                            is_usable & (entry.abs() <= MAX_ENTRY)
                        },
                    )
                },
            );
        }
        match is_usable {
            true => Ok(Self { instances, gamma, pooled, pooling_weights }),
            false => Err(overflow()),
        }
    }

    /// G, the kernel between bags: G_gh = w_h Σ_{j in h} B_gj.
    pub fn bag_kernel(&self, run: &Run) -> Result<Mat<f64>> {
        let count = self.pooled.nrows();
        let mut kernel = zeros(count, count, "the kernel between bags")?;
        for (bag, &weight) in self.pooling_weights.iter().enumerate() {
            run.check()?;
            for instance in self.instances.bags.span(bag) {
                add_scaled(
                    kernel.col_as_slice_mut(bag),
                    weight,
                    self.pooled.col_as_slice(instance),
                );
            }
        }
        Ok(kernel)
    }
}

pub(crate) fn overflow() -> Error {
    Error::input(format!("the kernel has values beyond {MAX_ENTRY:e}; scale the data down"))
}
