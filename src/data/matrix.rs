//! A borrowed view of the caller's values.

use std::ops::Range;

use super::{Csr, Elements, Indices, Rescaling, with_values};
use crate::run::{Error, Result};

/// A matrix in the caller's memory, one sample a row. It is never modified.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    pub(super) elements: Elements<'a>,
    pub(super) layout: Layout<'a>,
    pub(super) shape: [usize; 2],
    /// Which of the caller's rows the view has, if not all.
    subset: Option<&'a [usize]>,
    /// Which of the caller's columns is the view's first.
    pub(super) first_col: usize,
    pub(super) rescaling: Option<&'a Rescaling>,
}

/// Where entry (i, j) is among the elements.
#[derive(Clone, Copy, Debug)]
pub(super) enum Layout<'a> {
    /// At `origin + i * strides[0] + j * strides[1]`.
    Strided {
        origin: usize,
        strides: [isize; 2],
    },
    Sparse(Csr<'a>),
    /// In the upper triangle of a symmetric matrix of this size, whose diagonal is 0.
    Condensed {
        size: usize,
    },
    /// In one of two matrices, the first above the second.
    Stacked(&'a [Matrix<'a>; 2]),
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
        Ok(Self::new(elements, Layout::Strided { origin, strides }, shape))
    }

    /// Views compressed sparse rows: row i has the values from `starts[i]` up to `starts[i + 1]`,
    /// in the columns that `indices` gives. Those may be in any order, and repeats are summed.
    pub fn from_csr(
        values: impl Into<Elements<'a>>,
        starts: impl Into<Indices<'a>>,
        indices: impl Into<Indices<'a>>,
        cols: usize,
    ) -> Result<Self> {
        let elements = values.into();
        let length = with_values!(elements, values => values.len());
        let csr = Csr::new(starts.into(), indices.into(), length, cols)?;
        Self::reach([csr.rows(), cols], [0, 0])?;
        Ok(Self::new(elements, Layout::Sparse(csr), [csr.rows(), cols]))
    }

    /// Views the distances among `size` samples as a square matrix. They come as in R's `dist` and
    /// SciPy's `pdist`: from sample 0 to each later one, then from sample 1, and so on.
    pub fn from_condensed(values: impl Into<Elements<'a>>, size: usize) -> Result<Self> {
        let elements = values.into();
        let length = with_values!(elements, values => values.len());
        if length != Self::condensed_length(size)? {
            let text = format!("{length} distances are not one for each pair of {size} samples");
            return Err(Error::input(text));
        }
        Ok(Self::new(elements, Layout::Condensed { size }, [size, size]))
    }

    /// Views the rows of one matrix and then those of another, which has as many columns.
    pub(crate) fn stacked(parts: &'a [Self; 2]) -> Self {
        let [top, bottom] = parts;
        Self::new(top.elements, Layout::Stacked(parts), [top.rows() + bottom.rows(), top.cols()])
    }

    fn new(elements: Elements<'a>, layout: Layout<'a>, shape: [usize; 2]) -> Self {
        Self { elements, layout, shape, subset: None, first_col: 0, rescaling: None }
    }

    /// Views only these rows of a whole matrix.
    pub(crate) fn with_rows(self, rows: &'a [usize]) -> Self {
        debug_assert!(self.subset.is_none());
        Self { shape: [rows.len(), self.cols()], subset: Some(rows), ..self }
    }

    /// Views only these columns.
    pub(crate) fn with_cols(self, cols: Range<usize>) -> Self {
        Self { first_col: self.first_col + cols.start, shape: [self.rows(), cols.len()], ..self }
    }

    /// Views a whole matrix as rescaled.
    pub(crate) fn rescaled(self, rescaling: &'a Rescaling) -> Self {
        Self { rescaling: Some(rescaling), shape: [self.rows(), rescaling.cols()], ..self }
    }

    /// How many elements a strided view extends before and after its entry (0, 0).
    pub(crate) fn reach(shape: [usize; 2], strides: [isize; 2]) -> Result<(usize, usize)> {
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

    /// The number of pairs among `size` samples.
    pub(crate) fn condensed_length(size: usize) -> Result<usize> {
        Self::reach([size, size], [0, 0])?;
        Ok(size * size.saturating_sub(1) / 2)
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

    /// The number of stored entries, if the matrix is sparse.
    pub(crate) fn nonzeros(&self) -> Option<usize> {
        match self.layout {
            Layout::Sparse(csr) => Some(csr.nonzeros()),
            Layout::Stacked(parts) => (parts.iter().any(|part| part.nonzeros().is_some()))
                .then(|| parts.iter().map(|x| x.nonzeros().unwrap_or(x.rows() * x.cols())).sum()),
            _ => None,
        }
    }

    /// Whether the caller gave distances, as [`Self::from_condensed`] takes them.
    pub(crate) fn is_condensed(&self) -> bool {
        matches!(self.layout, Layout::Condensed { .. })
    }

    /// Whether the values of a column lie closer together than those of a row.
    pub(crate) fn is_column_major(&self) -> bool {
        matches!(self.layout, Layout::Strided { strides: [down, across], .. }
            if down.unsigned_abs() < across.unsigned_abs())
    }

    /// The transpose of a whole matrix, if it is strided.
    pub(crate) fn transposed(mut self) -> Option<Self> {
        let Layout::Strided { strides, .. } = &mut self.layout else { return None };
        strides.reverse();
        self.shape.reverse();
        Some(self)
    }

    /// A whole matrix, or its transpose if that has the quicker rows to read.
    pub(crate) fn in_storage_order(self) -> Self {
        self.transposed().filter(|_| self.is_column_major()).unwrap_or(self)
    }

    /// Fails if there are no rows or no columns. `name` is the argument's name.
    pub(crate) fn require_entries(&self, name: &str) -> Result<()> {
        match self.shape {
            [0, _] => Err(Error::input(format!("{name} has no rows; it needs at least 1"))),
            [_, 0] => Err(Error::input(format!("{name} has no columns; it needs at least 1"))),
            _ => Ok(()),
        }
    }

    /// Which of the caller's rows a row of the view is.
    #[inline]
    pub(crate) fn source_row(&self, row: usize) -> usize {
        self.subset.map_or(row, |rows| rows[row])
    }
}
