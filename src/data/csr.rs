//! The structure of compressed sparse rows.

use std::ops::Range;

use crate::run::{Error, Result};

/// The offsets or the column indices of a sparse [`Matrix`](super::Matrix).
#[derive(Clone, Copy, Debug)]
pub enum Indices<'a> {
    /// As R and Eigen hold them, and SciPy for most sizes.
    I32(&'a [i32]),
    /// As SciPy holds them for large sizes.
    I64(&'a [i64]),
    /// As Rust holds them.
    Usize(&'a [usize]),
}

impl<'a> From<&'a [usize]> for Indices<'a> {
    fn from(indices: &'a [usize]) -> Self {
        Self::Usize(indices)
    }
}

impl<'a> From<&'a Vec<usize>> for Indices<'a> {
    fn from(indices: &'a Vec<usize>) -> Self {
        Self::Usize(indices)
    }
}

impl Indices<'_> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::I32(indices) => indices.len(),
            Self::I64(indices) => indices.len(),
            Self::Usize(indices) => indices.len(),
        }
    }

    /// A negative index becomes a huge one, which no range admits.
    #[inline(always)]
    pub(crate) fn get(self, at: usize) -> usize {
        match self {
            Self::I32(indices) => indices[at] as usize,
            Self::I64(indices) => indices[at] as usize,
            Self::Usize(indices) => indices[at],
        }
    }

    /// The last of these offsets, which is the number of entries, if they are in order.
    pub(crate) fn last_offset(self) -> Result<usize> {
        let is_in_order = self.len() > 0
            && self.get(0) == 0
            && (0..self.len()).map(|at| self.get(at) as isize).is_sorted();
        match is_in_order {
            true => Ok(self.get(self.len() - 1)),
            false => Err(Error::input("starts must begin at 0 and never decrease")),
        }
    }
}

/// Checked offsets and column indices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Csr<'a> {
    starts: Indices<'a>,
    pub(super) indices: Indices<'a>,
}

impl<'a> Csr<'a> {
    pub(super) fn new(
        starts: Indices<'a>,
        indices: Indices<'a>,
        values: usize,
        cols: usize,
    ) -> Result<Self> {
        let (nonzeros, given) = (starts.last_offset()?, indices.len().min(values));
        if nonzeros > given {
            let text = format!("starts ends at {nonzeros}, but there are only {given} entries");
            return Err(Error::input(text));
        }
        let csr = Self { starts, indices };
        match (0..csr.rows()).find(|&row| csr.entries(row).any(|at| indices.get(at) >= cols)) {
            Some(row) => {
                let text = format!("sparse row # has an index outside its {cols} columns");
                Err(Error::input(text).at(&[row]))
            }
            None => Ok(csr),
        }
    }

    pub(super) fn rows(self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn nonzeros(self) -> usize {
        self.starts.get(self.rows())
    }

    /// Where a row's indices and values are.
    #[inline]
    pub(super) fn entries(self, row: usize) -> Range<usize> {
        self.starts.get(row)..self.starts.get(row + 1)
    }
}
