"""`deduplicate` beside faiss's exact range search, and on a million rows."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from datasets import Array, Datasets
from timing import Row, median_time, peak_megabytes

import repsel

WORK = "Deduplication"
RADIUS = 0.3  # A cosine of 0.955.


def with_copies(count: int, dim: int) -> Array:
    """Random unit rows. The last tenth are the first, moved by 0.9 of the radius."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((count, dim), np.float32)
    for part in np.array_split(X, 100):
        part /= np.linalg.norm(part, axis=1, keepdims=True)
    X[-(count // 10) :] *= 0.9 * RADIUS
    X[-(count // 10) :] += X[: count // 10]
    return X


def beside_faiss(name: str, X: Array) -> Row:
    seconds = median_time(partial(repsel.deduplicate, X, RADIUS))
    index = faiss.IndexFlatL2(X.shape[1])
    index.add(X)
    start = time.perf_counter()
    starts, _, neighbors = index.range_search(X, RADIUS**2)
    peer_seconds = time.perf_counter() - start
    kept = np.zeros(len(X), bool)
    for row in range(len(X)):
        kept[row] = not kept[neighbors[starts[row] : starts[row + 1]]].any()
    differing = len(np.setxor1d(repsel.deduplicate(X, RADIUS).indices, np.flatnonzero(kept)))
    note = f"{kept.sum():,} kept; {differing} differ"
    return Row(
        WORK, f"{name}, {len(X):,} x {X.shape[1]}", seconds, "faiss", peer_seconds, note=note
    )


def million() -> Row:
    X, start = with_copies(1_000_000, 128), time.perf_counter()
    found = repsel.deduplicate(X, RADIUS)
    seconds = time.perf_counter() - start
    recall = np.mean(found.assignments[-100_000:] == found.assignments[:100_000])
    setup = ""
    setup += "import repsel, deduplicate\nX = deduplicate.with_copies(1_000_000, 128)"
    megabytes = peak_megabytes(setup, f"repsel.deduplicate(X, {RADIUS})")
    note = f"approximate: {recall:.2%} of the copies; {megabytes:.0f} MB beyond the input"
    return Row(WORK, "planted copies, 1,000,000 x 128", seconds, note=note)


def rows(data: Datasets) -> Iterator[Row]:
    X = with_copies(100_000, 384)
    yield beside_faiss("planted copies", X)
    for name, noise in ("copies", 0), ("near-copies", 0.01):
        mass = X[0] + np.float32(noise) * X
        yield Row(
            WORK,
            f"100,000 {name} of one row",
            median_time(partial(repsel.deduplicate, mass, RADIUS)),
        )
    yield million()
    yield beside_faiss("banking77", data.archive("embeddings/banking77")["X"].astype(np.float32))
