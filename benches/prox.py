"""The total-variation prox beside proxTV (pip `prox-tv`, which needs Debian's liblapacke-dev)."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from datasets import Array, Datasets, MissingDataError
from sklearn.datasets import load_sample_image
from timing import Row, median_time

import repsel

THREADS = 2
NOISE = 0.1
IMAGE_WEIGHTS = [0.02, 0.05, 0.1, 0.2]
# The peer iterates on images. It runs until its objective is this close to the exact one.
ACCURACY = 1e-6
MAX_ITERATIONS = 1024
CHAIN_NODES = 1_000_000
CHAIN_WEIGHTS = [0.03, 0.3, 3.0]
GROWTH_NODES = [100_000, 1_000_000]
GROWTH_GRIDS = [(46, 46, 47), (100, 100, 100)]
# On noise, these fuse a few neighbours, most nodes, and nearly all.
GROWTH_WEIGHTS = [0.1, 0.3, 0.5]


def rows(data: Datasets) -> Iterator[Row]:
    yield from growth_rows()
    try:
        peer = importlib.import_module("prox_tv")
    except ImportError:
        raise MissingDataError("prox-tv is not installed") from None
    yield from image_rows(peer)
    yield from chain_rows(peer)


def grid_edges(shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Joins each node to the next along every axis."""
    nodes = np.arange(np.prod(shape)).reshape(shape)
    lines = [np.moveaxis(nodes, axis, 0) for axis in range(nodes.ndim)]
    i = np.concatenate([line[:-1].ravel() for line in lines])
    j = np.concatenate([line[1:].ravel() for line in lines])
    return i, j


def growth_rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    graphs = {
        "3-D grid": [
            repsel.Graph(int(np.prod(shape)), *grid_edges(shape)) for shape in GROWTH_GRIDS
        ],
        "random graph": [repsel.Graph(n, *rng.integers(n, size=(2, 3 * n))) for n in GROWTH_NODES],
    }
    for name, pair in graphs.items():
        signals = [rng.normal(size=graph.n_nodes) for graph in pair]
        for weight in [0, *GROWTH_WEIGHTS]:
            calls = [
                partial(repsel.prox_tv, z, g, weight) for z, g in zip(signals, pair, strict=True)
            ]
            small, large = (median_time(call) for call in calls)
            # The call with no weight only analyses the graph.
            if weight:
                note = f"{large / small:.1f}x the time of {pair[0].n_nodes:,}"
                case = f"{name}, weight {weight}"
                yield Row("TV prox, noise on 1,000,000 nodes, graph reused", case, large, note=note)


def image_rows(peer: Any) -> Iterator[Row]:
    grey = load_sample_image("china.jpg").mean(axis=2) / 255
    image = grey + np.random.default_rng(0).normal(0, NOISE, grey.shape)
    for weight in IMAGE_WEIGHTS:
        yield image_row(peer, image, weight)


def image_row(peer: Any, image: Array, weight: float) -> Row:
    i, j = grid_edges(image.shape)

    def ours() -> Array:
        graph = repsel.Graph(image.size, i, j)
        return repsel.prox_tv(image.ravel(), graph, weight, threads=THREADS).reshape(image.shape)

    def objective(q: Array) -> float:
        variation = sum(np.abs(np.diff(q, axis=axis)).sum() for axis in (0, 1))
        return float(0.5 * np.square(q - image).sum() + weight * variation)

    def is_accurate(iterations: int) -> bool:
        excess = objective(theirs(iterations)) / optimum - 1
        assert excess > -1e-12, "the peer found a lower objective"
        return excess <= ACCURACY

    theirs = partial(peer.tv1_2d, np.asfortranarray(image), weight, THREADS)
    optimum = objective(ours())
    needed = fewest_iterations(is_accurate)
    iterations = needed or MAX_ITERATIONS
    return Row(
        "TV prox, noisy 640 x 427 image, graph set-up included",
        f"weight {weight}",
        median_time(ours, budget=1.5),
        "proxTV tv1_2d",
        median_time(partial(theirs, iterations)),
        peer_capped=needed is None,
        note=f"the peer ran {iterations} iterations",
    )


def fewest_iterations(is_enough: Callable[[int], bool]) -> int | None:
    """The least count that is enough, to within an eighth, or None past MAX_ITERATIONS."""
    enough = 8
    while not is_enough(enough):
        if enough >= MAX_ITERATIONS:
            return None
        enough *= 2
    for step in (enough // 4, enough // 8, enough // 16):
        if step and is_enough(enough - step):
            enough -= step
    return enough


def chain_rows(peer: Any) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    steps = np.repeat(rng.random(CHAIN_NODES // 1000), 1000)
    z = steps + rng.normal(0, NOISE, CHAIN_NODES)
    edge_weights = rng.uniform(0.5, 1.5, CHAIN_NODES - 1)
    nodes = np.arange(CHAIN_NODES)
    new_graph = partial(repsel.Graph, CHAIN_NODES, nodes[:-1], nodes[1:], edge_weights)
    graph = new_graph()

    def with_set_up(weight: float) -> Array:
        return repsel.prox_tv(z, new_graph(), weight, threads=THREADS)

    def reusing(weight: float) -> Array:
        return repsel.prox_tv(z, graph, weight, threads=THREADS)

    for work, ours in [("graph set-up included", with_set_up), ("graph reused", reusing)]:
        for weight in CHAIN_WEIGHTS:
            theirs = partial(peer.tv1w_1d, z, weight * edge_weights)
            np.testing.assert_allclose(ours(weight), theirs(), rtol=0, atol=1e-8)
            yield Row(
                f"TV prox, weighted chain of 1,000,000, {work}",
                f"weight {weight}",
                median_time(partial(ours, weight)),
                "proxTV tv1w_1d",
                median_time(theirs),
            )
