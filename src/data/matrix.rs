//! A borrowed, strided view of the caller's values.

use std::ops::Range;

use super::{Elements, with_values};
use crate::run::{Error, Result};

/// A matrix in the caller's memory, one sample a row. It is never copied whole or modified.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    pub(super) elements: Elements<'a>,
    origin: usize,
    pub(super) shape: [usize; 2],
    pub(super) strides: [isize; 2],
    /// Which of the caller's rows the view has, if not all.
    pub(super) subset: Option<&'a [usize]>,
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
    pub(crate) fn with_cols(self, cols: Range<usize>) -> Self {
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

    /// Whether the values of a column lie closer together than those of a row.
    pub(crate) fn is_column_major(&self) -> bool {
        self.strides[0].unsigned_abs() < self.strides[1].unsigned_abs()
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
    pub(super) fn position(&self, row: usize, col: usize) -> usize {
        let row = self.subset.map_or(row, |rows| rows[row]);
        let offset = row as isize * self.strides[0] + col as isize * self.strides[1];
        self.origin.wrapping_add_signed(offset)
    }
}
