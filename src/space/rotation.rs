//! Rotates samples that have more features than there are samples into as many dimensions as that.
//!
//! The new coordinates are the rows of the Cholesky factor of the samples' inner products. They keep
//! each squared distance to about twelve digits of the two samples' squared distances from the median.

use faer::Mat;

use super::Samples;
use crate::linalg::{padded_cholesky, scatter};
use crate::run::{Error, ErrorKind, Result, Run, blocks, memory};

/// Features read at a time.
const BLOCK: usize = 256;
/// A squared distance below this share of the two squared norms is only their rounding.
const ROUNDING: f64 = 1e-13;

/// Each sample's coordinates, one sample after another. Unless it `keeps_origin`, they are shifted too.
pub(crate) fn rotated(samples: &Samples, keeps_origin: bool, run: &Run) -> Result<Vec<f64>> {
    let count = samples.count();
    let scale = if keeps_origin { samples.scale() } else { samples.centered().scale() };
    factored(inner_products(samples, keeps_origin, scale, run)?, count, scale, run)
}

/// The coordinates of `count` samples, given their inner products after they were multiplied by
/// `scale`. If there is one more row, it is that of the origin.
pub(super) fn factored(
    mut products: Mat<f64>,
    count: usize,
    scale: f64,
    run: &Run,
) -> Result<Vec<f64>> {
    let size = products.nrows();
    let originals: Vec<usize> = (0..size).map(|row| first_copy(&products, row)).collect();

    // At unit length, the padding that one wild sample needs does not swamp the others.
    let norms: Vec<f64> = (0..size).map(|row| products[(row, row)].sqrt()).collect();
    let shrinks: Vec<f64> = norms.iter().map(|&n| if n > 0.0 { n.recip() } else { 0.0 }).collect();
    for (col, &factor) in shrinks.iter().enumerate() {
        let entries = products.col_as_slice_mut(col).iter_mut().zip(&shrinks);
        entries.for_each(|(product, shrink)| *product = *product * shrink * factor);
    }
    let root = padded_cholesky(products, run)?
        .ok_or_else(|| Error::new(ErrorKind::Internal, "inner products were not semi-definite"))?;

    let mut coordinates = memory::filled(0.0, count * size, "coordinates for the samples")?;
    let place = |row: usize, axis| root[(originals[row], axis)] * norms[originals[row]];
    for (sample, out) in coordinates.chunks_mut(size).enumerate() {
        run.check()?;
        for (axis, out) in out.iter_mut().enumerate() {
            let origin = if size > count { place(count, axis) } else { 0.0 };
            *out = (place(sample, axis) - origin) / scale;
        }
    }
    Ok(coordinates)
}

/// Of the samples and then the origin, all measured from a median and multiplied by `scale`.
fn inner_products(samples: &Samples, with_origin: bool, scale: f64, run: &Run) -> Result<Mat<f64>> {
    let (count, dim) = (samples.count(), samples.dim());
    let (all, size) = (Vec::from_iter(0..count), count + usize::from(with_origin));
    let median = samples.rough_median(&all)?;
    let load = |features: &mut std::ops::Range<usize>| {
        let median = &median[features.clone()];
        let mut block = Mat::from_fn(features.len(), size, |feature, _| -median[feature] * scale);
        samples.matrix().with_cols(features.clone()).for_each_row(&all, |sample, values| {
            let entries = block.col_as_slice_mut(sample).iter_mut().zip(values).zip(median);
            entries.for_each(|((entry, value), median)| *entry = (value - median) * scale);
        });
        Ok([block.transpose().to_owned()])
    };
    let [products] = scatter(size, dim, &mut Vec::from_iter(blocks(dim, BLOCK)), load, run)?;
    Ok(products)
}

/// The first row that the inner products cannot tell from this one. Padding would part the two.
fn first_copy(products: &Mat<f64>, row: usize) -> usize {
    let is_copy = |&other: &usize| {
        let squares = products[(row, row)] + products[(other, other)];
        squares - 2.0 * products[(other, row)] <= ROUNDING * squares
    };
    (0..row).find(is_copy).unwrap_or(row)
}
