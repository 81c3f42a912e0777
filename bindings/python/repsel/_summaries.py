"""The tasks of `repsel.dask`: each turns some rows into fewer, weighted to stand for the rest."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import floats, matrix, numeric, pointer
from ._assign import assign
from ._native import call, lib
from ._options import Options
from ._prototypes import _number_classes, prototypes
from ._select import select


@dataclass(frozen=True, eq=False)
class Rows:
    """Some of the array's rows, each with the weight of all that it stands for."""

    indices: NDArray[np.intp]
    samples: NDArray[Any]
    weights: NDArray[np.float64]
    labels: NDArray[Any] | None
    exact: bool = True
    """Whether each stands for itself alone."""

    @staticmethod
    def of_partition(start: int, samples: Any, weights: Any, labels: Any) -> Rows:
        samples = numeric(samples, "array")
        weights = np.ones(len(samples)) if weights is None else floats(weights, "weights")
        return Rows(start + np.arange(len(samples)), samples, weights, labels)

    @staticmethod
    def merge(parts: list[Rows]) -> Rows:
        labels = [part.labels for part in parts if part.labels is not None]
        return Rows(
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.samples for part in parts]),
            np.concatenate([part.weights for part in parts]),
            np.concatenate(labels) if labels else None,
            all(part.exact for part in parts),
        )

    def __len__(self) -> int:
        return len(self.indices)

    def only(self, kept: NDArray[Any]) -> Rows:
        labels = None if self.labels is None else self.labels[kept]
        return Rows(self.indices[kept], self.samples[kept], self.weights[kept], labels, self.exact)

    def with_candidates(self, others: Rows) -> Rows:
        """These rows, then `others` with no weight."""
        return Rows.merge([self, replace(others, weights=np.zeros(len(others)))])


@dataclass(frozen=True)
class Verb(ABC):
    """A way to pick `k` rows, and to summarise rows so that it picks nearly as well from them."""

    k: int
    options: dict[str, Any]

    @abstractmethod
    def pick(self, rows: Rows) -> Any:
        """The result of the verb on one machine."""

    @abstractmethod
    def summary_call(self, rows: Rows) -> tuple[Any, ...]:
        """The library's function that summarises, and the arguments that it takes after `k`."""

    def summarize(self, rows: Rows, share: float) -> Rows:
        """Fewer rows that stand for these, which are this `share` of the array."""
        if not len(rows):
            return rows
        function, *labels = self.summary_call(rows)
        weights = np.empty(len(rows))
        try:
            with Options(self.options | {"weights": rows.weights}) as settings:
                arguments = matrix(rows.samples, "X"), self.k, *labels, share, settings
                call(function, *arguments, pointer(weights), len(weights))
        except ValueError as error:
            place = f"in the partition that starts at row {rows.indices[0]}"
            raise ValueError(f"{error} ({place})") from None
        kept = np.flatnonzero(weights)
        exact = rows.exact and len(kept) == np.count_nonzero(rows.weights)
        return replace(rows, weights=weights, exact=bool(exact)).only(kept)

    def finish(self, rows: Rows) -> tuple[NDArray[np.intp], NDArray[Any], bool]:
        """The picks' indices and rows, and whether they are approximate."""
        if not len(rows):
            raise ValueError("option 'weights' is all zeros")
        found = self.pick(rows)
        picks = rows.only(found.indices)
        return picks.indices, picks.samples, found.approximate or not rows.exact


class Select(Verb):
    def pick(self, rows: Rows) -> Any:
        return select(rows.samples, self.k, weights=rows.weights, **self.options)

    def summary_call(self, rows: Rows) -> tuple[Any, ...]:
        return (lib.repsel_select_summary,)


class Prototypes(Verb):
    def pick(self, rows: Rows, **changes: Any) -> Any:
        options = self.options | changes
        return prototypes(rows.samples, self.k, rows.labels, weights=rows.weights, **options)

    def summary_call(self, rows: Rows) -> tuple[Any, ...]:
        classes = None if rows.labels is None else _number_classes(rows.labels)
        return lib.repsel_prototypes_summary, pointer(classes), 0 if classes is None else len(rows)

    def offer(self, summary: Rows, rows: Rows) -> Rows:
        """Those of `rows` that would be picked to stand for `summary`, beside its own.

        A row in the middle of a group that spans partitions may be no medoid of its own partition.
        """
        rows = rows.only((rows.weights > 0) & ~np.isin(rows.indices, summary.indices))
        if not len(rows):
            return rows
        found = self.pick(summary.with_candidates(rows), neighbor_graph=False)
        return rows.only(found.indices[found.indices >= len(summary)] - len(summary))


def nearest(
    block: Any, start: int, indices: NDArray[np.intp], picks: Any, metric: str | None = None
) -> NDArray[np.intp]:
    """The position of each row's nearest pick, for the partition that begins at row `start`.

    Pickled `Picks` hold calls to this by name, those from version 0.1 without a `metric`.
    """
    assignments = assign(block, picks, metric=metric, threads=1).assignments
    # A pick belongs to itself, even if an earlier one is its copy.
    inside = np.flatnonzero((start <= indices) & (indices < start + len(assignments)))
    assignments[indices[inside] - start] = inside
    return assignments
