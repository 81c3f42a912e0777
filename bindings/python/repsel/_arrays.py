"""The user's data as the library takes it. Arrays of the types that it reads are not copied."""

import math
import operator
import sys
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Pointer, ffi, lib

_ELEMENTS = {
    np.dtype(np.float64): lib.REPSEL_F64,
    np.dtype(np.float32): lib.REPSEL_F32,
    np.dtype(np.float16): lib.REPSEL_F16,
    np.dtype(np.uint8): lib.REPSEL_U8,
    np.dtype(np.int8): lib.REPSEL_I8,
    np.dtype(np.uint16): lib.REPSEL_U16,
    np.dtype(np.int16): lib.REPSEL_I16,
}
_C_ARRAYS = {
    np.dtype(np.float64): "double[]",
    np.dtype(np.intp): "size_t[]",
    np.dtype(np.uint8): "uint8_t[]",
}


def numeric(data: Any, name: str) -> NDArray[Any]:
    """An aligned array of a type that the library reads. Missing values become NaN."""
    array: NDArray[Any] = data if type(data) is np.ndarray else _unwrap(data, name)
    if array.dtype in _ELEMENTS:
        return array if array.flags.aligned else array.copy()
    if array.dtype.kind not in "biufO" and array.dtype.name != "bfloat16":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    try:
        return array.astype(_narrowest_type(array))
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}") from None


def _narrowest_type(array: NDArray[Any]) -> Any:
    """A type that the library reads, and that holds every value."""
    if (native := array.dtype.newbyteorder("=")) in _ELEMENTS:
        return native
    if array.dtype.kind == "b":
        return np.uint8
    if array.dtype.kind in "iu":
        fits = max(int(array.max(initial=0)), -int(array.min(initial=0))) <= 2**24
        return np.float32 if fits else np.float64
    return np.float32 if array.dtype.name == "bfloat16" else np.float64


def _unwrap(data: Any, name: str) -> NDArray[Any]:
    """The plain array in a list, data frame, sparse matrix or masked array."""
    _refuse_categorical(data, name)
    try:
        array = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype == object and hasattr(data, "isna"):
        return np.where(data.isna(), np.nan, array)
    if hasattr(data, "filled") and np.ma.is_masked(data):
        return np.where(data.mask, np.nan, array)
    return array


def _refuse_categorical(frame: Any, name: str) -> None:
    """Categories that are numbers would otherwise pass for measurements."""
    if not (hasattr(frame, "columns") and hasattr(frame, "dtypes")):
        return
    for column, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if str(dtype).lower().startswith(("categor", "enum", "dictionary")):
            raise TypeError(
                f"column {column!r} of {name} is categorical; drop it, or give each category a "
                "column of its own, as pandas.get_dummies does"
            )


def matrix(data: Any, name: str) -> Pointer:
    """A `repsel_matrix*` that keeps its arrays alive. It has `.rows` and `.cols`."""
    if hasattr(data, "tocsr") and len(data.shape) == 2:
        return _sparse_matrix(data.tocsr(), name)
    array = numeric(data, name)
    if array.ndim != 2:
        shapes = f"2-D, one sample a row, not of shape {array.shape}"
        raise ValueError(f"{name} must be {shapes}; .reshape(len(array), -1) flattens each sample")
    strides = (step // array.itemsize for step in array.strides)
    return _view(array, _address(array), _ELEMENTS[array.dtype], *array.shape, *strides)


def samples_of(X: Any, options: Mapping[str, Any]) -> Pointer:
    """Like `matrix`, but precomputed distances may also come as SciPy's `pdist` gives them."""
    if options.get("metric") != "precomputed" or np.ndim(X) != 1:
        return matrix(X, "X")
    distances = floats(X, "X")
    size = (1 + math.isqrt(1 + 8 * len(distances))) // 2
    if size * (size - 1) // 2 != len(distances):
        raise ValueError(f"X has {len(distances)} distances, which is not one for each pair")
    return _view(distances, _address(distances), lib.REPSEL_CONDENSED, size, size, 0, 0)


def _sparse_matrix(rows: Any, name: str) -> Pointer:
    values = np.ascontiguousarray(numeric(rows.data, name))
    index_type = np.result_type(rows.indptr, rows.indices, np.int32)
    starts, indices = (np.ascontiguousarray(a, index_type) for a in (rows.indptr, rows.indices))
    if len(starts) != rows.shape[0] + 1 or starts[-1] > min(len(indices), len(values)):
        raise ValueError(f"{name} is damaged: its indptr, indices and data do not agree in length")
    arrays = _address(values), _ELEMENTS[values.dtype], _address(starts), _address(indices)
    csr = ffi.new("repsel_csr*", (*arrays, index_type.itemsize))
    return _view((csr, values, starts, indices), csr, lib.REPSEL_CSR, *rows.shape, 0, 0)


def _address(array: NDArray[Any]) -> Pointer:
    return ffi.cast("void*", array.ctypes.data)


def _view(owner: object, *fields: object) -> Pointer:
    return ffi.gc(ffi.new("repsel_matrix*", fields), lambda _: owner)


def with_columns_of(X: Any, other: Any, name: str) -> Any:
    """If both are data frames, the columns of `other` that `X` has, in its order."""
    if not (hasattr(X, "columns") and hasattr(other, "columns")):
        return other
    if missing := [column for column in X.columns if column not in other.columns]:
        raise ValueError(f"{name} lacks the column {missing[0]!r} of X")
    return other if list(other.columns) == list(X.columns) else other[list(X.columns)]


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
    array, missing = with_missing(data, name)
    if missing.any():
        raise ValueError(f"{name} has NaN or a missing value at position {missing.argmax()}")
    return array


def with_missing(data: ArrayLike, name: str) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """A 1-D array of values of any type, and which of them are None, NaN or pandas' NA."""
    array = _one_dimensional(np.asarray(data), name)
    # In a list of texts, NumPy makes NaN the text "nan".
    if array.dtype == object or (array.dtype.kind == "U" and array is not data):
        return array, np.fromiter(map(_is_missing, np.asarray(data, object)), np.bool_)
    return array, array != array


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
