//! The instances that may have a weight, and the kernel between them and all others.

use std::ops::Range;

use faer::{Accum, Mat, MatMut};

use super::features::{Features, Subsample};
use crate::bags::input::instances::Anchors;
use crate::bags::input::single::Single;
use crate::bags::input::source::Source;
use crate::bags::input::tiles::TILE;
use crate::bags::solver::exact::design::{MAX_ENTRY, overflow};
use crate::bags::stage::Stage;
use crate::bags::{Bags, Pooling};
use crate::linalg::simd::{add_scaled, dot, vectorized};
use crate::linalg::{convert_into, multiply_tile, slice, slice_mut, strips, take_rows, zeros};
use crate::run::{Result, Run, blocks};
use crate::space::kernel::{Kernel, KernelKind};

/// Training instances under one kernel.
pub(crate) struct Basis<'a> {
    single: &'a Single<'a>,
    pub kernel: Kernel,
    /// The instances, in rising order, and so bag after bag.
    pub members: Vec<usize>,
    /// K among them.
    pub gram: Mat<f64>,
    /// The mean of its diagonal.
    pub unit: f64,
    anchors: Anchors,
    /// For the rbf kernel: the members in single precision, and their squared lengths.
    rounded: Option<(Mat<f32>, Vec<f32>)>,
}

impl<'a> Basis<'a> {
    pub fn new(single: &'a Single<'a>, members: Vec<usize>, gamma: f64, run: &Run) -> Result<Self> {
        let (source, size) = (&single.source, members.len());
        let (kernel, anchors) =
            (Kernel { kind: source.kind, gamma }, source.anchors(&members, run)?);
        let mut gram = zeros(size, size, "the kernel of the basis")?;
        run.for_each(strips(gram.as_mut().transpose_mut(), TILE), |(out, part)| {
            exact_columns(source, kernel, &anchors, &members[part], out.transpose_mut(), run)
        })?;
        if !(gram.is_all_finite() && gram.norm_max() <= MAX_ENTRY) {
            return Err(overflow());
        }
        let mean = gram.diagonal().column_vector().sum() / size as f64;
        let mut rounded = None;
        // A narrower kernel would magnify the rounding of the distances too much.
        if kernel.kind == KernelKind::Rbf && gamma * single.unit.powi(2) < 100.0 {
            let values = single.gather(&members, run)?;
            let lengths = values.col_iter().map(|x| dot(slice(x), slice(x))).collect();
            rounded = Some((values, lengths));
        }
        let unit = if mean > 1e-100 { mean } else { 1.0 };
        Ok(Self { single, kernel, members, gram, unit, anchors, rounded })
    }

    /// The members of each bag that has any, as positions in the basis.
    pub fn groups(&self) -> Vec<Range<usize>> {
        let (bag, mut end) = (|&i: &usize| self.single.source.bags.position(i).bag, 0);
        let sizes = self.members.chunk_by(|a, b| bag(a) == bag(b)).map(<[usize]>::len);
        sizes.map(|size| (end..end + size, end += size).0).collect()
    }

    /// A column of kernel values for each instance of a subsample.
    pub fn instance_features(&self, layout: Subsample, run: &Run) -> Result<Features> {
        let mut values = zeros(self.members.len(), layout.instances.len(), "the kernel")?;
        run.for_each(strips(values.as_mut().transpose_mut(), TILE), |(out, part)| {
            self.columns(&layout.instances[part], out.transpose_mut(), run)
        })?;
        Ok(Features { values, unit: self.unit, layout })
    }

