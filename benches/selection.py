"""SDS and SSDS beside the faster MultiTaskLasso, all to a relative duality gap of 1e-4."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from functools import partial

import numpy as np
from datasets import Array, Datasets, draw
from lasso_peers import GAP, fastest_peer, lambda_max, sds_gap
from sklearn.datasets import load_digits, load_sample_images
from sklearn.feature_extraction.image import extract_patches_2d
from timing import Row, median_time

import repsel

ALPHAS = [2, 10, 30]
# Each peer is stopped after this many seconds, or at this multiple of our time if that is sooner.
MAX_SECONDS = 20
MAX_RATIO = 1000


def patches(count: int, side: int) -> Array:
    """Square patches in colour, at random places in scikit-learn's two photographs."""
    cut = partial(extract_patches_2d, patch_size=(side, side), max_patches=count // 2)
    return np.vstack([cut(photo, random_state=0) for photo in load_sample_images().images])


def collections(data: Datasets) -> Iterator[tuple[str, Array]]:
    """The solver was tuned on other rows of the first two, and on none of the rest."""
    yield "UCI digits", load_digits().data[-1000:]
    yield "COIL-20", draw(data.archive("coil20")["X"], 300)
    yield "ORL", data.archive("orl32")["X"]
    yield "photo patches", patches(500, 8)
    yield "cartoon.mp4", data.frames("cartoon.mp4", 16, 16)[:300]
    yield "cooking1.mp4", data.frames("cooking1.mp4", 32, 32)[:250]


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
    peer = fastest_peer(centered, penalty, min(MAX_SECONDS, MAX_RATIO * max(seconds)))
    case = f"{name}, {len(X):,} x {X.shape[1]:,}, α = {alpha}"
    row = Row("SDS", case, seconds[0], *peer, note=f"{len(plain.support)} rows")
    work, note = "SSDS, graphs included", f"{len(full.support)} rows"
    return row, dataclasses.replace(row, work=work, seconds=seconds[1], note=note)


def rows(data: Datasets) -> Iterator[Row]:
    later = []
    for name, samples in collections(data):
        X = samples.reshape(len(samples), -1).astype(np.float64)
        for alpha in ALPHAS:
            sds, ssds = compare(name, X, alpha)
            later.append(ssds)
            yield sds
    yield from later
