"""The shapes of data that are hardest to keep fast, each beside one f32 product X·Xᵀ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import kinds
import numpy as np
from datasets import Array, Datasets
from timing import Row, median_time, product_time

import repsel

CALLS: dict[str, Callable[[Array], object]] = {
    "select, k = 20": partial(repsel.select, k=20),
    "similarity_graph": repsel.similarity_graph,
    "dissimilarity_graph": repsel.dissimilarity_graph,
}


def beside_product(name: str, X: Array, calls: list[str]) -> Iterator[Row]:
    product = product_time(X)
    for call in calls:
        seconds = median_time(partial(CALLS[call], X), budget=4, most=3)
        case = f"{name}, {X.shape[0]:,} x {X.shape[1]:,}: {call}"
        yield Row(
            "Shapes", case, seconds, "X·Xᵀ", product, note=f"{seconds / product:.2f} products"
        )


def rows(data: Datasets) -> Iterator[Row]:
    rng, everything = np.random.default_rng(1), list(CALLS)
    for count, dim in (10_000, 384), (10_000, 768), (10_000, 1536), (4000, 3072):
        yield from beside_product("embeddings", kinds.embeddings(count, rng, dim), everything[:1])
    yield from beside_product("wide", kinds.wide(100_000, rng), everything)
    for count in 50_000, 100_000, 110_000:
        yield from beside_product("mixed units", kinds.mixed_units(count, rng), everything)
    for name in "cifar10", "banking77":
        X = data.archive(f"embeddings/{name}")["X"].astype(np.float32)
        yield from beside_product(name, X / np.linalg.norm(X, axis=1)[:, None], everything[:1])
