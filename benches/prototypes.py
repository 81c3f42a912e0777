"""`prototypes` beside FasterPAM, and its growth to a million samples."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial

import kmedoids
import numpy as np
from datasets import Array, Datasets, draw
from timing import Row, median_time, peak_megabytes

import repsel

PICKS = 100


def clusters(count: int, dim: int = 128) -> Array:
    """300 overlapping Gaussian clusters of unequal sizes, in f32."""
    rng = np.random.default_rng(0)
    centers = rng.standard_normal((300, dim), np.float32)
    shares = rng.dirichlet(np.ones(len(centers)))
    X = rng.standard_normal((count, dim), np.float32)
    for part in np.array_split(X, 1 + count // 10_000):
        part += centers[rng.choice(len(centers), len(part), p=shares)]
    return X


def distance_matrix(X: Array) -> Array:
    """The quickest way in NumPy: one symmetric f32 product, finished in place."""
    centered = (X - X.mean(axis=0)).astype(np.float32)
    matrix = centered @ centered.T
    norms = matrix.diagonal().copy()
    for start in range(0, len(X), 32):
        rows = matrix[start : start + 32]
        rows *= -2
        rows += norms
        rows += norms[start : start + 32, None]
        np.sqrt(np.maximum(rows, 0, out=rows), out=rows)
    return matrix


def beside_fasterpam(name: str, X: Array, k: int) -> Row:
    ours: list[float] = []
    theirs: list[float] = []

    def peer(threads: int) -> None:
        theirs.append(kmedoids.fasterpam(distance_matrix(X), k, random_state=0, n_cpu=threads).loss)

    seconds = median_time(lambda: ours.append(repsel.prototypes(X, k).cost), budget=1.5)
    # Its threads meet at every candidate, so one can be quicker than all (-1).
    peer_seconds = min(median_time(partial(peer, threads)) for threads in (1, -1))
    case = f"{name}, {X.shape[0]:,} x {X.shape[1]}, k = {k}"
    note = f"sum of distances {ours[0] / theirs[0] - 1:+.2%}"
    return Row("Prototypes", case, seconds, "FasterPAM", peer_seconds, note=note)


def growth() -> Iterator[Row]:
    X = clusters(1_000_000)
    work = "Prototypes: growth"
    small, large = (median_time(partial(repsel.prototypes, X[:n], PICKS)) for n in (10**5, 10**6))
    yield Row(work, f"100,000 x 128, k = {PICKS}", small)
    setup = f"import sys\nsys.path[:0] = {sys.path}\n"
    setup += "import repsel, prototypes\nX = prototypes.clusters(1_000_000)"
    megabytes = peak_megabytes(setup, f"repsel.prototypes(X, {PICKS})")
    note = f"{large / small:.1f}x the time; {megabytes:.0f} MB beyond the input"
    yield Row(work, f"1,000,000 x 128, k = {PICKS}", large, note=note)
    alone = median_time(partial(repsel.prototypes, X, PICKS, threads=1))
    yield Row(work, "the same on one thread", alone, note=f"{alone / large:.2f}x the time")


def rows(data: Datasets) -> Iterator[Row]:
    yield beside_fasterpam("clusters", clusters(100, 10), 10)
    yield beside_fasterpam("clusters", clusters(5000, 2), PICKS)
    yield beside_fasterpam("clusters", clusters(10_000), PICKS)
    images, _ = data.fashion()
    for count, k in (1000, PICKS), (4000, 10), (4000, 1000), (10_000, PICKS):
        yield beside_fasterpam("Fashion-MNIST", draw(images, count), k)
    yield from growth()
