"""The bag classifier: training, self-tuning, the path and nested cross-validation."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _sklearn
from ._bags_data import Bags, BagsLike, Labels, Table, read_table
from ._bags_model import BagEstimator, forwarded
from ._native import ConvergenceWarning, call, create, ffi, lib
from ._progress import Progress


@dataclass(eq=False, repr=False)
class BagClassifier(BagEstimator):
    """Kernel logistic regression on bags of instances, which finds each bag's witnesses.

    An option left at None takes the library's default, which suits most data.

    penalty: "l2_l21" (the default), "l21", "l2", "l1" or "group"
    mu: the share of l21 in l2_l21
    regularization: λ, which divides the loss
    kernel: "rbf" (the default), "chi2", "linear" or "precomputed"; `gamma` is its width
    pooling: "auto" (the default), "softmax", "normalized", "sum" or "mean"
    basis: "auto", "all" for the exact problem, or the most instances that may have a weight
    calibrate: whether probabilities are calibrated on held-out bags
    pca: the share of the variance to keep
    class_weight: "balanced", or a weight for each label
    solver: "auto" or "fista", which stop at a relative duality gap of `tol`

    After `fit`: `classes_`, `pooling_`, `exact_`, `selected_`, `weights_`, `gamma_`, `mu_`,
    `regularization_`, `objective_`, `gap_`, `n_iter_` and `converged_`.
    """

    penalty: str | None = None
    _: KW_ONLY
    mu: ArrayLike | None = None
    regularization: ArrayLike | None = None
    kernel: str | None = None
    gamma: ArrayLike | None = None
    pooling: str | None = None
    basis: str | int | None = None
    calibrate: bool | None = None
    fit_intercept: bool | None = None
    standardize: bool | None = None
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | ArrayLike | None = None
    solver: str | None = None
    tol: float | None = None
    max_iter: int | None = None
    threads: int | None = None
    progress: Progress = None

    def fit(self, bags: BagsLike, y: ArrayLike, bag_ids: ArrayLike | None = None) -> Self:
        """Trains on bags with one label each."""
        return self._fit(lib.repsel_classifier_fit, bags, y, bag_ids)


@dataclass(eq=False, repr=False, kw_only=True)
class BagClassifierCV(BagClassifier):
    """A `BagClassifier` that chooses `gamma`, `mu` and `regularization` by cross-validation.

    Each of those may be a list of values to try, or one value to keep.

    folds: the number of stratified folds, which `seed` shuffles
    average: the model is the mean of this many of the best settings

    After `fit`, `settings_` holds every setting's held-out accuracy, best first.
    """

    folds: int | None = None
    average: int | None = None
    seed: int | None = None

    def fit(self, bags: BagsLike, y: ArrayLike, bag_ids: ArrayLike | None = None) -> Self:
        """Tunes, and then trains on all the bags."""
        return self._fit(lib.repsel_classifier_tune, bags, y, bag_ids)


@dataclass(frozen=True, eq=False)
class BagPath:
    """The solutions at a falling sequence of λ."""

    steps: Table
    """regularization, selected, objective, gap, iterations and converged, for each λ."""
    ranking: Table
    """The instances in their order of entry: bag, instance, row, label, weight, step."""
    weights: Table
    """Every non-zero weight at every step."""


def bag_path(
    bags: BagsLike, y: ArrayLike, bag_ids: ArrayLike | None = None, **options: Any
) -> BagPath:
    """The warm-started regularisation path, and the ranking of instances that it gives.

    It takes the options of `BagClassifier`. Give `regularization` as a list, or `steps`.
    """
    data, labels, out = Bags(bags, bag_ids), Labels(y), ffi.new("repsel_table*[3]")
    try:
        with forwarded(options, labels.classes) as handle:
            call(lib.repsel_bags_path, data.view, labels.view, handle, out, out + 1, out + 2)
        path = BagPath(*(read_table(table, labels.classes) for table in out))
    finally:
        for table in out:
            lib.repsel_table_free(table)
    _warn_unless_converged(path.steps)
    return path


def cross_validate_bags(
    bags: BagsLike, y: ArrayLike, bag_ids: ArrayLike | None = None, **options: Any
) -> Table:
    """Predicts each of `outer_folds` folds by a `BagClassifierCV` trained on the others.

    The columns are bag, fold, label, predicted, correct, probability and converged. The mean of
    correct is an honest estimate of the accuracy. A bag alone in its class is left out.
    """
    data, labels = Bags(bags, bag_ids), Labels(y)
    with forwarded(options, labels.classes) as handle:
        table = create(
            "repsel_table", lib.repsel_bags_cross_validate, data.view, labels.view, handle
        )
    results = read_table(table, labels.classes)
    _warn_unless_converged(results)
    return results


def _warn_unless_converged(table: Table) -> None:
    if not np.all(table["converged"]):
        text = "some solves stopped before their duality gap reached tol; raise max_iter or tol"
        warnings.warn(text, _sklearn.joined(ConvergenceWarning), stacklevel=3)
