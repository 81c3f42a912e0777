//! Reads a view's values as f64, in whichever order suits its layout.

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
        self.read(self.position(row, col), 1, &mut entry);
        entry[0]
    }

    /// One row in place, if it is stored as consecutive f64.
    #[inline]
    pub fn borrow_row(&self, row: usize) -> Option<&'a [f64]> {
        match (self.elements, self.strides[1]) {
            (Elements::F64(values), 1) => Some(&values[self.position(row, 0)..][..self.cols()]),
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
        let mut buffer = Vec::new();
        for (step, strip) in rows.chunks(STRIP).enumerate() {
            for (at, row) in self.lend_rows(strip, &mut buffer).enumerate() {
                visit(step * STRIP + at, row);
            }
        }
    }

    /// Copies the given rows into `out`, one after another.
    pub fn read_rows(&self, rows: &[usize], out: &mut [f64]) {
        let cols = self.cols();
        let col_stride = self.strides[1];
        if !self.is_column_major() || rows.len() == 1 {
            for (&row, out) in rows.iter().zip(out.chunks_exact_mut(cols.max(1))) {
                self.read(self.position(row, 0), col_stride, out);
            }
            return;
        }
        // Column-major input: going down each column uses every cache line that it fetches.
        with_values!(self.elements, values => for col in 0..cols {
            for (slot, &row) in rows.iter().enumerate() {
                out[slot * cols + col] = widen(values[self.position(row, col)]);
            }
        });
    }

    /// Sets `out[j]` to the sum over `rows` of the entries in column `cols[j]`.
    pub fn sum_rows(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) {
        let starts: Vec<usize> = rows.iter().map(|&row| self.position(row, 0)).collect();
        for (out, &col) in out.iter_mut().zip(cols) {
            let offset = col as isize * self.strides[1];
            let places = starts.iter().map(|start| start.wrapping_add_signed(offset));
            *out = match self.elements {
                Elements::U8(values) => places.map(|at| i64::from(values[at])).sum::<i64>() as f64,
                elements => {
                    with_values!(elements, values => places.map(|at| widen(values[at])).sum())
                }
            };
        }
    }

    /// The greatest entry, or the place of one that is NaN or beyond ±`limit`.
    pub fn greatest_within(&self, limit: f64) -> std::result::Result<f64, [usize; 2]> {
        const PIECE: usize = 512;
        // Reading along the shorter stride uses every cache line that it fetches.
        let [row_step, col_step] = self.strides.map(isize::unsigned_abs);
        let along = usize::from(col_step <= row_step || self.subset.is_some());
        let (mut buffer, mut greatest) = ([0.0; PIECE], [f64::NEG_INFINITY; PIECE]);
        for line in 0..self.shape[1 - along] {
            let place = |step: usize| if along == 1 { [line, step] } else { [step, line] };
            for steps in blocks(self.shape[along], PIECE) {
                let ([row, col], piece) = (place(steps.start), &mut buffer[..steps.len()]);
                self.read(self.position(row, col), self.strides[along], piece);
                let within = vectorized(
                    #[inline(always)]
                    || {
                        for (most, &value) in greatest.iter_mut().zip(&*piece) {
                            *most = if value > *most { value } else { *most };
                        }
                        piece.iter().fold(true, |within, value| within & (value.abs() <= limit))
                    },
                );
                if !within {
                    let good = piece.iter().take_while(|value| value.abs() <= limit).count();
                    return Err(place(steps.start + good));
                }
            }
        }
        Ok(greatest.into_iter().fold(f64::NEG_INFINITY, f64::max))
    }

    fn read(&self, start: usize, stride: isize, out: &mut [f64]) {
        with_values!(self.elements, values => match stride {
            1 => Element::widen(&values[start..][..out.len()], out),
            _ => for (step, out) in out.iter_mut().enumerate() {
                *out = widen(values[start.wrapping_add_signed(step as isize * stride)]);
            },
        });
    }
}

#[inline(always)]
fn widen(value: impl Into<f64>) -> f64 {
    value.into()
}
