"""The user's data as the library takes it. f64, f32 and u8 arrays are never copied."""

import operator
import sys
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Pointer, ffi, lib

_ELEMENTS = {
    np.dtype(np.float64): lib.REPSEL_F64,
    np.dtype(np.float32): lib.REPSEL_F32,
    np.dtype(np.uint8): lib.REPSEL_U8,
}
_C_ARRAYS = {
    np.dtype(np.float64): "double[]",
    np.dtype(np.intp): "size_t[]",
    np.dtype(np.uint8): "uint8_t[]",
}


def numeric(data: Any, name: str) -> NDArray[Any]:
    """An aligned f64, f32 or u8 array of any shape. Missing values become NaN."""
    if type(data) is not np.ndarray:
        data = _unwrap(data, name)
    array: NDArray[Any] = data
    if array.dtype in _ELEMENTS:
        return array if array.flags.aligned else array.copy()
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    try:
        return array.astype(np.uint8 if array.dtype.kind == "b" else np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}") from None


def _unwrap(data: Any, name: str) -> NDArray[Any]:
    """The plain array in a list, data frame, sparse matrix or masked array."""
    try:
        array = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype == object and hasattr(data, "isna"):
        return np.where(data.isna(), np.nan, array)
    if hasattr(data, "filled") and np.ma.is_masked(data):
        return np.where(data.mask, np.nan, array)
    return array


def matrix(data: ArrayLike, name: str) -> Pointer:
    """A `repsel_matrix*` that keeps its array alive. It has `.rows` and `.cols`."""
    array = numeric(data, name)
    if array.ndim != 2:
        shapes = f"2-D, one sample a row, not of shape {array.shape}"
        raise ValueError(f"{name} must be {shapes}; .reshape(len(array), -1) flattens each sample")
    size, (row_step, col_step) = array.itemsize, array.strides
    start = ffi.cast("void*", array.ctypes.data)
    fields = (start, _ELEMENTS[array.dtype], *array.shape, row_step // size, col_step // size)
    return ffi.gc(ffi.new("repsel_matrix*", fields), lambda _: array)


def floats(data: ArrayLike, name: str) -> NDArray[np.float64]:
    """A contiguous 1-D array of f64."""
    return np.ascontiguousarray(_one_dimensional(numeric(data, name), name), np.float64)


def integers(data: ArrayLike, name: str) -> NDArray[np.intp]:
    """A contiguous 1-D array of indices."""
    array = _one_dimensional(np.asarray(data), name)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    return np.ascontiguousarray(array, np.intp)


def complete(data: ArrayLike, name: str) -> NDArray[Any]:
    """A 1-D array of values of any type, of which none is missing."""
    array = _one_dimensional(np.asarray(data), name)
    # In a list of texts, NumPy makes NaN the text "nan".
    if array.dtype == object or (array.dtype.kind == "U" and array is not data):
        missing = np.fromiter(map(_is_missing, np.asarray(data, object)), np.bool_)
    else:
        missing = array != array
    if missing.any():
        raise ValueError(f"{name} has NaN or a missing value at position {missing.argmax()}")
    return array


def _is_missing(value: Any) -> bool:
    same = value == value  # NaN differs from itself, and pandas' NA answers NA.
    return value is None or not (same is True or same is np.True_)


def _one_dimensional(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.ndim != 1:
        raise ValueError(f"{name} must be 1-D, not of shape {array.shape}")
    return array


def pointer(array: NDArray[Any] | None) -> Pointer:
    """A C-contiguous f64, intp or u8 array as `double*`, `size_t*` or `uint8_t*`; None is NULL."""
    return ffi.NULL if array is None else ffi.from_buffer(_C_ARRAYS[array.dtype], array)


def count(value: SupportsIndex, name: str) -> int:
    """A whole number that fits a `size_t`."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = operator.index(value)
    if not 0 <= number <= sys.maxsize:
        raise ValueError(f"{name} is {number}, which is not a possible count")
    return number


def optional_count(value: SupportsIndex | None, name: str) -> Pointer:
    """A `const size_t*`; None is NULL."""
    return ffi.NULL if value is None else ffi.new("size_t*", count(value, name))
