//! Reads a view's values as f64, in whichever order suits its layout.

use super::matrix::Layout;
use super::{Element, Elements, Matrix, with_values};
use crate::linalg::simd::vectorized;
use crate::run::{ENTRY_WORK, blocks, task_size};

/// Rows converted at a time: a cache line of f32 from each column of column-major input.
pub(crate) const STRIP: usize = 16;

/// How many rows of this length one task should read.
pub(crate) fn rows_a_task(cols: usize) -> usize {
    task_size(cols.saturating_mul(ENTRY_WORK)).max(STRIP)
}

impl<'a> Matrix<'a> {
    /// One entry.
    pub fn get(&self, row: usize, col: usize) -> f64 {
        let mut entry = [0.0];
        self.read_part(row, col, &mut entry);
        entry[0]
    }

    /// One row in place, if it is stored as consecutive f64.
    #[inline]
    pub(crate) fn borrow_row(&self, row: usize) -> Option<&'a [f64]> {
        match (self.elements, self.layout, self.rescaling) {
            (
                Elements::F64(values),
                Layout::Strided { origin, strides: strides @ [_, 1] },
                None,
            ) => {
                let start = position(origin, strides, self.source_row(row), self.first_col);
                Some(&values[start..][..self.cols()])
            }
            _ => None,
        }
    }

    /// The given rows: in place if they are consecutive f64, or else copied into `buffer`.
    #[inline(always)]
    pub(crate) fn lend_rows<'b>(
        &'b self,
        rows: &'b [usize],
        buffer: &'b mut Vec<f64>,
    ) -> impl ExactSizeIterator<Item = &'b [f64]> + Clone {
        let cols = self.cols();
        if self.borrow_row(0).is_none() {
            buffer.resize(rows.len() * cols, 0.0);
            self.read_rows(rows, buffer);
        }
        let copied = &buffer[..];
        let lend =
            move |(at, &row)| self.borrow_row(row).unwrap_or_else(|| &copied[at * cols..][..cols]);
        rows.iter().enumerate().map(lend)
    }

    /// Calls `visit` with the position in `rows` and the values of each of them.
    #[inline(always)]
    pub(crate) fn for_each_row(&self, rows: &[usize], mut visit: impl FnMut(usize, &[f64])) {
        // Long rows are converted singly, and so are used while they are still in cache.
        let (mut buffer, size) = (Vec::new(), if self.suits_strips() { STRIP } else { 1 });
        for (step, strip) in rows.chunks(size).enumerate() {
            for (at, row) in self.lend_rows(strip, &mut buffer).enumerate() {
                visit(step * size + at, row);
            }
        }
    }

    /// Copies the given rows into `out`, one after another.
    pub fn read_rows(&self, rows: &[usize], out: &mut [f64]) {
        let cols = self.cols();
        match self.layout {
            Layout::Strided { origin, strides } if self.suits_strips() && rows.len() > 1 => {
                with_values!(self.elements, values => for col in 0..self.stored(self.first_col, cols) {
                    for (slot, &row) in rows.iter().enumerate() {
                        let at = position(origin, strides, self.source_row(row), self.first_col + col);
                        out[slot * cols + col] = widen(values[at]);
                    }
                });
                for (&row, out) in rows.iter().zip(out.chunks_exact_mut(cols.max(1))) {
                    self.rescale(self.source_row(row), self.first_col, out);
                }
            }
            _ => (rows.iter().zip(out.chunks_exact_mut(cols.max(1))))
                .for_each(|(&row, out)| self.read_part(row, 0, out)),
        }
    }

    /// Copies the entries of a row from column `col` on, as many as `out` holds.
    #[inline]
    pub(crate) fn read_part(&self, row: usize, col: usize, entries: &mut [f64]) {
        let (row, col) = (self.source_row(row), self.first_col + col);
        let stored = self.stored(col, entries.len());
        let out = &mut entries[..stored];
        with_values!(self.elements, values => match self.layout {
            _ if stored == 0 => {}
            Layout::Strided { origin, strides } => {
                read_strided(values, position(origin, strides, row, col), strides[1], out);
            }
            Layout::Sparse(csr) => {
                out.fill(0.0);
                for at in csr.entries(row) {
                    if let Some(entry) = out.get_mut(csr.indices.get(at).wrapping_sub(col)) {
                        *entry += widen(values[at]);
                    }
                }
            }
            Layout::Stacked(parts) => {
                let (part, row) = locate(parts, row);
                part.read_part(row, col, out);
            }
            Layout::Condensed { size } => for (col, out) in (col..).zip(out) {
                *out = condensed_entry(values, size, row, col);
            },
        });
        self.rescale(row, col, entries);
    }

    /// Copies the entries of a row in these columns.
    pub(crate) fn read_entries(&self, row: usize, cols: &[usize], out: &mut [f64]) {
        let (pairs, source) = (out.iter_mut().zip(cols), self.source_row(row));
        with_values!(self.elements, values => match (self.layout, self.rescaling) {
            (Layout::Strided { origin, strides }, None) => {
                let (start, step) = (position(origin, strides, source, self.first_col), strides[1]);
                for (out, &col) in pairs {
                    *out = widen(values[start.wrapping_add_signed(col as isize * step)]);
                }
            }
            (Layout::Condensed { size }, None) => pairs.for_each(|(out, col)| {
                *out = condensed_entry(values, size, source, self.first_col + col);
            }),
            _ => pairs.for_each(|(out, &col)| *out = self.get(row, col)),
        });
    }

    /// Calls `visit` with the column and the value of each entry of a row of a whole matrix. A
    /// sparse row gives only those that it stores, as it stores them.
    pub(crate) fn for_each_stored(&self, row: usize, visit: &mut dyn FnMut(usize, f64)) {
        match self.layout {
            Layout::Sparse(csr) => with_values!(self.elements, values => {
                csr.entries(row).for_each(|at| visit(csr.indices.get(at), widen(values[at])));
            }),
            Layout::Stacked(parts) => {
                let (part, row) = locate(parts, row);
                part.for_each_stored(row, visit);
            }
            _ => self.for_each_row(&[row], |_, values| {
                values.iter().enumerate().for_each(|(col, &value)| visit(col, value));
            }),
        }
    }

    /// The place of a floating-point entry that is NaN or beyond ±`limit`.
    pub(crate) fn find_beyond(&self, limit: f64) -> Option<[usize; 2]> {
        const PIECE: usize = 512;
        if !matches!(self.elements, Elements::F64(_) | Elements::F32(_) | Elements::F16(_)) {
            return None;
        }
        let (stored, is_turned) = (self.in_storage_order(), self.is_column_major());
        let [lines, length] = stored.shape;
        let mut buffer = [0.0; PIECE];
        for line in 0..lines {
            for steps in blocks(length, PIECE) {
                let piece = &mut buffer[..steps.len()];
                stored.read_part(line, steps.start, piece);
                let within = vectorized(
                    #[inline(always)]
                    || piece.iter().fold(true, |within, value| within & (value.abs() <= limit)),
                );
                if !within {
                    let good = piece.iter().take_while(|value| value.abs() <= limit).count();
                    let step = steps.start + good;
                    return Some(if is_turned { [step, line] } else { [line, step] });
                }
            }
        }
        None
    }

    /// Whether several rows are quicker to read down each column. In column-major input that uses
    /// every cache line that it fetches, and short rows gain nothing from vectors.
    #[inline]
    fn suits_strips(&self) -> bool {
        self.is_column_major() || self.cols() <= 8
    }

    /// How many of `count` columns from `col` on are in the caller's memory.
    #[inline]
    fn stored(&self, col: usize, count: usize) -> usize {
        self.rescaling.map_or(count, |rescaling| count.min(rescaling.stored_cols - col))
    }

    #[inline]
    fn rescale(&self, row: usize, col: usize, entries: &mut [f64]) {
        if let Some(rescaling) = self.rescaling {
            rescaling.apply(row, col, entries);
        }
    }
}

/// Which of two stacked matrices a row is in, and which row it is there.
fn locate<'a>([top, bottom]: &[Matrix<'a>; 2], row: usize) -> (Matrix<'a>, usize) {
    row.checked_sub(top.rows()).map_or((*top, row), |row| (*bottom, row))
}

#[inline(always)]
fn position(origin: usize, strides: [isize; 2], row: usize, col: usize) -> usize {
    origin.wrapping_add_signed(row as isize * strides[0] + col as isize * strides[1])
}

#[inline(always)]
fn read_strided<T: Element>(values: &[T], start: usize, stride: isize, out: &mut [f64]) {
    if stride == 1 {
        return T::widen(&values[start..][..out.len()], out);
    }
    for (step, out) in out.iter_mut().enumerate() {
        *out = widen(values[start.wrapping_add_signed(step as isize * stride)]);
    }
}

#[inline(always)]
fn condensed_entry<T: Element>(values: &[T], size: usize, row: usize, col: usize) -> f64 {
    let (low, high) = (row.min(col), row.max(col));
    if low == high { 0.0 } else { widen(values[low * (2 * size - low - 3) / 2 + high - 1]) }
}

#[inline(always)]
fn widen(value: impl Into<f64>) -> f64 {
    value.into()
}
