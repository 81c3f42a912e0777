"""Prototypes: the k typical samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import count, pointer, samples_of, with_missing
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
    means: NDArray[np.float64] | None = None
    """What `standardize` subtracted from each feature. Pass it to `assign` for new rows."""
    deviations: NDArray[np.float64] | None = None
    """What `standardize` then divided each feature by."""

    def __len__(self) -> int:
        return len(self.indices)


def prototypes(
    X: ArrayLike, k: SupportsIndex | None = None, labels: ArrayLike | None = None, **options: Any
) -> Prototypes:
    """Picks exactly `k` typical rows of `X`, to label or to train on.

    `labels` gives each row's class, as numbers, strings or any hashable values. The picks then
    suit a classifier, and every class gets one if `k` allows. None or NaN is a row with no label.
    The options are:

    - `metric`, `standardize`: as for `select`.
    - `weights`: how much each sample counts.
    - `include`: samples that must be picked, such as those labelled already.
    - `exclude`: samples that must not.
    - `per_class`: in place of `k`, how many to pick of each class. It is one number, a dict, or a
      list in the order of the sorted labels.
    - `like`: examples that the picks should resemble, as indices or as a matrix of rows.
    - `neighbor_graph`: False for plain k-medoids.
    - `search`: "exact" tries every sample as a pick; "auto" does so up to 4,096 distinct samples.
    - `threads` and `progress`.
    """
    names, classes = ([], None) if labels is None else _classes(labels)
    if isinstance(per_class := options.get("per_class"), Mapping):
        if unknown := [name for name in per_class if name not in names]:
            raise ValueError(f"option 'per_class' names {unknown[0]!r}, which is no class")
        options["per_class"] = [per_class.get(name, 0) for name in names]
    if k is None and per_class is None:
        raise TypeError("prototypes needs k, the number to pick, or per_class")
    labelling = pointer(classes), 0 if classes is None else len(classes)
    with Options(options, X) as settings:
        arguments = samples_of(X, options), 0 if k is None else count(k, "k"), *labelling, settings
        found = create("repsel_prototypes", lib.repsel_prototypes_new, *arguments)
    getters = {"means": lib.repsel_prototypes_means, "deviations": lib.repsel_prototypes_deviations}
    moments = {name: read_array("double", getter, found) for name, getter in getters.items()}
    return Prototypes(
        indices=read_array("size_t", lib.repsel_prototypes_indices, found),
        assignments=read_array("size_t", lib.repsel_prototypes_assignments, found),
        weights=read_array("double", lib.repsel_prototypes_weights, found),
        cost=read("double", lib.repsel_prototypes_cost, found),
        approximate=read("bool", lib.repsel_prototypes_approximate, found),
        **(moments if options.get("standardize") else {}),
    )


def _number_classes(labels: ArrayLike) -> NDArray[np.intp]:
    return _classes(labels)[1]


def _classes(labels: ArrayLike) -> tuple[list[Any], NDArray[np.intp]]:
    """The distinct labels, sorted if they can be, and each row's position among them."""
    array, missing = with_missing(labels, "labels")
    numbers = np.full(len(array), lib.repsel_unlabeled(), np.intp)
    try:
        names, numbers[~missing] = np.unique(array[~missing], return_inverse=True)
        return names.tolist(), numbers
    except TypeError:
        seen: dict[object, int] = {}
        numbers[~missing] = [seen.setdefault(label, len(seen)) for label in array[~missing]]
        return list(seen), numbers
