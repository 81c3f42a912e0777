"""The tasks of `repsel.dask`: each turns some rows into fewer, weighted to stand for the rest."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import floats, numeric
from ._prototypes import prototypes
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
    def pick(self, rows: Rows, k: int) -> Any:
        """The result of the verb on one machine."""

    @abstractmethod
    def summary_weights(self, rows: Rows, count: int, growth: float) -> NDArray[np.float64]:
        """New weights for `rows`, zero for most. Now, `count` of them are not zero."""

    def summarize(self, rows: Rows, growth: float) -> Rows:
        """Fewer rows that stand for these. `growth` is a factor on how many."""
        count = int(np.count_nonzero(rows.weights))
        try:
            weights = self.summary_weights(rows, count, growth) if count else rows.weights
        except ValueError as error:
            place = f"in the partition that starts at row {rows.indices[0]}"
            raise ValueError(f"{error} ({place})") from None
        kept = np.flatnonzero(weights)
        return replace(rows, weights=weights, exact=rows.exact and len(kept) == count).only(kept)

    def finish(self, rows: Rows) -> tuple[NDArray[np.intp], NDArray[Any], bool]:
        """The picks' indices and rows, and whether they are approximate."""
        if not len(rows):
            raise ValueError("option 'weights' is all zeros")
        found = self.pick(rows, self.k)
        picks = rows.only(found.indices)
        return picks.indices, picks.samples, found.approximate or not rows.exact


class Select(Verb):
    def pick(self, rows: Rows, k: int) -> Any:
        return select(rows.samples, k, weights=rows.weights, **self.options)

    def summary_weights(self, rows: Rows, count: int, growth: float) -> NDArray[np.float64]:
        """Representatives are extreme, so they stand for themselves, and a sample for the rest."""
        picks = self.pick(rows, min(2 * self.k, count)).indices
        size = round(growth * max(4 * self.k, 256))
        if count <= len(picks) + size:
            return rows.weights
        weights = rows.weights.copy()
        weights[picks] = 0
        # Systematic sampling: a row is drawn once for each multiple of `step` in its share.
        step = weights.sum() / size
        order = np.random.default_rng(rows.indices[0]).permutation(len(weights))
        draws = np.diff(np.floor(np.cumsum(weights[order]) / step + 0.5), prepend=0)
        weights[order] = step * draws
        weights[picks] = rows.weights[picks]
        return weights


class Prototypes(Verb):
    def pick(self, rows: Rows, k: int, **changes: Any) -> Any:
        options = self.options | changes
        return prototypes(rows.samples, k, rows.labels, weights=rows.weights, **options)

    def summary_weights(self, rows: Rows, count: int, growth: float) -> NDArray[np.float64]:
        size = round(growth * max(4 * self.k, 128))
        found = self.pick(rows, min(size, count), neighbor_graph=False)
        weights = np.zeros_like(rows.weights)
        weights[found.indices] = found.weights
        return weights

    def offer(self, summary: Rows, rows: Rows) -> Rows:
        """Those of `rows` that would be picked to stand for `summary`, beside its own.

        A row in the middle of a group that spans partitions may be no medoid of its own partition.
        """
        rows = rows.only((rows.weights > 0) & ~np.isin(rows.indices, summary.indices))
        if not len(rows):
            return rows
        found = self.pick(summary.with_candidates(rows), self.k, neighbor_graph=False)
        return rows.only(found.indices[found.indices >= len(summary)] - len(summary))


def nearest(block: Any, start: int, indices: NDArray[np.intp], picks: Any) -> NDArray[np.intp]:
    """The position of each row's nearest pick, for the partition that begins at row `start`."""
    k = len(picks)
    both = np.concatenate([picks, numeric(block, "array")])
    assignments = prototypes(both, k, include=np.arange(k), threads=1).assignments[k:]
    # A pick belongs to itself, even if an earlier one is its copy.
    inside = np.flatnonzero((start <= indices) & (indices < start + len(assignments)))
    assignments[indices[inside] - start] = inside
    return assignments
