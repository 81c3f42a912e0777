"""`prototypes` beside FasterPAM and OneBatchPAM, and its growth to a million samples."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import kmedoids
import numpy as np
from datasets import Array, Datasets, draw
from onebatch import OneBatchPAM
from timing import Row, median_time, peak_megabytes

import repsel

PICKS = 100
# FasterPAM needs all n x n distances.
MAX_FASTERPAM = 10_000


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


def fasterpam(X: Array, k: int, threads: int) -> Array:
    picks = kmedoids.fasterpam(distance_matrix(X), k, random_state=0, n_cpu=threads).medoids
    return np.asarray(picks, np.intp)


def onebatchpam(X: Array, k: int) -> Array:
    return np.asarray(OneBatchPAM(k, random_state=0).fit(X).medoid_indices_)


def timed(pick: Callable[[], Array], X: Array) -> tuple[float, float]:
    """The seconds that `pick` takes, and the sum of distances to its picks."""
    picks: list[Array] = []
    seconds = median_time(lambda: picks.append(pick()))
    return seconds, float(repsel.assign(X, X[picks[0]]).distances.sum())


def beside_peers(name: str, X: Array, k: int) -> Iterator[Row]:
    seconds, cost = timed(lambda: repsel.prototypes(X, k).indices, X)
    peers = {"OneBatchPAM": timed(partial(onebatchpam, X, k), X)}
    if len(X) <= MAX_FASTERPAM:
        # Its threads meet at every candidate, so one can be quicker than all (-1).
        peers["FasterPAM"] = min(timed(partial(fasterpam, X, k, n), X) for n in (1, -1))
    case = f"{name}, {X.shape[0]:,} x {X.shape[1]}, k = {k}"
    for peer, (peer_seconds, peer_cost) in peers.items():
        note = f"sum of distances {cost / peer_cost - 1:+.2%}"
        yield Row("Prototypes", case, seconds, peer, peer_seconds, note=note)


def growth() -> Iterator[Row]:
    X = clusters(1_000_000)
    work = "Prototypes: growth"
    small, large = (median_time(partial(repsel.prototypes, X[:n], PICKS)) for n in (10**5, 10**6))
    yield Row(work, f"100,000 x 128, k = {PICKS}", small)
    setup = "import repsel, prototypes\nX = prototypes.clusters(1_000_000)"
    megabytes = peak_megabytes(setup, f"repsel.prototypes(X, {PICKS})")
    note = f"{large / small:.1f}x the time; {megabytes:.0f} MB beyond the input"
    yield Row(work, f"1,000,000 x 128, k = {PICKS}", large, note=note)
    alone = median_time(partial(repsel.prototypes, X, PICKS, threads=1))
    yield Row(work, "the same on one thread", alone, note=f"{alone / large:.2f}x the time")


def rows(data: Datasets) -> Iterator[Row]:
    images, _ = data.fashion()
    small = [(1000, 10), (1000, PICKS), (4000, PICKS)]
    for count, k in *small, (10_000, 10), (10_000, 1000), (50_000, PICKS):
        yield from beside_peers("Fashion-MNIST", draw(images, count).astype(np.float32), k)
        yield from beside_peers("clusters", clusters(count, 32), k)
    yield from growth()
