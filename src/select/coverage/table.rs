//! Tables of distances in f32, from some candidates to the targets that they might cover.
//!
//! Values are measured from a nearby origin and in the data's own unit before they are rounded to
//! f32, so scaling or shifting the data leaves the table as it was.

use faer::{Accum, Mat, MatMut};

use crate::data::simd::{add_scaled, dot, squared_distance, vectorized};
use crate::data::{Samples, dense};
use crate::run::{Result, Run, memory};

/// The origin is the median of this many samples, which a wild value does not move.
const PROBES: usize = 7;
/// Samples converted at a time.
const STRIP: usize = 16;
/// Entries that one task handles.
const TASK_ENTRIES: usize = 1 << 18;
/// Distances that one mask stands for.
const LANES: usize = u64::BITS as usize;
/// A squared distance below this share of the two squared norms has lost too many digits.
const CANCELLATION: f32 = 1e-3;

/// The length, in the caller's units, that measures 1 in a table: the widest feature's range.
pub fn unit(samples: &Samples) -> f64 {
    let widest = samples.ranges().fold(0.0, |widest: f64, (min, max)| widest.max(max - min));
    if widest > 0.0 { widest } else { 1.0 }
}

/// An origin among some samples, and the unit.
pub struct Frame<'a> {
    samples: &'a Samples<'a>,
    origin: Vec<f64>,
    factor: f64,
}

impl<'a> Frame<'a> {
    /// A frame for samples near `members`, which must not be empty.
    pub fn around(samples: &'a Samples<'a>, members: &[usize]) -> Self {
        let dim = samples.dim();
        let probes: [usize; PROBES] = std::array::from_fn(|i| members[i * members.len() / PROBES]);
        let mut rows = vec![0.0; PROBES * dim];
        samples.matrix().read_rows(&probes, &mut rows);
        let origin = (0..dim).map(|feature| {
            let mut values: [f64; PROBES] = std::array::from_fn(|i| rows[i * dim + feature]);
            *values.select_nth_unstable_by(PROBES / 2, f64::total_cmp).1
        });
        Self { samples, origin: origin.collect(), factor: unit(samples).recip().min(f64::MAX) }
    }

    /// Copies some samples into this frame.
    pub fn points(&self, members: &[usize], run: &Run) -> Result<Points> {
        let dim = self.samples.dim();
        let mut values = dense::zeros(dim, members.len(), "a block of samples")?;
        let size = (TASK_ENTRIES / dim).max(STRIP);
        let mut columns: Vec<_> = values.col_iter_mut().map(dense::slice_mut).collect();
        run.for_each(members.chunks(size).zip(columns.chunks_mut(size)), |(members, columns)| {
            let mut rows = vec![0.0; dim * members.len().min(STRIP)];
            for (members, columns) in members.chunks(STRIP).zip(columns.chunks_mut(STRIP)) {
                self.samples.matrix().read_rows(members, &mut rows);
                rows.chunks(dim).zip(columns).for_each(|(row, out)| self.convert(row, out));
            }
            Ok(())
        })?;
        let squared_norms = columns.iter().map(|point| dot(point, point)).collect();
        Ok(Points { values, squared_norms })
    }

    fn convert(&self, row: &[f64], out: &mut [f32]) {
        let factor = self.factor;
        vectorized(
            #[inline(always)]
            || {
                for ((out, value), origin) in out.iter_mut().zip(row).zip(&self.origin) {
                    *out = ((value - origin) * factor) as f32;
                }
            },
        );
    }
}

/// Samples in one [`Frame`].
pub struct Points {
    values: Mat<f32>,
    squared_norms: Vec<f32>,
}

impl Points {
    /// The number of samples.
    pub fn count(&self) -> usize {
        self.squared_norms.len()
    }

    /// The coordinates of one sample.
    pub fn get(&self, position: usize) -> &[f32] {
        dense::slice(self.values.col(position))
    }

    /// Moves each point to the weighted mean of its group of `others`, unless that has no weight.
    pub fn moved_to_means(
        mut self,
        others: &Self,
        groups: &[Vec<(usize, f32)>],
        run: &Run,
    ) -> Result<Self> {
        let points = self.values.col_iter_mut().map(dense::slice_mut).zip(&mut self.squared_norms);
        run.for_each(points.zip(groups).collect::<Vec<_>>(), |((point, squared_norm), group)| {
            let total: f32 = group.iter().map(|entry| entry.1).sum();
            if total > 0.0 {
                point.fill(0.0);
                group.iter().for_each(|&(at, w)| add_scaled(point, w / total, others.get(at)));
                *squared_norm = dot(point, point);
            }
            Ok(())
        })?;
        Ok(self)
    }

