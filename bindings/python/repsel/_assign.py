"""The nearest of some given rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import matrix, pointer, with_columns_of
from ._native import call, lib
from ._options import Options


class Assignment(NamedTuple):
    """The result of `assign`."""

    assignments: NDArray[np.intp]
    """Each sample's nearest row of `picks`. Ties go to the earlier one."""
    distances: NDArray[np.float64]
    """The distance to that row."""


def assign(X: ArrayLike, picks: ArrayLike, **options: Any) -> Assignment:
    """Finds the nearest row of `picks` to each row of `X`. Both are matrices, dense or sparse.

    The options are `metric` ("euclidean" or "cosine"), `standardize`, `threads` and `progress`. To
    standardise new rows as `prototypes` did its own, pass its `means` and `deviations`.

    >>> assign([[0.0], [4.0], [9.0]], [[10.0], [1.0]]).assignments.tolist()
    [1, 1, 0]
    """
    samples, rows = matrix(X, "X"), matrix(with_columns_of(X, picks, "picks"), "picks")
    found = Assignment(np.empty(samples.rows, np.intp), np.empty(samples.rows))
    with Options(options) as settings:
        call(lib.repsel_assign, samples, rows, settings, *map(pointer, found), samples.rows)
    return found
