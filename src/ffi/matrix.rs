//! The strided view in which all numbers arrive.

use libc::{c_int, c_void};

use super::pointers::{array, required};
use crate::data::{Elements, Matrix};
use crate::run::{Error, Result};

/// The type of a matrix's elements.
#[repr(C)]
pub enum repsel_element {
    /// `double`
    REPSEL_F64 = 0,
    /// `float`
    REPSEL_F32 = 1,
    /// `uint8_t`
    REPSEL_U8 = 2,
}

/// A view of the caller's numbers, one sample a row. Entry (i, j) is
/// `data[i * row_stride + j * col_stride]`: the strides are `cols, 1` for a C array and `1, rows`
/// for a Fortran, R or MATLAB one. They count elements, not bytes, and may be zero or negative.
// The fields are private, so only a C caller, who is bound by the header's rules, can make one.
#[repr(C)]
pub struct repsel_matrix {
    /// Entry (0, 0).
    data: *const c_void,
    /// A `repsel_element`.
    element: c_int,
    rows: usize,
    cols: usize,
    row_stride: isize,
    col_stride: isize,
}

/// The matrix that an argument describes.
pub(super) fn view<'a>(matrix: Option<&'a repsel_matrix>, name: &str) -> Result<Matrix<'a>> {
    const F64: c_int = repsel_element::REPSEL_F64 as c_int;
    const F32: c_int = repsel_element::REPSEL_F32 as c_int;
    const U8: c_int = repsel_element::REPSEL_U8 as c_int;
    let matrix = required(matrix, name)?;
    match matrix.element {
        F64 => matrix.view_as(Elements::F64, name),
        F32 => matrix.view_as(Elements::F32, name),
        U8 => matrix.view_as(Elements::U8, name),
        other => Err(Error::input(format!(
            "{name} has element type {other}; it must be REPSEL_F64, REPSEL_F32 or REPSEL_U8"
        ))),
    }
}

impl repsel_matrix {
    fn view_as<'a, T: 'a>(
        &'a self,
        elements: fn(&'a [T]) -> Elements<'a>,
        name: &str,
    ) -> Result<Matrix<'a>> {
        let (shape, strides) = ([self.rows, self.cols], [self.row_stride, self.col_stride]);
        if shape.contains(&0) {
            return Matrix::strided(elements(&[]), 0, shape, [0, 0]);
        }
        let (before, after) = Matrix::reach(shape, strides)?;
        let origin = self.data.cast::<T>();
        let lowest = if origin.is_null() { origin } else { origin.wrapping_sub(before) };
        // SAFETY: the caller's entries lie in one array that is unchanged during the call, so all
        // that is between the lowest and the highest of them does too.
        let values = unsafe { array(lowest, before + after + 1, &format!("the data of {name}")) }?;
        Matrix::strided(elements(values), before, shape, strides)
    }
}
