"""The bag classifier beside scikit-learn's SVC on the mean set kernel, and beside FISTA."""

from __future__ import annotations

import time
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from datasets import Array, Datasets
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import additive_chi2_kernel, euclidean_distances
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from timing import Row, median_time

import repsel

Problem = tuple[list[Array], Array]

# The peer tries as many settings as repsel does: the same four values of γ, and one cost for each
# λ and mu. Both span three decades.
GAMMA_MULTIPLES = (0.25, 0.5, 1, 2)
COSTS = {"l2_l21": np.geomspace(1, 1000, 8), "l2": np.geomspace(1, 1000, 4)}
POOLINGS = {"l2_l21": "auto", "l2": "normalized"}


def bag_set(data: Datasets, name: str) -> Problem:
    arrays = data.archive(f"bags/{name}")
    x = arrays["X"].astype(np.float64)
    return [x[arrays["bag"] == bag] for bag in np.unique(arrays["bag"])], arrays["y"]


def digit_bags(count: int, size: int, classes: int) -> Problem:
    """Random digits, of which a quarter are replaced by the bag's own."""
    x, digit = load_digits(return_X_y=True)
    rng, y = np.random.default_rng(0), np.arange(count) % classes
    rows = rng.integers(len(x), size=(count, size))
    for bag, label in zip(rows, y, strict=True):
        bag[: size // 4] = rng.choice(np.flatnonzero(digit == label), size // 4)
    return list(x[rows]), y


class SetKernel:
    """The mean set kernel from training bags to any others. Several γ share the distances."""

    def __init__(self, bags: Sequence[Array], kernel: str) -> None:
        self.kernel, self.sizes = kernel, np.array([len(bag) for bag in bags])
        is_rbf = kernel == "rbf"
        self.scaler = StandardScaler(with_mean=is_rbf, with_std=is_rbf)
        self.x = self.scaler.fit_transform(np.vstack(bags))
        sample = self.x[:: max(1, len(self.x) // 256)]
        self.gamma = 2 / np.median(self.distances(sample, sample))

    def distances(self, a: Array, b: Array) -> Array:
        if self.kernel == "rbf":
            return np.asarray(euclidean_distances(a, b, squared=True))
        return -np.asarray(additive_chi2_kernel(a, b))

    def __call__(self, bags: Sequence[Array] | None, multiples: Sequence[float]) -> list[Array]:
        x = self.x if bags is None else self.scaler.transform(np.vstack(bags))
        sizes = self.sizes if bags is None else np.array([len(bag) for bag in bags])
        distances, kernels = self.distances(x, self.x), []
        values = distances if len(multiples) == 1 else np.empty_like(distances)
        for multiple in multiples:
            np.exp(np.multiply(distances, -multiple * self.gamma, out=values), out=values)
            columns = np.add.reduceat(values, np.cumsum(self.sizes) - self.sizes, axis=1)
            sums = np.add.reduceat(columns, np.cumsum(sizes) - sizes, axis=0)
            kernels.append(sums / np.outer(sizes, self.sizes))
        return kernels


class SetKernelSVC:
    def __init__(self, kernel: str, multiple: float = 1, cost: float = 100) -> None:
        self.kernel, self.multiple, self.cost = kernel, multiple, cost

    def fit(self, bags: Sequence[Array], y: Array) -> Self:
        self.set_kernel = SetKernel(bags, self.kernel)
        gram = self.set_kernel(None, [self.multiple])[0]
        self.svc = SVC(C=self.cost, kernel="precomputed").fit(gram, y)
        return self

    def predict(self, bags: Sequence[Array]) -> Array:
        return np.asarray(self.svc.predict(self.set_kernel(bags, [self.multiple])[0]))


def tune_peer(bags: Sequence[Array], y: Array, kernel: str, costs: Array) -> SetKernelSVC:
    """Each fold learns its own scaling, and computes each γ's kernel once."""
    right = np.zeros((len(GAMMA_MULTIPLES), len(costs)))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(y, y):
        set_kernel = SetKernel([bags[bag] for bag in train], kernel)
        grams = set_kernel(None, GAMMA_MULTIPLES)
        crosses = set_kernel([bags[bag] for bag in test], GAMMA_MULTIPLES)
        for i, j in np.ndindex(right.shape):
            svc = SVC(C=costs[j], kernel="precomputed").fit(grams[i], y[train])
            right[i, j] += np.sum(svc.predict(crosses[i]) == y[test])
    best_multiple, best_cost = np.unravel_index(right.argmax(), right.shape)
    return SetKernelSVC(kernel, GAMMA_MULTIPLES[best_multiple], costs[best_cost]).fit(bags, y)


def beside_svc(name: str, problem: Problem, kernel: str) -> Iterator[Row]:
    """Fits have no options, or are l2 with one pooling, like the SVC. Tuning has one pooling."""
    bags, y = problem
    case = f"{name}, {len(set(y))} classes, {kernel}"
    peer = SetKernelSVC(kernel)
    fitting = median_time(partial(peer.fit, bags, y))
    # A third of the bags keeps the peer's time short; its cost is linear in them.
    predicting = median_time(partial(peer.predict, bags[::3]))
    for penalty, costs in COSTS.items():
        model = repsel.BagClassifier(penalty, kernel=kernel, pooling=POOLINGS[penalty])
        seconds = median_time(partial(model.fit, bags, y))
        yield Row(f"Bag fit, {penalty}", case, seconds, "SVC", fitting)
        seconds = median_time(partial(model.predict, bags[::3]))
        yield Row(f"Bag prediction, {penalty}", case, seconds, "SVC", predicting)
        tuning = median_time(partial(tune_peer, bags, y, kernel, costs))
        tuned = repsel.BagClassifierCV(penalty, kernel=kernel, pooling="normalized")
        seconds = median_time(partial(tuned.fit, bags, y))
        note = f"{len(tuned.settings_['mu'])} settings, against {len(GAMMA_MULTIPLES) * len(costs)}"
        yield Row(f"Bag self-tuning, {penalty}", case, seconds, "SVC", tuning, note=note)


def beside_fista(case: str, train: Any, patience: float) -> Row:
    """FISTA is stopped after `patience` times the fast solver's time."""
    seconds, start = median_time(train), time.perf_counter()

    def give_up(_stage: str, _fraction: float) -> None:
        if time.perf_counter() - start > patience * seconds:
            raise TimeoutError

    try:
        train(solver="fista", progress=give_up)
        capped = False
    except TimeoutError:
        capped = True
    return Row("Bag solver", case, seconds, "fista", time.perf_counter() - start, capped)


def rows(data: Datasets) -> Iterator[Row]:
    warnings.simplefilter("error", repsel.ConvergenceWarning)
    corel, wren = bag_set(data, "corel1000"), bag_set(data, "birds_winter_wren")
    results = [
        *beside_svc("MUSK2", bag_set(data, "musk2"), "rbf"),
        *beside_svc("winter wren", wren, "rbf"),
        *beside_svc("half the wren bags", (wren[0][::2], wren[1][::2]), "rbf"),
        *beside_svc("Corel", corel, "rbf"),
        *beside_svc("60 bags of 60 digits", digit_bags(60, 60, 10), "rbf"),
        *beside_svc("100 bags of 30 digits", digit_bags(100, 30, 2), "chi2"),
        *beside_svc("50 bags of 50 digits", digit_bags(50, 50, 10), "chi2"),
    ]
    yield from sorted(results, key=lambda row: row.work)
    for name in ("musk1", "elephant"):
        path = partial(repsel.bag_path, *bag_set(data, name), pooling="normalized")
        yield beside_fista(f"path of 20 λ, {name}", path, 30)
