"""The weight graphs: exact beside scikit-learn, and approximate up to a million samples.

As a script, it prints the share of the exact edges that the approximate search finds.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from datasets import Array, Datasets, draw
from sklearn.neighbors import NearestNeighbors
from timing import Row, median_time

import repsel


def both_graphs(x: Array, **options: Any) -> tuple[Any, Any]:
    """Two calls, so two passes over the pairs; `select` builds both graphs in one."""
    return repsel.similarity_graph(x, **options), repsel.dissimilarity_graph(x, **options)


def peer_neighbors(x: Array, algorithm: str) -> None:
    """The nearest alone: scikit-learn has no search for the farthest."""
    NearestNeighbors(n_neighbors=2, algorithm=algorithm, n_jobs=-1).fit(x).kneighbors()


def shifted_images(images: Array, count: int) -> Array:
    """Up to 1,750,000 images, each moved by at most 2 pixels, on 128 principal axes."""
    axes = np.linalg.eigh(np.cov(images[:10_000].T))[1][:, -128:].astype(np.float32)
    squares = images.reshape(-1, 28, 28)
    shifts = sorted(itertools.product(range(-2, 3), repeat=2), key=lambda shift: math.hypot(*shift))
    parts = [
        np.roll(squares, shift, (1, 2)).reshape(images.shape) @ axes
        for shift in shifts[: -(-count // len(images))]
    ]
    return np.concatenate(parts)[:count]


def rows(data: Datasets) -> Iterator[Row]:
    images, _ = data.fashion()
    rng = np.random.default_rng(0)
    exact = [
        ("Fashion-MNIST", draw(images, 1_000), "brute"),
        ("Fashion-MNIST", draw(images, 20_000), "brute"),
        ("Gaussian", rng.standard_normal((20_000, 784)), "brute"),
        ("Gaussian", rng.standard_normal((200_000, 2)), "kd_tree"),
    ]
    for name, x, algorithm in exact:
        yield Row(
            "Both weight graphs, exact",
            f"{name}, {len(x):,} x {x.shape[1]}",
            median_time(partial(both_graphs, x)),
            f"scikit-learn ({algorithm}, nearest only)",
            median_time(partial(peer_neighbors, x, algorithm)),
        )

    many = shifted_images(images, 1_000_000)
    for count, search in [(100_000, "exact"), (100_000, "approximate"), (1_000_000, "approximate")]:
        seconds = median_time(partial(both_graphs, many[:count], neighbors=search))
        yield Row("Both weight graphs, large", f"{count:,} x 128", seconds, note=search)


def nearest_recall(x: Array, probes: int = 2_000) -> float:
    """Of the exact similarity edges at some random samples, the share that is found."""
    x = x - x.mean(axis=0, dtype=np.float64).astype(x.dtype)
    half_norms = np.einsum("ij,ij->i", x, x) / 2

    def two_nearest(owners: Array) -> Array:
        lists = []
        for part in np.array_split(owners, len(owners) // 100):
            scores = x[part] @ x.T - half_norms
            scores[np.arange(len(part)), part] = -np.inf
            first = scores.argmax(axis=1)
            scores[np.arange(len(part)), first] = -np.inf
            lists.append(np.column_stack([first, scores.argmax(axis=1)]))
        return np.concatenate(lists)

    owners = np.random.default_rng(0).choice(len(x), probes, replace=False)
    starts, ends = np.repeat(owners, 2), two_nearest(owners).ravel()
    mutual = (two_nearest(ends) == starts[:, None]).any(axis=1)
    found = repsel.similarity_graph(x, neighbors="approximate")
    return float(np.mean(found[starts[mutual], ends[mutual]] > 0))


def farthest_recall(x: Array) -> float:
    """The share of all the exact dissimilarity edges that is found."""
    exact, found = (repsel.dissimilarity_graph(x, neighbors=by) for by in ("exact", "approximate"))
    return float(exact.multiply(found).nnz / exact.nnz)


def print_recall() -> None:
    images, _ = Datasets().fashion()
    many = shifted_images(images, 1_000_000)
    noise = np.random.default_rng(0).standard_normal((120_000, 128), np.float32)
    centered = many[:120_000] - many.mean(axis=0)
    cases = {
        "shifted images": many[:120_000],
        "shifted images, unit length": centered / np.linalg.norm(centered, axis=1, keepdims=True),
        "Gaussian noise": noise,
    }
    print("| data | samples | similarity | dissimilarity |\n|---|---|---|---|")
    for name, x in cases.items():
        print(f"| {name} | {len(x):,} | {nearest_recall(x):.1%} | {farthest_recall(x):.1%} |")
    print(f"| shifted images | {len(many):,} | {nearest_recall(many):.1%} | not measured |")


if __name__ == "__main__":
    print_recall()
