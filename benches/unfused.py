"""SSDS with edges that break, and SMRS, beside the paper's FISTA, both to a gap of 1e-4."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from datasets import Array, Datasets, draw
from lasso_peers import lambda_max
from timing import Row, median_time

import repsel

COUNT = 500
# FISTA is stopped at this multiple of the fast solver's time.
CAP = 60


def fista_time(X: Array, options: dict[str, Any], cap: float) -> float | None:
    start = time.perf_counter()

    def stop_at_cap(_stage: str, _fraction: float) -> None:
        if time.perf_counter() - start > cap:
            raise TimeoutError

    try:
        repsel.select(X, solver="fista", progress=stop_at_cap, **options)
    except TimeoutError:
        return None
    return time.perf_counter() - start


def settings(X: Array) -> dict[str, dict[str, Any]]:
    penalty = lambda_max(X - X.mean(axis=0)) / 10
    weak = {
        f"λ2 = λ3 = {share} λ1": {"lambda2": share * penalty, "lambda3": share * penalty}
        for share in (0.1, 0.01)
    }
    return weak | {
        "10 neighbours": {"n_similar": 10, "n_dissimilar": 10},
        "α = 300": {"alpha": 300},
        "SMRS": {"method": "smrs"},
    }


def rows(data: Datasets) -> Iterator[Row]:
    for name, load in ("Fashion-MNIST", data.fashion), ("USPS", data.usps):
        X = draw(load()[0], COUNT, seed=1)
        for label, setting in settings(X).items():
            options = setting | {"ranking": "norm"}
            found = repsel.select(X, **options)
            if not found.converged:
                raise RuntimeError(f"repsel missed the gap on {name} with {label}")
            seconds = median_time(partial(repsel.select, X, **options), budget=1)
            paper = fista_time(X, options, CAP * seconds)
            yield Row(
                "Partly fused SSDS, and SMRS",
                f"{name}, {COUNT} x {X.shape[1]}, {label}",
                seconds,
                "fista",
                paper or CAP * seconds,
                peer_capped=paper is None,
                note=f"{found.iterations} iterations",
            )
