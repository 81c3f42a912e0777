"""Samples that are copies of another."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import matrix, samples_of, with_columns_of
from ._native import create, ffi, lib, read, read_array
from ._options import Options


@dataclass(frozen=True, eq=False)
class Deduplication:
    """The rows to keep, and what each of the others is a copy of."""

    indices: NDArray[np.intp]
    """The rows to keep, rising."""
    assignments: NDArray[np.intp]
    """Each row's keeper, as a position in `indices`, or -1 if the row has a match."""
    matches: NDArray[np.intp]
    """Each row's first row of `reference` within the radius, or -1. Empty without a reference."""
    approximate: bool
    """Whether some copies may have been missed. No row is far from its keeper either way."""

    def __len__(self) -> int:
        return len(self.indices)


def deduplicate(
    X: ArrayLike, radius: float = 0.0, *, reference: ArrayLike | None = None, **options: Any
) -> Deduplication:
    """Keeps each row of `X` unless an earlier kept row is within `radius`; 0 finds exact copies.

    So no two kept rows lie within the radius, and every other row lies within it of its keeper.
    Rows within the radius of a row of `reference` are dropped too. The options are:

    - `metric`, `standardize`: as for `select`. A cosine similarity s is the radius √(2 − 2s).
    - `weights`: of two copies, the heavier is kept.
    - `search`: "exact" compares every pair; "auto" does so up to 200,000 distinct samples.
    - `threads` and `progress`.

    >>> deduplicate([[0.0], [0.6], [1.2], [0.1]], 1).indices.tolist()
    [0, 2]
    """
    others = ffi.NULL
    if reference is not None:
        others = matrix(with_columns_of(X, reference, "reference"), "reference")
    with Options(options, X) as settings:
        arguments = samples_of(X, options), radius, others, settings
        found = create("repsel_deduplication", lib.repsel_deduplicate, *arguments)
    return Deduplication(
        indices=read_array("size_t", lib.repsel_deduplication_indices, found),
        assignments=read_array("size_t", lib.repsel_deduplication_assignments, found),
        matches=read_array("size_t", lib.repsel_deduplication_matches, found),
        approximate=read("bool", lib.repsel_deduplication_approximate, found),
    )
