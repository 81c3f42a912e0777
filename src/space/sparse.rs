//! Euclidean distances among sparse rows, in time that follows the nonzeros.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::metric::inverse_norm;
use super::samples::unit_scale;
use crate::data::{Matrix, require_usable};
use crate::linalg::simd::{dot, scale, vectorized};
use crate::linalg::{slice_mut, strips, zeros};
use crate::run::{Error, ErrorKind, Result, Run, blocks, memory};

/// A squared distance below this share of the two squared norms has lost too many digits.
const CANCELLATION: f64 = 1e-6;
const PURPOSE: &str = "the sparse rows";

/// Lists of (index, value) in compressed form.
#[derive(Debug, Default)]
struct Compressed {
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl Compressed {
    #[inline(always)]
    fn range(&self, list: usize) -> Range<usize> {
        self.starts[list]..self.starts[list + 1]
    }

    #[inline(always)]
    fn entries(&self, list: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let pairs = self.indices[self.range(list)].iter().zip(&self.values[self.range(list)]);
        pairs.map(|(&index, &value)| (index as usize, value))
    }
}

/// A copy of the nonzeros, sorted within each row, with the unused columns left out.
#[derive(Debug)]
pub(crate) struct SparseRows {
    rows: Compressed,
    cols: usize,
    squared_norms: Vec<f64>,
    /// The values are held in this unit, a power of two in which none can overflow.
    pub(super) unit: f64,
}

impl SparseRows {
    /// Each column is multiplied by its factor, and then each row is scaled to unit length if
    /// `normalize`. A row of zeros then gets an axis of its own.
    pub(super) fn new(
        x: Matrix,
        factors: Option<&[f64]>,
        normalize: bool,
        run: &Run,
    ) -> Result<Self> {
        let (count, zero_axis) = (x.rows(), x.cols());
        let room = count + x.nonzeros().unwrap_or_default();
        if count.max(zero_axis) >= u32::MAX as usize {
            let text = format!("X is {count} x {zero_axis}; the limit is {} a side", u32::MAX - 1);
            return Err(Error::new(ErrorKind::TooLarge, text));
        }
        memory::ensure::<[f64; 2]>(&[room + count], PURPOSE)?;
        let (mut indices, mut values) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for row in 0..count {
            summed_entries(x, row, "X", &mut entries)?;
            let start = values.len();
            indices.extend(entries.iter().map(|entry| entry.0 as u32));
            values.extend(entries.iter().map(|&(j, x)| x * factors.map_or(1.0, |by| by[j])));
            if normalize && entries.is_empty() {
                indices.push(zero_axis as u32);
                values.push(1.0);
            } else if normalize {
                let factor = inverse_norm(&values[start..]);
                scale(&mut values[start..], factor);
            }
            starts.push(values.len());
            if row % 256 == 0 {
                run.check()?;
            }
        }
        let factor = unit_scale(values.iter().fold(0.0, |most, value| value.abs().max(most)));
        scale(&mut values, factor);
        let cols = renumber_used(&mut indices, run)?;
        let rows = Compressed { starts, indices, values };
        let squared_norm = |row| dot(&rows.values[rows.range(row)], &rows.values[rows.range(row)]);
        let squared_norms = (0..count).map(squared_norm).collect();
        Ok(Self { rows, cols, squared_norms, unit: factor.recip() })
    }

    pub(super) fn count(&self) -> usize {
        self.squared_norms.len()
    }

    /// The number of columns in use.
    pub(super) fn cols(&self) -> usize {
        self.cols
    }

    /// Σ ‖x‖², in the rows' own unit.
    pub(super) fn squared_norm(&self) -> f64 {
        self.squared_norms.iter().sum()
    }

    pub(super) fn distance(&self, from: usize, to: usize) -> f64 {
        let (mut others, mut sum) = (self.rows.entries(to).peekable(), 0.0);
        for (col, value) in self.rows.entries(from) {
            while let Some((_, lone)) = others.next_if(|other| other.0 < col) {
                sum += lone * lone;
            }
            sum += (value - others.next_if(|other| other.0 == col).map_or(0.0, |o| o.1)).powi(2);
        }
        others.fold(sum, |sum, (_, lone)| sum + lone * lone).sqrt() * self.unit
    }

    /// Writes the distance from a row to each of `targets`, whose index this is.
    pub(super) fn distances(
        &self,
        from: usize,
        targets: &[usize],
        index: &InvertedIndex,
        out: &mut [f64],
    ) {
        out.fill(0.0);
        for (col, value) in self.rows.entries(from) {
            index.postings.entries(col).for_each(|(target, other)| out[target] += value * other);
        }
        let (own, unit) = (self.squared_norms[from], self.unit);
        let pairs = out.iter_mut().zip(&index.squared_norms);
        vectorized(
            #[inline(always)]
            || {
                for (entry, other) in pairs {
                    let squared = own + other - 2.0 * *entry;
                    let is_accurate = squared > CANCELLATION * (own + other);
                    *entry = if is_accurate { squared.sqrt() * unit } else { -1.0 };
                }
            },
        );
        for (entry, &to) in out.iter_mut().zip(targets).filter(|(entry, _)| **entry < 0.0) {
            *entry = self.distance(from, to);
        }
    }

