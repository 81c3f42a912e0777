//! The pooled kernel B, with B_gj = w_g Σ_{i in g} k(x_i, x_j), and K itself where that pays.

use faer::{Mat, MatMut, MatRef};

use super::pairs;
use crate::bags::Pooling;
use crate::bags::input::instances::Instances;
use crate::bags::input::tiles::{TILE, tiles};
use crate::bags::stage::Stage;
use crate::linalg::simd::{add_scaled, vectorized};
use crate::linalg::{Real, convert_into, strips, zeros};
use crate::run::{Error, Result, Run, memory};
use crate::space::kernel::Kernel;

/// The solvers square the entries of B, and square the results.
const MAX_ENTRY: f64 = 1e60;

/// The training instances under one kernel.
pub(crate) struct Design<'a> {
    pub instances: &'a Instances<'a>,
    pub gamma: f64,
    /// B: bags × instances.
    pub pooled: Mat<f64>,
    /// w: one a bag.
    pub pooling_weights: Vec<f64>,
    /// K in single precision, if there was room for it.
    pub kernel: Option<MatRef<'a, f32>>,
}

impl<'a> Design<'a> {
    /// One design for each γ. They keep K if `room` holds them all.
    pub fn new(
        instances: &'a Instances<'a>,
        gammas: &[f64],
        pooling: Pooling,
        room: &'a mut [f32],
        stage: Stage,
        run: &Run,
    ) -> Result<Vec<Self>> {
        let (bags, size) = (instances.bags.count(), instances.count());
        let purpose = "the kernel between bags and instances";
        memory::ensure::<f64>(&[gammas.len(), bags, size], purpose)?;
        let mut sums = run.map(gammas, |_| zeros(bags, size, purpose))?;
        let area = size.saturating_mul(size);
        let room = room.get_mut(..area.saturating_mul(gammas.len())).unwrap_or_default();
        let kernels =
            room.chunks_mut(area).map(|own| MatMut::from_column_major_slice_mut(own, size, size));
        pairs::fill(instances, gammas, &mut sums, kernels.collect(), stage, run)?;
        let room: &'a [f32] = room;
        run.map(sums.into_iter().enumerate(), |(index, sums)| {
            let kernel = room
                .chunks(area)
                .nth(index)
                .map(|own| MatRef::from_column_major_slice(own, size, size));
            Ok(Self { kernel, ..Self::weighted(instances, gammas[index], sums, pooling)? })
        })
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
            true => Ok(Self { instances, gamma, pooled, pooling_weights, kernel: None }),
            false => Err(Error::input(format!(
                "the kernel has values beyond {MAX_ENTRY:e}; scale the data down"
            ))),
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

    /// K among some instances. Only its lower triangle is complete.
    pub fn kernel_among<T: Real>(&self, members: &[usize], run: &Run) -> Result<Mat<T>> {
        let (instances, size) = (self.instances, members.len());
        let (anchors, mut kernel) = (instances.anchors(members)?, zeros(size, size, "the kernel")?);
        let scratch = || instances.buffer(&anchors);
        let columns = strips(kernel.as_mut().transpose_mut(), TILE / 2);
        run.for_each_with(columns, scratch, |buffer, (strip, cols)| {
            let mut strip = strip.transpose_mut();
            for rows in tiles(cols.start..size) {
                run.check()?;
                let mut tile = buffer.submatrix_mut(0, 0, rows.len(), cols.len());
                let (values, instance) =
                    (anchors.values.get(.., rows.clone()), |i| members[rows.start + i]);
                instances.compare_values(
                    tile.as_mut(),
                    (values, &instance),
                    &anchors,
                    cols.clone(),
                );
                Kernel { kind: instances.kind, gamma: self.gamma }.finish(tile.as_mut());
                convert_into(strip.as_mut().get_mut(rows, ..), tile.as_ref());
            }
            Ok(())
        })?;
        Ok(kernel)
    }
}
