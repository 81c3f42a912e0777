"""`prototypes` on embeddings: as the samples to label, and as more samples like some examples.

python benches/labelling.py --data FOLDER
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from datasets import Array, Datasets
from scipy.spatial.distance import pdist
from skactiveml.pool import MaxHerding, TypiClust
from sklearn.preprocessing import normalize

import repsel

SETS = ("banking77", "cifar10", "scenes15")
POOL, DRAWS = 2000, 5


def unlabelled(X: Array) -> Array:
    return np.full(len(X), np.nan)


METHODS: dict[str, Callable[[Array, int, int], Array]] = {
    "random": lambda X, k, seed: np.random.default_rng(seed).choice(len(X), k, replace=False),
    "MaxHerding": lambda X, k, seed: MaxHerding(metric_dict={"gamma": 1}, random_state=seed).query(
        X, unlabelled(X), batch_size=k
    ),
    "TypiClust": lambda X, k, seed: TypiClust(random_state=seed).query(
        X, unlabelled(X), batch_size=k
    ),
    "`prototypes`": lambda X, k, seed: repsel.prototypes(X, k).indices,
}


def load(data: Datasets, name: str) -> tuple[Array, Array]:
    arrays = data.archive(f"embeddings/{name}")
    return normalize(arrays["X"].astype(np.float32)), arrays["y"]


def accuracies(X: Array, y: Array, k: int, seed: int) -> list[float]:
    """Each method picks from a pool. The rest are classed by their nearest pick."""
    pool, rest = np.split(np.random.default_rng(seed).permutation(len(X)), [POOL])
    picks = [pool[method(X[pool], k, seed)] for method in METHODS.values()]
    return [100 * np.mean(y[rows][(X[rest] @ X[rows].T).argmax(1)] == y[rest]) for rows in picks]


def print_labelling(data: Datasets) -> None:
    print("| data, picks | " + " | ".join(METHODS) + " |\n" + "|---" * (1 + len(METHODS)) + "|")
    table = []
    for name in SETS:
        X, y = load(data, name)
        for k in (len(set(y)), 3 * len(set(y))):
            table.append(np.mean([accuracies(X, y, k, seed) for seed in range(DRAWS)], 0))
            print(f"| {name}, {k} | " + " | ".join(f"{a:.1f}" for a in table[-1]) + " |")
    print("| mean | " + " | ".join(f"{a:.1f}" for a in np.mean(table, 0)) + " |")


def print_like(data: Datasets) -> None:
    """Five examples of every other class; the rest of the classes chose the size of the pool."""
    X, y = load(data, "banking77")
    rng, results = np.random.default_rng(0), []
    for label in np.unique(y)[1::2]:
        examples = rng.choice(np.flatnonzero(y == label), 5, replace=False)
        nearest = np.argsort(repsel.assign(X, X[examples]).distances)[5:20]
        both = repsel.prototypes(X, 15, like=examples).indices, nearest
        results.append([(100 * np.mean(y[rows] == label), pdist(X[rows]).mean()) for rows in both])
    print("\n| 15 picks | % in the class | mean distance between them |\n|---|---|---|")
    for name, (share, spread) in zip(("`like`", "the nearest"), np.mean(results, 0), strict=True):
        print(f"| {name} | {share:.0f} | {spread:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder with embeddings/")
    data = Datasets(parser.parse_args().data)
    print_labelling(data)
    print_like(data)


if __name__ == "__main__":
    main()
