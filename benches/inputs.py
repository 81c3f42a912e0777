"""Sparse rows, half precision, precomputed distances and the cosine metric."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import kmedoids
import numpy as np
from datasets import Array, Datasets, draw
from kinds import texts
from prototypes import clusters, distance_matrix
from timing import Row, median_time, peak_megabytes

import repsel

PICKS = 100
VERBS = {
    "prototypes": partial(repsel.prototypes, k=PICKS),
    "similarity_graph": repsel.similarity_graph,
    "dissimilarity_graph": repsel.dissimilarity_graph,
    "select": partial(repsel.select, k=PICKS),
}


def tfidf() -> Any:
    return texts(20_000, np.random.default_rng(0), words=150)


def halves() -> Array:
    """1 GB of f16."""
    return clusters(1_000_000, 512).astype(np.float16)


def with_memory(work: str, case: str, X: Any, source: str, verb: str) -> Row:
    setup = f"import inputs\nX = inputs.{source}()"
    megabytes = peak_megabytes(setup, f"inputs.VERBS[{verb!r}](X)")
    seconds = median_time(partial(VERBS[verb], X))
    return Row(work, f"`{verb}`, {case}", seconds, note=f"{megabytes:.0f} MB beyond the input")


def precomputed(images: Array) -> Row:
    distances, losses = distance_matrix(draw(images, 10_000)), {}

    def ours() -> None:
        losses["ours"] = repsel.prototypes(distances, PICKS, metric="precomputed").cost

    def peer(threads: int) -> None:
        losses["peer"] = kmedoids.fasterpam(distances, PICKS, random_state=0, n_cpu=threads).loss

    seconds = median_time(ours, budget=1.5)
    peer_seconds = min(median_time(partial(peer, threads)) for threads in (1, -1))
    note = f"sum of distances {losses['ours'] / losses['peer'] - 1:+.2%}"
    case = "`prototypes`, distances among 10,000 Fashion-MNIST images"
    return Row("Inputs", case, seconds, "FasterPAM", peer_seconds, note=note)


def cosine(data: Datasets) -> Iterator[Row]:
    X = data.archive("embeddings/banking77")["X"].astype(np.float32)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    for name in ("prototypes", "similarity_graph", "select"):
        calls = [partial(VERBS[name], X, metric=metric) for metric in ("cosine", "euclidean")]
        # Taking turns, so that a drift in the machine's speed falls on both.
        seconds, plain = np.median([[median_time(call) for call in calls] for _ in range(3)], 0)
        yield Row("Cosine", f"`{name}`, 13,083 x 384 unit rows", seconds, "Euclidean", plain)


def rows(data: Datasets) -> Iterator[Row]:
    X = tfidf()
    case = f"20,000 x 90,000 TF-IDF with {X.nnz / 1e6:.1f} million nonzeros"
    for verb in VERBS:
        yield with_memory("Inputs", case, X, "tfidf", verb)
    yield with_memory("Inputs", "1,000,000 x 512 in f16", halves(), "halves", "prototypes")
    yield precomputed(data.fashion()[0])
    yield from cosine(data)
