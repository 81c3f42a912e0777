"""SDS and SSDS beside the faster MultiTaskLasso, all to a relative duality gap of 1e-4."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from functools import partial

import numpy as np
from datasets import Array, Datasets, draw
from lasso_peers import GAP, fastest_peer, lambda_max, sds_gap
from timing import Row, median_time

import repsel

COUNTS = [250, 500, 1000, 2000]
ALPHAS = [2, 10, 30]


def peer_cap(seconds: float) -> float:
    """A peer gets 500 times SSDS's time, but past 20 seconds only 250 times."""
    return max(250 * seconds, min(500 * seconds, 20))


def collections(data: Datasets) -> Iterator[tuple[str, Array]]:
    frames = data.frames("bikes.mp4", 32, 32)
    yield "bikes.mp4", frames.reshape(len(frames), -1).astype(np.float64)
    for name, load in ("Fashion-MNIST", data.fashion), ("USPS", data.usps):
        images, _ = load()
        for count in COUNTS:
            yield name, draw(images, count, seed=count)


def compare(name: str, X: Array, alpha: float) -> tuple[Row, Row]:
    """The rows for SDS and for SSDS, which share the peer's time on SDS."""
    centered = X - X.mean(axis=0)
    penalty = lambda_max(centered) / alpha
    solve = partial(repsel.select, X, alpha=alpha, ranking="norm")
    sds, ssds = (partial(solve, method=m) for m in ("sds", "ssds"))
    plain, full = sds(), ssds()
    coefficients = np.zeros((len(X), len(X)))
    coefficients[plain.support] = plain.coefficients
    if not (sds_gap(centered, coefficients, penalty) <= GAP and full.converged):
        raise RuntimeError(f"repsel missed the gap on {name} at alpha = {alpha}")

    seconds = median_time(sds, budget=1), median_time(ssds, budget=1)
    peer = fastest_peer(centered, penalty, peer_cap(max(seconds)))
    case = f"{name}, {len(X):,} x {X.shape[1]:,}, α = {alpha}"
    row = Row("SDS", case, seconds[0], *peer, note=f"{len(plain.support)} rows")
    work, note = "SSDS, graphs included", f"{len(full.support)} rows"
    return row, dataclasses.replace(row, work=work, seconds=seconds[1], note=note)


def rows(data: Datasets) -> Iterator[Row]:
    later = []
    for name, X in collections(data):
        for alpha in ALPHAS:
            sds, ssds = compare(name, X, alpha)
            later.append(ssds)
            yield sds
    yield from later
