"""`select` and `prototypes` for a Dask array that need not fit on one machine.

Each partition is cut down to a summary: some of its rows, weighted to stand for the rest.
Summaries are merged and cut down again, a few at a time, and the picks come from the last merge.
`prototypes` first asks each partition once more for rows that suit that merge better. Tasks are
deterministic, so Dask may run any of them again.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, SupportsIndex

import dask.array as da
import numpy as np
from dask.delayed import delayed
from numpy.typing import NDArray

from ._arrays import count
from ._summaries import Prototypes, Rows, Select, Verb, nearest

__all__ = ["Picks", "prototypes", "select"]

_MERGED_AT_ONCE = 8
# These speak of one matrix in one process.
_UNSUPPORTED = ["include", "exclude", "similarity", "dissimilarity", "progress"]
_UNSUPPORTED += ["lambda1", "lambda2", "lambda3", "like", "per_class"]


@dataclass(frozen=True, eq=False)
class Picks:
    """The picks from a whole Dask array."""

    indices: NDArray[np.intp]
    """Their rows in the array, best first."""
    samples: NDArray[Any]
    """The rows themselves."""
    assignments: da.Array
    """Each row's nearest pick under the `metric`, as a position in `indices`. It is lazy."""
    approximate: bool
    """Whether the picks came from summaries of the rows, or from an approximate search."""


def select(array: Any, k: SupportsIndex, *, weights: Any = None, **options: Any) -> Picks:
    """Picks `k` representatives, with the options of `repsel.select`.

    `weights` is a Dask or NumPy array. Options that hold indices, graphs or a λ are not supported.
    """
    k, options = count(k, "k"), _for_tasks(options)
    partitions = _Partitions(array, k, weights, None)
    verb = Select(k, options)
    return partitions.picks(verb, partitions.merged(delayed(verb.summarize)))


def prototypes(
    array: Any, k: SupportsIndex, labels: Any = None, *, weights: Any = None, **options: Any
) -> Picks:
    """Picks `k` typical rows, with the options of `repsel.prototypes`.

    `labels` and `weights` are Dask or NumPy arrays. `include`, `exclude`, `like` and `per_class`
    are not supported.
    """
    verb = Prototypes(count(k, "k"), _for_tasks(options))
    partitions = _Partitions(array, verb.k, weights, labels)
    summary = partitions.merged(delayed(verb.summarize))
    if len(partitions.sizes) == 1:
        return partitions.picks(verb, summary)
    summary = summary.persist()
    summary.exact.compute()  # Waits, or Dask would keep every partition for the second pass.
    offers = partitions.merged(lambda rows, _: delayed(verb.offer)(summary, rows))
    return partitions.picks(verb, delayed(Rows.with_candidates)(summary, offers))


def _for_tasks(options: dict[str, Any]) -> dict[str, Any]:
    for name in _UNSUPPORTED:
        if options.get(name) is not None:
            raise ValueError(f"option '{name}' is not supported across partitions")
    if "precomputed" in (options.get("kernel"), options.get("metric")):
        raise ValueError("a precomputed matrix cannot be cut into partitions")
    if options.get("standardize"):
        raise ValueError("each partition would be standardised apart; scale the array first")
    given = {name: value for name, value in options.items() if value is not None}
    return {"threads": 1, **given, "progress": False}  # Dask gives each task one core.


class _Partitions:
    """An array's partitions, and the graphs of tasks over them."""

    def __init__(self, array: Any, k: int, weights: Any, labels: Any) -> None:
        array = _with_known_chunks(array, "array", 2)
        if not 1 <= k <= len(array):
            raise ValueError(f"k is {k}; it must be from 1 to the {len(array)} rows of the array")
        self.sizes = tuple(size for size in array.chunks[0] if size)
        self.starts = [0, *accumulate(self.sizes[:-1])]
        self.blocks = array.rechunk((self.sizes, -1)).to_delayed().ravel()
        columns = _beside(self.sizes, weights, "weights"), _beside(self.sizes, labels, "labels")
        self.rows = list(map(delayed(Rows.of_partition), self.starts, self.blocks, *columns))

    def merged(self, cut: Callable[[Any, float], Any]) -> Any:
        """The last merge. Each partition and each other merge goes through `cut`, with its share of
        the array."""
        parts, sizes, total = self.rows, self.sizes, sum(self.sizes)
        while len(parts) > 1:
            pieces = [cut(part, size / total) for part, size in zip(parts, sizes, strict=True)]
            groups = [slice(i, i + _MERGED_AT_ONCE) for i in range(0, len(parts), _MERGED_AT_ONCE)]
            parts = [delayed(Rows.merge)(pieces[group]) for group in groups]
            sizes = tuple(sum(sizes[group]) for group in groups)
        return parts[0]

    def picks(self, verb: Verb, rows: Any) -> Picks:
        indices, samples, approximate = delayed(verb.finish)(rows).compute()
        picks = delayed(indices), delayed(samples), verb.options.get("metric")
        assignments = [
            da.from_delayed(delayed(nearest)(block, start, *picks), (size,), np.intp)
            for block, start, size in zip(self.blocks, self.starts, self.sizes, strict=True)
        ]
        return Picks(indices, samples, da.concatenate(assignments), approximate)


def _with_known_chunks(data: Any, name: str, dimensions: int) -> Any:
    array = da.asarray(data)
    if array.ndim != dimensions:
        raise ValueError(f"{name} must be {dimensions}-D, not of shape {array.shape}")
    # As after a boolean mask, or from a data frame. The copy spares the caller's array.
    return array.copy().compute_chunk_sizes() if np.isnan(array.size) else array


def _beside(sizes: tuple[int, ...], data: Any, name: str) -> list[Any]:
    """The pieces of `data`, which has an entry for each row, that go with the partitions."""
    if data is None:
        return [None] * len(sizes)
    column = _with_known_chunks(data, name, 1)
    if len(column) != sum(sizes):
        raise ValueError(f"{name} has {len(column)} entries, but the array has {sum(sizes)} rows")
    return list(column.rechunk((sizes,)).to_delayed())