    /// Each row's inner product with one short random vector.
    pub(super) fn random_projection(&self) -> impl Iterator<Item = f64> {
        const LENGTH: f64 = 1e-3;
        let mut rng = fastrand::Rng::with_seed(0);
        let direction: Vec<f64> = (0..self.cols).map(|_| LENGTH * self.unit * rng.f64()).collect();
        (0..self.count())
            .map(move |row| self.rows.entries(row).map(|(j, x)| x * direction[j]).sum())
    }

    /// X·Xᵀ·`vectors`, in the rows' own unit.
    pub(super) fn gram_product(&self, vectors: MatRef<f64>, run: &Run) -> Result<Mat<f64>> {
        /// Vectors that share one pass over the rows.
        const WIDTH: usize = 16;
        let mut out = zeros(self.count(), vectors.ncols(), PURPOSE)?;
        let tasks = blocks(vectors.ncols(), WIDTH).zip(strips(out.as_mut().transpose_mut(), WIDTH));
        run.for_each(tasks, |(part, (out, _))| {
            let mut features = memory::filled([0.0; WIDTH], self.cols, PURPOSE)?;
            let (vectors, mut out) = (vectors.get(.., part), out.transpose_mut());
            let add = |sum: &mut [f64; WIDTH], factor: f64, x: &[f64; WIDTH]| {
                sum.iter_mut().zip(x).for_each(|(sum, x)| *sum += factor * x);
            };
            vectorized(
                #[inline(always)]
                || {
                    for row in 0..self.count() {
                        let mut entries = [0.0; WIDTH];
                        entries.iter_mut().zip(vectors.row(row).iter()).for_each(|(a, b)| *a = *b);
                        for (col, value) in self.rows.entries(row) {
                            add(&mut features[col], value, &entries);
                        }
                    }
                    for row in 0..self.count() {
                        let mut sums = [0.0; WIDTH];
                        for (col, value) in self.rows.entries(row) {
                            add(&mut sums, value, &features[col]);
                        }
                        for (column, sum) in out.as_mut().col_iter_mut().zip(sums) {
                            slice_mut(column)[row] = sum;
                        }
                    }
                },
            );
            Ok(())
        })?;
        Ok(out)
    }
}

/// Sets `entries` to a row's checked nonzeros, by rising column, with repeats summed.
pub(super) fn summed_entries(
    x: Matrix,
    row: usize,
    name: &str,
    entries: &mut Vec<(usize, f64)>,
) -> Result<()> {
    entries.clear();
    x.for_each_stored(row, &mut |col, value| {
        entries.extend((value != 0.0).then_some((col, value)))
    });
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by(|later, first| {
        first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
        later.0 == first.0
    });
    entries.retain(|entry| entry.1 != 0.0);
    entries.iter().try_for_each(|&(col, value)| require_usable(value, name, [row, col]))
}

/// Numbers the columns in use from 0, in their order, and counts them. Hashed features can be
/// far more than the nonzeros.
fn renumber_used(indices: &mut [u32], run: &Run) -> Result<usize> {
    let words = indices.iter().max().map_or(0, |&last| last as usize / 64 + 1);
    let mut used = memory::filled((0u64, 0u32), words, PURPOSE)?;
    indices.iter().for_each(|&col| used[col as usize / 64].0 |= 1 << (col % 64));
    run.check()?;
    let mut count = 0;
    for (bits, before) in &mut used {
        (*before, count) = (count, count + bits.count_ones());
    }
    for col in indices {
        let (bits, before) = used[*col as usize / 64];
        *col = before + (bits & ((1 << (*col % 64)) - 1)).count_ones();
    }
    Ok(count as usize)
}

/// For each column, the targets that have it.
#[derive(Default)]
pub(super) struct InvertedIndex {
    squared_norms: Vec<f64>,
    postings: Compressed,
}

impl InvertedIndex {
    pub(super) fn new(rows: &SparseRows, targets: &[usize]) -> Result<Self> {
        let entries = || targets.iter().flat_map(|&row| rows.rows.entries(row));
        // Each column's count goes two places on. The sums, then the filling, move it back.
        let mut starts = memory::filled(0, rows.cols + 2, PURPOSE)?;
        entries().for_each(|(col, _)| starts[col + 2] += 1);
        (2..starts.len()).for_each(|col| starts[col] += starts[col - 1]);
        let total = starts[rows.cols + 1];
        let (mut indices, mut values) = (vec![0; total], memory::filled(0.0, total, PURPOSE)?);
        for (&row, position) in targets.iter().zip(0..) {
            for (col, value) in rows.rows.entries(row) {
                (indices[starts[col + 1]], values[starts[col + 1]]) = (position, value);
                starts[col + 1] += 1;
            }
        }
        let squared_norms = targets.iter().map(|&row| rows.squared_norms[row]).collect();
        Ok(Self { squared_norms, postings: Compressed { starts, indices, values } })
    }
}