    /// Turns −2⟨target, point⟩, for each of these targets, into the distance.
    fn finish_row(&self, row: &mut [f32], point: &[f32], squared_norm: f32) {
        const CHUNK: usize = 64;
        vectorized(
            #[inline(always)]
            || {
                let chunks = row.chunks_mut(CHUNK).zip(self.squared_norms.chunks(CHUNK));
                for (chunk, (entries, norms)) in chunks.enumerate() {
                    let mut unsure = false;
                    for (entry, norm) in entries.iter_mut().zip(norms) {
                        let sum = norm + squared_norm;
                        let squared = *entry + sum;
                        unsure |= squared < CANCELLATION * sum;
                        *entry = if squared < CANCELLATION * sum { -1.0 } else { squared.sqrt() };
                    }
                    if unsure {
                        self.remeasure(entries, chunk * CHUNK, point);
                    }
                }
            },
        );
    }

    fn remeasure(&self, entries: &mut [f32], first: usize, point: &[f32]) {
        for (entry, target) in entries.iter_mut().zip(first..).filter(|(entry, _)| **entry < 0.0) {
            *entry = squared_distance(self.get(target), point).sqrt();
        }
    }
}

/// Euclidean distances, a row for each candidate.
pub struct Table {
    distances: Vec<f32>,
    targets: usize,
}

impl Table {
    /// The distances between two sets in the same frame. Passing one set twice halves the work.
    pub fn new(candidates: &Points, targets: &Points, run: &Run) -> Result<Self> {
        let (height, width) = (candidates.count(), targets.count());
        let mut distances = memory::filled(0.0, height * width, "a table of distances")?;
        let mut products = MatMut::from_column_major_slice_mut(&mut distances, width, height);
        let (left, right) = (targets.values.transpose(), candidates.values.as_ref());
        if std::ptr::eq(candidates, targets) {
            dense::multiply_lower(products.as_mut(), Accum::Replace, left, right, -2.0, run)?;
            dense::mirror_lower(products);
        } else {
            dense::multiply(products, Accum::Replace, left, right, -2.0, run)?;
        }
        let size = TASK_ENTRIES.div_ceil(width);
        run.for_each(distances.chunks_mut(size * width).enumerate(), |(task, rows)| {
            for (row, at) in rows.chunks_mut(width).zip(task * size..) {
                targets.finish_row(row, candidates.get(at), candidates.squared_norms[at]);
            }
            Ok(())
        })?;
        Ok(Self { distances, targets: width })
    }

    /// The distances from one candidate to every target.
    pub fn row(&self, candidate: usize) -> &[f32] {
        &self.distances[candidate * self.targets..][..self.targets]
    }

    /// The number of rows.
    pub fn candidates(&self) -> usize {
        self.distances.len() / self.targets
    }

    /// The length of a row.
    pub fn targets(&self) -> usize {
        self.targets
    }

    /// For each target, the position of the nearest of `candidates`, and the distance to it.
    pub fn nearest(&self, candidates: impl Iterator<Item = usize>) -> (Vec<u32>, Vec<f32>) {
        let (mut positions, mut least) = (vec![0; self.targets], vec![f32::INFINITY; self.targets]);
        vectorized(
            #[inline(always)]
            || {
                for (candidate, position) in candidates.zip(0..) {
                    let best = positions.iter_mut().zip(&mut least);
                    for ((at, least), &distance) in best.zip(self.row(candidate)) {
                        *at = if distance < *least { position } else { *at };
                        *least = if distance < *least { distance } else { *least };
                    }
                }
            },
        );
        (positions, least)
    }
}

/// Calls `visit` with the position and value of each distance that is below its limit. It is quick
/// when they are few.
#[inline(always)]
pub fn for_each_below(distances: &[f32], limits: &[f32], mut visit: impl FnMut(usize, f32)) {
    vectorized(
        #[inline(always)]
        || {
            let (chunks, limit_chunks) = (distances.as_chunks().0, limits.as_chunks().0);
            for (chunk, (distances, limits)) in chunks.iter().zip(limit_chunks).enumerate() {
                let mut below = mask(distances, limits);
                while below != 0 {
                    let lane = below.trailing_zeros() as usize;
                    visit(chunk * LANES + lane, distances[lane]);
                    below &= below - 1;
                }
            }
            for at in chunks.len() * LANES..distances.len() {
                if distances[at] < limits[at] {
                    visit(at, distances[at]);
                }
            }
        },
    );
}

/// A bit for each distance that is below its limit.
#[inline(always)]
fn mask(distances: &[f32; LANES], limits: &[f32; LANES]) -> u64 {
    /// Multiplying by this moves the low bit of each byte into the top byte.
    const GATHER_BITS: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0u8; LANES];
    for lane in 0..LANES {
        flags[lane] = u8::from(distances[lane] < limits[lane]);
    }
    let words = flags.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
    words.rfold(0, |mask, word| mask << 8 | word.wrapping_mul(GATHER_BITS) >> 56)
}