    /// A column for each bag: its instances' kernel values under a linear pooling.
    pub fn pooled_features(&self, pooling: Pooling, stage: Stage, run: &Run) -> Result<Features> {
        let (source, size) = (&self.single.source, self.members.len());
        let weights = source.pooling_weights(pooling, false, &[self.kernel.gamma], run)?;
        let bags: &Bags = &source.bags;
        let mut values = zeros(size, bags.count(), "the kernel between bags and the basis")?;
        let mut rest = Some(values.as_mut().transpose_mut());
        let parts =
            bags.runs(TILE).into_iter().map(|part| (take_rows(&mut rest, part.len()), part));
        run.for_each_with(
            parts,
            || Mat::zeros(size, TILE),
            |buffer, (out, part)| {
                let (mut out, mut bag) = (out.transpose_mut(), part.start);
                let instances = Vec::from_iter(bags.starts()[part.start]..bags.starts()[part.end]);
                for tile in blocks(instances.len(), TILE).map(|tile| &instances[tile]) {
                    stage.report(tile[0] as f64 / bags.instance_count() as f64, run)?;
                    self.columns(tile, buffer.get_mut(.., ..tile.len()), run)?;
                    for (slot, &instance) in tile.iter().enumerate() {
                        bag += usize::from(instance == bags.starts()[bag + 1]);
                        let sum = slice_mut(out.as_mut().col_mut(bag - part.start));
                        add_scaled(sum, weights[bag][0] as f32, buffer.col_as_slice(slot));
                    }
                }
                Ok(())
            },
        )?;
        Ok(Features::pooled(values, self.unit))
    }

    /// Writes k(member, instance) / `unit` for each member and each of some instances.
    fn columns(&self, chosen: &[usize], mut out: MatMut<f32>, run: &Run) -> Result<()> {
        let Some((members, lengths)) = &self.rounded else {
            let mut exact = zeros(out.nrows(), out.ncols(), "the kernel")?;
            exact_columns(
                &self.single.source,
                self.kernel,
                &self.anchors,
                chosen,
                exact.as_mut(),
                run,
            )?;
            for entry in exact.col_iter_mut().flat_map(slice_mut) {
                // Single precision is slow on the very small, and overflows on the very large.
                let share = *entry / self.unit;
                *entry = if share.abs() < 1e-15 { 0.0 } else { share.clamp(-1e15, 1e15) };
            }
            convert_into(out, exact.as_ref());
            return Ok(());
        };
        let instances = self.single.gather(chosen, run)?;
        multiply_tile(out.as_mut(), Accum::Replace, members.transpose(), instances.as_ref(), 2.0);
        let gamma = (self.kernel.gamma * self.single.unit.powi(2)) as f32;
        for (column, x) in out.col_iter_mut().map(slice_mut).zip(instances.col_iter().map(slice)) {
            let own = dot(x, x);
            for (entry, length) in column.iter_mut().zip(lengths) {
                let exponent = gamma * (*entry - length - own);
                *entry = if exponent < 0.0 { exponent } else { 0.0 };
            }
            exponentiate(column);
        }
        Ok(())
    }
}

/// Writes k(anchor, instance) for each anchor and each of some instances, in double precision.
fn exact_columns(
    source: &Source,
    kernel: Kernel,
    anchors: &Anchors,
    chosen: &[usize],
    mut out: MatMut<f64>,
    run: &Run,
) -> Result<()> {
    if kernel.kind == KernelKind::Precomputed {
        for (column, &instance) in out.as_mut().col_iter_mut().zip(chosen) {
            let entries = slice_mut(column).iter_mut().zip(&anchors.columns);
            entries.for_each(|(entry, &anchor)| *entry = source.bags.get(instance, anchor));
        }
    } else {
        kernel.tile(out, anchors.values.as_ref(), source.values(chosen, run)?.as_ref());
    }
    Ok(())
}

/// Replaces each x, which is 0 or less, by eˣ: 2ᵏ times a Taylor series. Below e⁻⁴⁰ it gives 0.
fn exponentiate(values: &mut [f32]) {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    const TAYLOR: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    vectorized(
        #[inline(always)]
        || {
            for x in values {
                let rounded = *x * std::f32::consts::LOG2_E + ROUNDER;
                let rest = *x - (rounded - ROUNDER) * std::f32::consts::LN_2;
                let series = TAYLOR.iter().fold(1.0 / 5040.0, |sum: f32, &term| sum * rest + term);
                let power = f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23));
                *x = if *x > -40.0 { power } else { 0.0 };
            }
        },
    );
}
