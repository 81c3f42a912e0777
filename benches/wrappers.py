"""What the Python package adds to the library's own time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from datasets import Datasets
from timing import Row, median_time

import repsel
from repsel._arrays import matrix
from repsel._native import Pointer, create, ffi, lib


def bare_select(x: Pointer, k: int) -> None:
    """The C function alone, with no options, no progress callback and no result read."""
    create("repsel_selection", lib.repsel_select, x, ffi.new("size_t*", k), ffi.NULL)


def rows(data: Datasets) -> Iterator[Row]:
    images = data.usps()[0][:2000]
    low, high = images.min(), images.max()
    for dtype in (np.float64, np.float32, np.uint8):
        X = np.asfortranarray((images - low) * (255 / (high - low)), dtype)
        yield Row(
            "Python beside the bare C call",
            f"select 50 of 2,000 USPS digits, {dtype.__name__}, Fortran order",
            median_time(partial(repsel.select, X, 50), budget=3),
            "C",
            median_time(partial(bare_select, matrix(X, "X"), 50), budget=3),
        )
