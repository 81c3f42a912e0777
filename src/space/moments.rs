//! The mean and the standard deviation of each feature, for standardising.

use super::Samples;
use super::samples::unit_scale;
use super::sparse::summed_entries;
use crate::data::{Matrix, rows_a_task};
use crate::linalg::simd::{add_scaled, vectorized};
use crate::run::{Result, Run, blocks, memory};

/// A feature that varies by less than this share of its mean is constant but for rounding.
const CONSTANT: f64 = 1e-14;
/// Each stripe of rows has its own sums, so their number bounds the memory.
const STRIPES: usize = 16;

/// What standardising subtracts from each feature, and then divides it by.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moments {
    /// The mean of each feature.
    pub means: Vec<f64>,
    /// Its standard deviation, with n in the divisor. A feature that has 0 is ignored.
    pub deviations: Vec<f64>,
}

impl Moments {
    pub(crate) fn new(x: Matrix, name: &str, run: &Run) -> Result<Self> {
        memory::ensure::<f64>(&[x.cols(), STRIPES + 8], "standardising")?;
        let mut moments = match x.nonzeros() {
            Some(_) => of_sparse(x, name, run)?,
            None => of_dense(&Samples::new(x, name, run)?, run)?,
        };
        for (deviation, mean) in moments.deviations.iter_mut().zip(&moments.means) {
            if *deviation <= (CONSTANT * mean.abs()).max(1e-300) {
                *deviation = 0.0;
            }
        }
        Ok(moments)
    }

    /// What each feature is multiplied by.
    pub(crate) fn factors(&self) -> Vec<f64> {
        let invert = |&deviation: &f64| if deviation > 0.0 { deviation.recip() } else { 0.0 };
        self.deviations.iter().map(invert).collect()
    }
}

// Both take squares in units of each feature's extent, where they cannot underflow.

fn of_dense(samples: &Samples, run: &Run) -> Result<Moments> {
    let (count, dim) = (samples.count(), samples.dim());
    let means: Vec<f64> = samples.means().collect();
    let units: Vec<f64> = samples.ranges().map(|(min, max)| unit_scale(max - min)).collect();
    let stripes = blocks(count, rows_a_task(dim).max(count.div_ceil(STRIPES)));
    let parts = run.map(stripes, |rows| {
        let mut squares = vec![0.0; dim];
        for rows in Vec::from_iter(rows).chunks(rows_a_task(dim)) {
            run.check()?;
            samples.matrix().for_each_row(rows, |_, row| {
                let terms = squares.iter_mut().zip(row).zip(means.iter().zip(&units));
                vectorized(
                    #[inline(always)]
                    || {
                        terms.for_each(|((sum, x), (mean, unit))| {
                            *sum += ((x - mean) * unit).powi(2)
                        })
                    },
                );
            });
        }
        Ok(squares)
    })?;
    let mut variances = vec![0.0; dim];
    parts.iter().for_each(|squares| add_scaled(&mut variances, 1.0 / count as f64, squares));
    let deviations = variances.iter().zip(&units).map(|(v, unit)| v.sqrt() / unit).collect();
    Ok(Moments { means, deviations })
}

fn of_sparse(x: Matrix, name: &str, run: &Run) -> Result<Moments> {
    let (count, mut entries) = (x.rows() as f64, Vec::new());
    let mut for_each_entry = |visit: &mut dyn FnMut(usize, f64)| {
        (0..x.rows()).try_for_each(|row| {
            summed_entries(x, row, name, &mut entries)?;
            entries.iter().for_each(|&(col, value)| visit(col, value));
            run.check()
        })
    };
    let [mut means, mut extents, mut stored] = [(); 3].map(|()| vec![0.0; x.cols()]);
    for_each_entry(&mut |col, value| {
        means[col] += value;
        extents[col] = value.abs().max(extents[col]);
        stored[col] += 1.0;
    })?;
    for (mean, &extent) in means.iter_mut().zip(&extents) {
        *mean = (*mean / count).clamp(-extent, extent);
    }
    let units: Vec<f64> = extents.into_iter().map(unit_scale).collect();
    let square = |col: usize, value: f64| ((value - means[col]) * units[col]).powi(2);
    let mut squares: Vec<f64> =
        (0..x.cols()).map(|j| (count - stored[j]) * square(j, 0.0)).collect();
    for_each_entry(&mut |col, value| squares[col] += square(col, value))?;
    let deviations =
        squares.iter().zip(&units).map(|(s, unit)| (s / count).sqrt() / unit).collect();
    Ok(Moments { means, deviations })
}
