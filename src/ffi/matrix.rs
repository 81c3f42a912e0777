//! The view in which all numbers arrive.

use libc::{c_int, c_void};

use super::pointers::{array, required};
use crate::data::{Elements, Indices, Matrix, f16};
use crate::run::{Error, Result};

/// The type of a matrix's elements, or for the last two how they are packed.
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
    /// Sparse rows: a matrix's `data` points to a `repsel_csr`, and its strides are ignored.
    REPSEL_CSR = 100,
    /// Distances as in R's `dist` and SciPy's `pdist`: a square matrix's `data` points to the
    /// `rows * (rows - 1) / 2` doubles above its diagonal, row after row. Its strides are ignored.
    REPSEL_CONDENSED = 101,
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
    pub(super) data: *const c_void,
    /// A `repsel_element`.
    pub(super) element: c_int,
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) row_stride: isize,
    pub(super) col_stride: isize,
}

/// Compressed sparse rows. Row i has the `values` from `starts[i]` up to `starts[i + 1]`, in the
/// columns that `indices` gives, from 0. Those may be in any order, and repeats are summed.
#[repr(C)]
pub struct repsel_csr {
    values: *const c_void,
    /// The type of the values: a `repsel_element`.
    element: c_int,
    /// One more offset than there are rows, from 0 up.
    starts: *const c_void,
    indices: *const c_void,
    /// The size of the integers in `starts` and `indices`: 4 or 8.
    index_bytes: usize,
}

/// The matrix that an argument describes.
pub(super) fn view<'a>(matrix: Option<&'a repsel_matrix>, name: &str) -> Result<Matrix<'a>> {
    const CSR: c_int = repsel_element::REPSEL_CSR as c_int;
    const CONDENSED: c_int = repsel_element::REPSEL_CONDENSED as c_int;
    let &repsel_matrix { data, element, rows, cols, row_stride, col_stride } =
        required(matrix, name)?;
    let data_name = || format!("the data of {name}");
    // SAFETY: the header's rule on arrays, and what `repsel_element` says that `data` points to.
    unsafe {
        match element {
            CSR => sparse(&array(data.cast(), 1, &data_name())?[0], [rows, cols], name),
            CONDENSED if rows != cols => Err(Error::input(format!(
                "{name} is {rows} x {cols}, but distances must be square"
            ))),
            CONDENSED => {
                let length = Matrix::condensed_length(rows)?;
                Matrix::from_condensed(array(data.cast::<f64>(), length, &data_name())?, rows)
            }
            _ => strided(data, element, 0, [rows, cols], [row_stride, col_stride], name),
        }
    }
}

/// # Safety
/// The arrays have the lengths that `repsel_csr` states, and do not change during `'a`.
unsafe fn sparse<'a>(csr: &repsel_csr, [rows, cols]: [usize; 2], name: &str) -> Result<Matrix<'a>> {
    // SAFETY: this function's own condition.
    let integers = |start: *const c_void, count, name| unsafe {
        match csr.index_bytes {
            4 => Ok(Indices::I32(array(start.cast(), count, name)?)),
            8 => Ok(Indices::I64(array(start.cast(), count, name)?)),
            bytes => Err(Error::input(format!("index_bytes is {bytes}; it must be 4 or 8"))),
        }
    };
    let starts = integers(csr.starts, rows.saturating_add(1), "starts")?;
    let count = starts.last_offset()?;
    let indices = integers(csr.indices, count, "indices")?;
    with_element_type!(csr.element, name, T => {
        // SAFETY: likewise.
        let values = unsafe { array(csr.values.cast::<T>(), count, "values") }?;
        Matrix::from_csr(values, starts, indices, cols)
    })
}

/// The bytes in one value of a `repsel_element`.
pub(super) fn element_size(element: c_int, name: &str) -> Result<usize> {
    with_element_type!(element, name, T => Ok(size_of::<T>()))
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
