"""Prototypes: the k typical samples."""

from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import complete, count, matrix, pointer
from ._native import create, lib, read, read_array
from ._options import Options


@dataclass(frozen=True, eq=False)
class Prototypes:
    """The typical samples, and which of them stands for each sample."""

    indices: NDArray[np.intp]
    """The picks: those included, then the rest by falling weight."""
    assignments: NDArray[np.intp]
    """Each sample's nearest pick, as a position in `indices`."""
    weights: NDArray[np.float64]
    """The total weight, or the number, of the samples assigned to each pick."""
    cost: float
    """The weighted sum of the distances from the samples to their nearest picks."""
    approximate: bool
    """Whether only some samples were tried as picks. The other fields are exact either way."""

    def __len__(self) -> int:
        return len(self.indices)


def prototypes(
    X: ArrayLike, k: SupportsIndex, labels: ArrayLike | None = None, **options: Any
) -> Prototypes:
    """Picks exactly `k` typical rows of `X`, to label or to train on.

    `labels` gives each row's class, as numbers, strings or any hashable values. The picks then
    suit a classifier, and every class gets one if `k` allows. The options are:

    - `weights`: how much each sample counts.
    - `include`: samples that must be picked, such as those labelled already.
    - `neighbor_graph`: False for plain k-medoids.
    - `search`: "exact" tries every sample as a pick; "auto" does so up to 4,096 distinct samples.
    - `threads` and `progress`.
    """
    classes = None if labels is None else _number_classes(labels)
    labelling = pointer(classes), 0 if classes is None else len(classes)
    with Options(options) as settings:
        arguments = matrix(X, "X"), count(k, "k"), *labelling, settings
        found = create("repsel_prototypes", lib.repsel_prototypes_new, *arguments)
    return Prototypes(
        indices=read_array("size_t", lib.repsel_prototypes_indices, found),
        assignments=read_array("size_t", lib.repsel_prototypes_assignments, found),
        weights=read_array("double", lib.repsel_prototypes_weights, found),
        cost=read("double", lib.repsel_prototypes_cost, found),
        approximate=read("bool", lib.repsel_prototypes_approximate, found),
    )


def _number_classes(labels: ArrayLike) -> NDArray[np.intp]:
    """One integer for each distinct label."""
    array = complete(labels, "labels")
    if array.dtype.kind in "biu":
        return np.ascontiguousarray(array, np.intp)
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in array.tolist()], np.intp)
