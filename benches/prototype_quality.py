"""How well 100 picks of 1,000 images train a 1-NN classifier, beside the peers' picks.

python benches/prototype_quality.py [--data FOLDER]
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kmedoids
import numpy as np
from datasets import Array, Datasets
from prototypes import clusters
from sklearn.metrics import euclidean_distances

import repsel

PICKS, PER_CLASS, TESTS, DRAWS = 100, 100, 4649, 15


def split(labels: Array, seed: int) -> tuple[Array, Array]:
    """The rows to pick from, the same number of each class, and other rows to test on."""
    rng = np.random.default_rng(seed)
    classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    pool = np.concatenate([rng.choice(rows, PER_CLASS, replace=False) for rows in classes])
    others = np.setdiff1d(np.arange(len(labels)), pool)
    return rng.permutation(pool), rng.choice(others, TESTS, replace=False)


def random_picks(X: Array, k: int, seed: int) -> Array:
    return np.random.default_rng(seed).choice(len(X), k, replace=False)


def fasterpam(X: Array, k: int, seed: int) -> Array:
    found = kmedoids.fasterpam(euclidean_distances(X), k, random_state=seed, n_cpu=1)
    return np.array(found.medoids, int)


def facility_location(X: Array, k: int) -> Array:
    from apricot import FacilityLocationSelection  # Slow to import.

    return np.array(FacilityLocationSelection(k, metric="euclidean").fit(X).ranking)


METHODS: dict[str, Callable[[Array, Array, int], Array]] = {
    "FasterPAM": lambda X, y, seed: fasterpam(X, PICKS, seed),
    "random": lambda X, y, seed: random_picks(X, PICKS, seed),
    "apricot, facility location": lambda X, y, seed: facility_location(X, PICKS),
    "`prototypes`, no graph": lambda X, y, seed: (
        repsel.prototypes(X, PICKS, neighbor_graph=False).indices
    ),
    "`prototypes`": lambda X, y, seed: repsel.prototypes(X, PICKS).indices,
    "`prototypes` with labels": lambda X, y, seed: repsel.prototypes(X, PICKS, y).indices,
}


def measure(images: Array, labels: Array, seed: int) -> list[tuple[float, float]]:
    """Each method's accuracy in % and its sum of distances, on one draw."""
    pool, tests = split(labels, seed)
    X, y, unseen = images[pool].astype(float), labels[pool], images[tests].astype(float)
    results = []
    for method in METHODS.values():
        picks = method(X, y, seed)
        guesses = y[picks][euclidean_distances(unseen, X[picks]).argmin(axis=1)]
        cost = euclidean_distances(X, X[picks]).min(axis=1).sum()
        results.append((100 * np.mean(guesses == labels[tests]), cost))
    return results


def print_accuracies(data: Datasets) -> None:
    sets = data.usps(), data.fashion()
    results = np.array([[measure(*images, seed) for seed in range(DRAWS)] for images in sets])
    accuracy, cost = results[..., 0], results[..., 1]  # data set x draw x method
    print("| picks | USPS | Fashion-MNIST | points above FasterPAM | sum of distances |")
    print("|---|---|---|---|---|")
    for at, name in enumerate(METHODS):
        usps, fashion = accuracy[..., at].mean(axis=1)
        gain = accuracy[..., at] - accuracy[..., 0]
        above = f"{gain.mean():+.2f} ± {gain.std(ddof=1) / np.sqrt(gain.size):.2f}"
        excess = np.mean(cost[..., at] / cost[..., 0]) - 1
        print(f"| {name} | {usps:.1f} | {fashion:.1f} | {above} | {excess:+.2%} |")


def print_approximation(data: Datasets) -> None:
    print("\n| data | k | sum of distances, beside the exact search |\n|---|---|---|")
    digits = data.usps()[0]
    mixture = "Gaussians", clusters(25_000, 32), 100
    for name, X, k in ("USPS", digits, 100), ("USPS", digits, 1000), mixture:
        search = partial(repsel.prototypes, X, k, neighbor_graph=False)
        excess = search().cost / search(search="exact").cost - 1
        print(f"| {name}, {len(X):,} x {X.shape[1]} | {k:,} | {excess:+.2%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder with usps.npz")
    data = Datasets(parser.parse_args().data)
    print_accuracies(data)
    print_approximation(data)


if __name__ == "__main__":
    main()
