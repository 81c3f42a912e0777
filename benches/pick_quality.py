"""How good are `select`'s picks, beside five other ways to pick? Prints selection.md's tables.

python benches/pick_quality.py --data FOLDER [--held-out] [--balanced] [--draws N]
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from datasets import Array, Datasets
from prototype_quality import fasterpam, random_picks
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import euclidean_distances

import repsel

ROWS = 1500
# The largest class of a long-tailed draw is this many times the smallest, if it has the samples.
IMBALANCE = 30
MIN_CLASS = 2


def unit_length(X: Array) -> Array:
    return X / np.linalg.norm(X.astype(float), axis=1, keepdims=True)


def reconstruction_error(X: Array, picks: Array) -> float:
    """The squared distances from the centred samples to the span of the picks."""
    centered = X - X.mean(axis=0)
    basis, _ = np.linalg.qr(centered[picks].T)
    return float(np.sum(centered**2) - np.sum((centered @ basis) ** 2))


def greedy_columns(X: Array, k: int, _seed: int) -> Array:
    """Greedy column subset selection (Farahat et al. 2011), on the centred samples."""
    centered = X - X.mean(axis=0)
    scatter = centered.T @ centered
    # For each sample's part a outside the span: aᵀa and aᵀSa. Their ratio is its gain.
    lengths, spreads = np.sum(centered**2, axis=1), np.sum(centered @ scatter * centered, axis=1)
    floor, basis, picks = 1e-9 * lengths.max(), np.zeros((k, X.shape[1])), []
    for step in range(k):
        picks.append(np.argmax(np.where(lengths > floor, spreads, 0) / np.maximum(lengths, floor)))
        unit = centered[picks[-1]] - basis @ centered[picks[-1]] @ basis
        unit /= np.linalg.norm(unit)
        image = scatter @ unit - basis @ (scatter @ unit) @ basis
        basis[step], overlaps = unit, centered @ unit
        lengths -= overlaps**2
        spreads += overlaps * (overlaps * (unit @ image) - 2 * centered @ image)
    return np.array(picks)


def k_center(X: Array, k: int, seed: int) -> Array:
    """Farthest-first traversal from a random sample (Gonzalez 1985)."""
    distances, picks = euclidean_distances(X), list(random_picks(X, 1, seed))
    while len(picks) < k:
        picks.append(distances[picks].min(axis=0).argmax())
    return np.array(picks)


def max_herding(X: Array, k: int, _seed: int) -> Array:
    """Greedy facility location on exp(-d²) between unit-length rows (Bae et al. 2024)."""
    kernel = np.exp(-euclidean_distances(unit_length(X), squared=True)).astype(np.float32)
    covered, picks = np.zeros(len(X), np.float32), []
    for _ in range(k):
        picks.append(np.maximum(kernel, covered).sum(axis=1).argmax())
        covered = np.maximum(covered, kernel[picks[-1]])
    return np.array(picks)


METHODS: dict[str, Callable[[Array, int, int], Array]] = {
    "`select`": lambda X, k, _: repsel.select(X, k).indices,
    "`ranking = norm`": lambda X, k, _: repsel.select(X, k, ranking="norm").indices,
    "random": random_picks,
    "greedy": greedy_columns,
    "k-center": k_center,
    "FasterPAM": fasterpam,
    "MaxHerding": max_herding,
}
# The first j picks of these are their choice of j.
NESTED = ["random", "greedy", "k-center", "MaxHerding"]


def sets(data: Datasets, held_out: bool) -> Iterator[tuple[str, Array, Array]]:
    """Names, samples and labels. No rule or constant was chosen on the held-out sets."""

    def archived(name: str) -> tuple[Array, Array]:
        arrays = data.archive(name)
        return unit_length(arrays["X"]) if "embeddings" in name else arrays["X"], arrays["y"]

    if held_out:
        yield "Fashion-MNIST", *data.fashion()
        yield "Scenes-15", *archived("embeddings/scenes15")
        return
    yield "COIL-20", *archived("coil20")
    yield "ORL", *archived("orl32")
    yield "USPS", *data.usps()
    yield "UCI digits", *load_digits(return_X_y=True)
    yield "CIFAR-10", *archived("embeddings/cifar10")
    yield "Banking77", *archived("embeddings/banking77")


def draw_rows(labels: Array, imbalance: float, seed: list[int]) -> Array:
    """Up to about `ROWS` rows, of classes whose sizes fall geometrically in a random order."""
    rng = np.random.default_rng(seed)
    classes, sizes = np.unique(labels, return_counts=True)
    shares = np.geomspace(1, 1 / min(imbalance, np.median(sizes) / MIN_CLASS), len(classes))
    counts = np.round(shares * min(ROWS / shares.sum(), np.median(sizes))).astype(int)
    members = (rng.permutation(np.flatnonzero(labels == c)) for c in rng.permutation(classes))
    return rng.permutation(np.concatenate([m[:n] for m, n in zip(members, counts, strict=True)]))


def measure(X: Array, labels: Array, seed: int) -> Array:
    """For each method, the % of classes seen and the error over greedy's, as means over two k."""
    classes, results = len(set(labels)), []
    counts = (classes, 2 * classes) if classes < 30 else (classes // 2, classes)
    orders = {name: METHODS[name](X, counts[1], seed) for name in NESTED}
    for k in counts:
        picks = [orders[n][:k] if n in orders else f(X, k, seed) for n, f in METHODS.items()]
        errors = np.array([reconstruction_error(X, rows) for rows in picks])
        seen = [100 * len(set(labels[rows])) / classes for rows in picks]
        results.append(np.c_[seen, errors / errors[list(METHODS).index("greedy")]])
    return np.mean(results, axis=0)


def print_row(name: str, results: Array) -> None:
    cells = " | ".join(f"{seen:.1f}, {error:.3f}" for seen, error in results)
    print(f"| {name} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with usps.npz")
    parser.add_argument("--held-out", action="store_true", help="run the two held-out sets")
    parser.add_argument("--balanced", action="store_true", help="draw classes of equal size")
    parser.add_argument("--draws", type=int, default=20)
    arguments = parser.parse_args()
    imbalance, means = 1 if arguments.balanced else IMBALANCE, []
    print(f"| data | {' | '.join(METHODS)} |\n{'|---' * (1 + len(METHODS))}|")
    for number, (name, X, labels) in enumerate(sets(Datasets(arguments.data), arguments.held_out)):
        draws = enumerate(draw_rows(labels, imbalance, [number, s]) for s in range(arguments.draws))
        results = [measure(X[rows].astype(float), labels[rows], seed) for seed, rows in draws]
        means.append(np.mean(results, axis=0))
        print_row(name, means[-1])
    print_row("**mean**", np.mean(means, axis=0))


if __name__ == "__main__":
    main()
