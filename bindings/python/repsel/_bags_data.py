"""Bags, labels and tables, to and from the library."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import complete, matrix, pointer
from ._native import Pointer, call, ffi, lib, read

BagsLike: TypeAlias = Iterable[ArrayLike] | ArrayLike
"""One 2-D array for each bag; or, with `bag_ids`, a single one with every instance."""
Table: TypeAlias = dict[str, NDArray[Any]]
"""Named columns of one length, which `pandas.DataFrame` accepts."""
Names: TypeAlias = list[str] | None

_COLUMN_TYPES = {lib.REPSEL_NUMBER: np.float64, lib.REPSEL_FLAG: np.bool_}


def _distinct(values: ArrayLike, name: str) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The sorted distinct values, and the position of each value among them."""
    array = complete(values, name)
    try:
        return np.unique(array, return_inverse=True)
    except TypeError:
        raise TypeError(f"{name} must hold values of one kind, such as numbers or text") from None


class Bags:
    """A `repsel_bags*` in `.view`, with all that it points to.

    A data frame's columns are matched to `names`, which are by default those of the first.
    """

    def __init__(self, bags: Any, bag_ids: ArrayLike | None, names: Names = None) -> None:
        self.names = names
        self.ids: NDArray[np.intp] | None = None
        if bag_ids is not None:
            self.parts = [self._part(bags, "X")]
            distinct, self.ids = _distinct(bag_ids, "bag_ids")
            self.count = len(distinct)
            if len(self.ids) != self.parts[0].rows:
                raise ValueError(f"X has {self.parts[0].rows} rows, but {len(self.ids)} bag_ids")
        elif getattr(bags, "ndim", None) == 2:
            raise ValueError("bags must be a list of 2-D arrays, or one array with bag_ids")
        else:
            self.parts = [self._part(bag, f"bag {index}") for index, bag in enumerate(bags)]
            self.count = len(self.parts)
        self.matrices = ffi.new("repsel_matrix[]", [part[0] for part in self.parts])
        self.view = ffi.new("repsel_bags*", (self.matrices, self.count, pointer(self.ids)))

    def _part(self, data: Any, name: str) -> Pointer:
        if isinstance(data, list | tuple) and not data:
            data = np.empty((0, 0))
        columns = list(getattr(data, "columns", ()))
        if columns and all(isinstance(column, str) for column in columns):
            self.names = self.names or columns
            # Another number of features is for the library to judge.
            if len(columns) == len(self.names) and columns != self.names:
                if missing := [known for known in self.names if known not in columns]:
                    raise ValueError(f"{name} lacks the column {missing[0]!r}")
                data = data[self.names]
        return matrix(data, name)

    @property
    def rows(self) -> int:
        """The number of instances."""
        return sum(part.rows for part in self.parts)

    def split(self, values: NDArray[np.float64]) -> list[NDArray[np.float64]] | NDArray[np.float64]:
        """One row an instance, in the form in which the instances came."""
        if self.ids is not None:
            return values
        return np.split(values, np.cumsum([part.rows for part in self.parts[:-1]], dtype=np.intp))


class Labels:
    """A `repsel_labels*` in `.view`, and the sorted `.classes` in the caller's own type."""

    def __init__(self, y: ArrayLike) -> None:
        self.classes, codes = _distinct(y, "y")
        values = self.classes.tolist()
        if values and all(isinstance(value, str) and "\0" not in value for value in values):
            self.texts = [ffi.new("char[]", value.encode()) for value in values]
            self.values = ffi.new("char*[]", [self.texts[code] for code in codes])
            self.view = ffi.new("repsel_labels*", (ffi.NULL, self.values, len(codes)))
        else:
            # What is neither text nor exactly a double is stored by its position.
            exact = all(
                isinstance(value, int | float) and float(value) == value for value in values
            )
            self.values = (self.classes[codes] if exact else codes).astype(np.float64)
            self.view = ffi.new("repsel_labels*", (pointer(self.values), ffi.NULL, len(codes)))


def stored_classes(model: Pointer) -> NDArray[Any]:
    """The labels in a model's own bytes. Whole numbers become integers."""
    labels = read("repsel_labels", lib.repsel_classifier_classes, model)
    if labels.texts:
        return np.array([ffi.string(text).decode() for text in labels.texts[0 : labels.count]])
    numbers = np.array(ffi.unpack(labels.numbers, labels.count))
    is_whole = np.all((numbers == numbers.round()) & (np.abs(numbers) <= 2**53))
    return numbers.astype(np.int64) if is_whole else numbers


def stored_names(model: Pointer) -> Names:
    """The column names in a model's own bytes."""
    names = read("repsel_labels", lib.repsel_classifier_feature_names, model)
    return [ffi.string(names.texts[index]).decode() for index in range(names.count)] or None


def read_table(table: Pointer, classes: NDArray[Any]) -> Table:
    """Copies a `repsel_table`, with its classes as labels."""
    size, columns = ffi.new("size_t[2]"), {}
    call(lib.repsel_table_size, table, size, size + 1)
    for index in range(size[1]):
        column = read("repsel_column", lib.repsel_table_column, table, index)
        values = np.frombuffer(ffi.buffer(column.values, 8 * size[0]))
        copy: NDArray[Any] = values.astype(_COLUMN_TYPES.get(column.kind, np.intp))
        name = ffi.string(column.name).decode()
        columns[name] = classes[copy] if column.kind == lib.REPSEL_CLASS else copy
    return columns
