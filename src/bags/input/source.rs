//! The caller's instances with their scaling. They are read in place, a block at a time.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;

use super::instances::Anchors;
use crate::bags::{BagOptions, Bags, Pooling};
use crate::linalg::{slice_mut, strips, zeros};
use crate::run::{ENTRY_WORK, Error, Result, Run, task_size};
use crate::space::kernel::{GAMMA_SAMPLES, KernelKind, spread_sample};
use crate::space::scaling::Scaling;

/// The option `pca` finds its axes on at most this many instances.
const PCA_SAMPLES: usize = 20_000;
/// Softmax learns from few instances of each bag, so its kernel is a little wider.
const SOFTMAX_GAMMA: f64 = 0.7;

#[derive(Clone)]
pub(crate) struct Source<'a> {
    pub bags: Bags<'a>,
    pub kind: KernelKind,
    pub scaling: Arc<Scaling>,
    /// In a precomputed kernel, the column of the instance in row 0.
    pub first_column: usize,
}

impl<'a> Source<'a> {
    /// Learns a scaling from these bags.
    pub fn learn(bags: Bags<'a>, options: &BagOptions, run: &Run) -> Result<Self> {
        let (kind, count, dim) = (options.kernel, bags.instance_count(), bags.features());
        let takes_raw_values = matches!(kind, KernelKind::Chi2 | KernelKind::Precomputed);
        if takes_raw_values && options.pca.is_some() {
            return Err(Error::option("option 'pca' needs the rbf or the linear kernel"));
        }
        let read = |rows: Range<usize>, visit: &mut dyn FnMut(&[f64])| {
            bags.for_each(&Vec::from_iter(rows), |_, values| visit(values))
        };
        let mut scaling = match kind {
            KernelKind::Precomputed => Scaling::identity(0),
            KernelKind::Chi2 => Scaling::identity(dim),
            KernelKind::Linear if !options.standardize && options.pca.is_none() => {
                Scaling::identity(dim)
            }
            // Centring leaves distances as they are, and keeps their digits.
            _ => Scaling::learn([count, dim], options.standardize, read, run)?,
        };
        if let Some(share) = options.pca {
            let sample = gather(&bags, &spread_sample(count, count.min(PCA_SAMPLES)), run)?;
            scaling = scaling.with_pca(&sample, share, run)?;
        }
        Ok(Self { bags, kind, scaling: scaling.into(), first_column: 0 })
    }

    /// Other bags under the same scaling.
    pub fn with_bags(&self, bags: Bags<'a>) -> Self {
        Self {
            bags,
            kind: self.kind,
            scaling: self.scaling.clone(),
            first_column: self.first_column,
        }
    }

    /// Some instances, scaled, as columns. Those of a precomputed kernel are its rows.
    pub fn values(&self, chosen: &[usize], run: &Run) -> Result<Mat<f64>> {
        self.scaling.apply(gather(&self.bags, chosen, run)?, run)
    }

    /// Copies some instances.
    pub fn anchors(&self, chosen: &[usize], run: &Run) -> Result<Anchors> {
        let values = match self.kind {
            KernelKind::Precomputed => Mat::zeros(0, chosen.len()),
            _ => self.values(chosen, run)?,
        };
        let columns = chosen.iter().map(|&i| self.first_column + self.bags.row(i)).collect();
        Ok(Anchors { values, columns })
    }

    /// Up to `size` instances, spread evenly over all.
    pub fn spread(&self, size: usize) -> Vec<usize> {
        let count = self.bags.instance_count();
        spread_sample(count, size.min(count))
    }

    pub fn default_gamma(&self, run: &Run) -> Result<f64> {
        let sample = self.anchors(&self.spread(GAMMA_SAMPLES), run)?;
        Ok(self.kind.default_gamma(sample.count(), |_| sample.values))
    }

    /// The options' γ, or else the default for this pooling.
    pub fn gamma(&self, options: &BagOptions, pooling: Pooling, run: &Run) -> Result<f64> {
        match options.gamma {
            _ if !self.kind.has_gamma() => Ok(1.0),
            Some(gamma) => Ok(gamma),
            None if pooling == Pooling::Softmax => Ok(SOFTMAX_GAMMA * self.default_gamma(run)?),
            None => self.default_gamma(run),
        }
    }
}

fn gather(bags: &Bags, chosen: &[usize], run: &Run) -> Result<Mat<f64>> {
    let mut values = zeros(bags.features(), chosen.len(), "the instances")?;
    let parts = strips(values.as_mut().transpose_mut(), task_size(bags.features() * ENTRY_WORK));
    run.for_each(parts, |(mut out, part)| {
        bags.for_each(&chosen[part], |slot, instance| {
            slice_mut(out.as_mut().transpose_mut().col_mut(slot)).copy_from_slice(instance)
        });
        Ok(())
    })?;
    Ok(values)
}
