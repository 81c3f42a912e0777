//! A borrowed, strided view of the caller's f64, f32 or u8 values.

use std::ops::Range;

use super::simd::vectorized;
use crate::run::{Error, Result, blocks};

/// Rows converted at a time: a cache line of f32 from each column of column-major input.
pub(super) const STRIP: usize = 16;

/// How many rows of this length one task should read.
pub(super) fn rows_a_task(cols: usize) -> usize {
    const ENTRIES: usize = 1 << 17;
    (ENTRIES / cols).max(STRIP)
}

/// The memory behind a [`Matrix`].
#[derive(Clone, Copy, Debug)]
pub enum Elements<'a> {
    /// Double precision.
    F64(&'a [f64]),
    /// Single precision.
    F32(&'a [f32]),
    /// Bytes, read as 0 to 255.
    U8(&'a [u8]),
}

macro_rules! elements_from {
    ($($type:ty => $variant:ident),+) => {$(
        impl<'a> From<&'a [$type]> for Elements<'a> {
            fn from(values: &'a [$type]) -> Self {
                Self::$variant(values)
            }
        }

        impl<'a> From<&'a Vec<$type>> for Elements<'a> {
            fn from(values: &'a Vec<$type>) -> Self {
                Self::$variant(values)
            }
        }
    )+};
}
elements_from!(f64 => F64, f32 => F32, u8 => U8);

/// Evaluates `$body` with `$values` as the slice of whichever type `$elements` holds.
macro_rules! with_values {
    ($elements:expr, $values:ident => $body:expr) => {
        match $elements {
            Elements::F64($values) => $body,
            Elements::F32($values) => $body,
            Elements::U8($values) => $body,
        }
    };
}

/// A matrix in the caller's memory, one sample a row. It is never copied whole or modified.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    elements: Elements<'a>,
    origin: usize,
    shape: [usize; 2],
    strides: [isize; 2],
    /// Which of the caller's rows the view has, if not all.
    subset: Option<&'a [usize]>,
}

impl<'a> Matrix<'a> {
    /// Views values stored row after row.
    pub fn from_rows(values: impl Into<Elements<'a>>, rows: usize, cols: usize) -> Result<Self> {
        Self::strided(values, 0, [rows, cols], [cols as isize, 1])
    }

    /// Views values whose entry (i, j) is at `origin + i * strides[0] + j * strides[1]`.
    pub fn strided(
        values: impl Into<Elements<'a>>,
        origin: usize,
        shape: [usize; 2],
        strides: [isize; 2],
    ) -> Result<Self> {
        let elements = values.into();
        let length = with_values!(elements, values => values.len());
        let (before, after) = Self::reach(shape, strides)?;
        if !shape.contains(&0) && (before > origin || origin.saturating_add(after) >= length) {
            let [rows, cols] = shape;
            return Err(Error::input(format!(
                "a {rows} x {cols} matrix with these strides does not fit in {length} values"
            )));
        }
        Ok(Self { elements, origin, shape, strides, subset: None })
    }

    /// Views only these rows of a whole matrix.
    pub(crate) fn with_rows(self, rows: &'a [usize]) -> Self {
        debug_assert!(self.subset.is_none());
        Self { shape: [rows.len(), self.cols()], subset: Some(rows), ..self }
    }

    /// Views only these columns.
    pub(super) fn with_cols(self, cols: Range<usize>) -> Self {
        let origin = self.origin.wrapping_add_signed(cols.start as isize * self.strides[1]);
        Self { origin, shape: [self.rows(), cols.len()], ..self }
    }

    /// How many elements a view extends before and after its entry (0, 0).
    pub fn reach(shape: [usize; 2], strides: [isize; 2]) -> Result<(usize, usize)> {
        const MAX_ELEMENTS: usize = isize::MAX as usize / size_of::<f64>();
        let [rows, cols] = shape;
        let mut reach = [0usize; 2];
        for (side, stride) in shape.into_iter().zip(strides) {
            let end = &mut reach[usize::from(stride > 0)];
            *end = end.saturating_add(side.saturating_sub(1).saturating_mul(stride.unsigned_abs()));
        }
        if reach[0].saturating_add(reach[1]).max(rows.saturating_mul(cols)) >= MAX_ELEMENTS {
            return Err(Error::input(format!("the size of a {rows} x {cols} matrix overflows")));
        }
        Ok((reach[0], reach[1]))
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.shape[0]
    }

    /// The number of features.
    pub fn cols(&self) -> usize {
        self.shape[1]
    }

    /// The memory behind the view.
    pub fn elements(&self) -> Elements<'a> {
        self.elements
    }

    /// One entry.
    pub fn get(&self, row: usize, col: usize) -> f64 {
        let mut entry = [0.0];
        self.read(self.position(row, col), 1, &mut entry);
        entry[0]
    }

    /// Whether the values of a column lie closer together than those of a row.
    pub(super) fn is_column_major(&self) -> bool {
        self.strides[0].unsigned_abs() < self.strides[1].unsigned_abs()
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
    pub(super) fn lend_rows<'b>(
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
                Elements::F64(values) => places.map(|at| values[at]).sum(),
                Elements::F32(values) => places.map(|at| widen(values[at])).sum(),
                Elements::U8(values) => places.map(|at| i64::from(values[at])).sum::<i64>() as f64,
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

    /// Fails if there are no rows or no columns. `name` is the argument's name.
    pub fn require_entries(&self, name: &str) -> Result<()> {
        match self.shape {
            [0, _] => Err(Error::input(format!("{name} has no rows; it needs at least 1"))),
            [_, 0] => Err(Error::input(format!("{name} has no columns; it needs at least 1"))),
            _ => Ok(()),
        }
    }

    #[inline]
    fn position(&self, row: usize, col: usize) -> usize {
        let row = self.subset.map_or(row, |rows| rows[row]);
        let offset = row as isize * self.strides[0] + col as isize * self.strides[1];
        self.origin.wrapping_add_signed(offset)
    }

    fn read(&self, start: usize, stride: isize, out: &mut [f64]) {
        with_values!(self.elements, values => match stride {
            1 => vectorized(#[inline(always)] || {
                out.iter_mut().zip(&values[start..]).for_each(|(out, &value)| *out = widen(value));
            }),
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
