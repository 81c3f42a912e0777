//! The strided view in which all numbers arrive.

use libc::{c_int, c_void};

use super::pointers::{array, required};
use crate::data::{Elements, Matrix, f16};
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
    /// IEEE 754 half precision, in 16 bits
    REPSEL_F16 = 3,
    /// `int8_t`
    REPSEL_I8 = 4,
    /// `int16_t`
    REPSEL_I16 = 5,
    /// `uint16_t`
    REPSEL_U16 = 6,
}

/// Evaluates the body with `T` as the Rust type of a `repsel_element`.
macro_rules! with_element_type {
    ($element:expr, $name:expr, $T:ident => $body:expr) => {
        with_element_type!($element, $name, $T, $body; REPSEL_F64 f64, REPSEL_F32 f32, REPSEL_U8 u8,
            REPSEL_F16 f16, REPSEL_I8 i8, REPSEL_I16 i16, REPSEL_U16 u16)
    };
    ($element:expr, $name:expr, $T:ident, $body:expr; $($code:ident $type:ty),+) => {
        match $element {
            $(code if code == repsel_element::$code as c_int => {
                type $T = $type;
                $body
            })+
            other => Err(Error::input(format!(
                "{} has element type {other}; it must be a repsel_element", $name
            ))),
        }
    };
}

/// A view of the caller's numbers, one sample a row. Entry (i, j) is
/// `data[i * row_stride + j * col_stride]`: the strides are `cols, 1` for a C array and `1, rows`
/// for a Fortran, R or MATLAB one. They count elements, not bytes, and may be zero or negative.
/// The entries lie in one array, and the values between them must not change during a call either.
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
    let &repsel_matrix { data, element, rows, cols, row_stride, col_stride } =
        required(matrix, name)?;
    // SAFETY: the header's rule on arrays.
    unsafe { strided(data, element, 0, [rows, cols], [row_stride, col_stride], name) }
}

/// The matrix whose entry (0, 0) is `offset` elements past `data`.
///
/// # Safety
/// Unless `data` is NULL, the entries lie in one array that does not change during `'a`.
pub(super) unsafe fn strided<'a>(
    data: *const c_void,
    element: c_int,
    offset: isize,
    shape: [usize; 2],
    strides: [isize; 2],
    name: &str,
) -> Result<Matrix<'a>> {
    with_element_type!(element, name, T => {
        // SAFETY: this function's own condition.
        unsafe { strided_as::<T>(data.cast(), offset, shape, strides, name) }
    })
}

/// # Safety
/// As for `strided`.
unsafe fn strided_as<'a, T: 'a>(
    data: *const T,
    offset: isize,
    shape: [usize; 2],
    strides: [isize; 2],
    name: &str,
) -> Result<Matrix<'a>>
where
    &'a [T]: Into<Elements<'a>>,
{
    if shape.contains(&0) {
        return Matrix::strided(&[] as &[T], 0, shape, [0, 0]);
    }
    let (before, after) = Matrix::reach(shape, strides)?;
    let lowest =
        if data.is_null() { data } else { data.wrapping_offset(offset).wrapping_sub(before) };
    // SAFETY: the entries lie in one array, so all that is between the lowest and the highest of
    // them does too.
    let values = unsafe { array(lowest, before + after + 1, &format!("the data of {name}")) }?;
    Matrix::strided(values, before, shape, strides)
}
