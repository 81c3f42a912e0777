"""Every verb with its defaults, on every kind of data, at sizes a factor of ten apart.

python benches/sweep.py [--seed N] [--sizes N ...] [--kinds NAME ...] [--verbs NAME ...] ROWS.jsonl

Each cell is appended to ROWS.jsonl, which plot.py draws. It runs on Linux.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from kinds import KINDS
from scipy import sparse
from timing import PeakMemory, median_time, product_time

import repsel

# A call is cancelled after this many seconds.
PATIENCE = 20


def graphs(X: Any) -> None:
    repsel.similarity_graph(X)
    repsel.dissimilarity_graph(X)


def bags(X: Any) -> None:
    """Bags of ten rows, labelled by whether one of them is far along some direction."""
    place = X @ np.random.default_rng(0).standard_normal(X.shape[1]).astype(np.float32)
    farthest = place.reshape(-1, 10).max(axis=1)
    repsel.BagClassifier().fit(X, farthest > np.median(farthest), np.arange(X.shape[0]) // 10)


VERBS: dict[str, Callable[[Any], object]] = {
    "select": repsel.select,
    "select, k = 10": lambda X: repsel.select(X, 10),
    "select, k = n/10": lambda X: repsel.select(X, X.shape[0] // 10),
    "prototypes, k = 10": lambda X: repsel.prototypes(X, 10),
    "prototypes, k = n/10": lambda X: repsel.prototypes(X, X.shape[0] // 10),
    "both graphs": graphs,
    "outlier_scores": repsel.outlier_scores,
    "deduplicate": repsel.deduplicate,
    "assign, to n/10": lambda X: repsel.assign(X, X[::10]),
    "keyframes": repsel.keyframes,
    "BagClassifier": bags,
}
DENSE_ONLY = {"keyframes", "BagClassifier"}


@dataclasses.dataclass(frozen=True)
class Cell:
    verb: str
    kind: str
    size: int
    seconds: float
    finished: bool
    product_seconds: float
    megabytes: float
    # The longest that Ctrl-C would have waited.
    longest_wait: float


@contextmanager
def heartbeat() -> Iterator[list[float]]:
    """The times at which Python could have handled a signal. It cancels a call that goes on."""
    beats = [time.perf_counter()]

    def beat(*_: object) -> None:
        beats.append(time.perf_counter())
        if beats[-2] <= beats[0] + PATIENCE < beats[-1]:
            raise TimeoutError

    signal.signal(signal.SIGALRM, beat)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    with suppress(TimeoutError):
        yield beats
    signal.setitimer(signal.ITIMER_REAL, 0)
    beats.append(time.perf_counter())


def cells(kind: str, size: int, verbs: list[str], seed: int) -> Iterator[Cell]:
    X = KINDS[kind](size, np.random.default_rng(seed))
    product_seconds = product_time(X)
    for verb in verbs:
        if sparse.issparse(X) and verb in DENSE_ONLY:
            continue
        call = partial(VERBS[verb], X)
        with PeakMemory() as memory, heartbeat() as beats:
            call()
        seconds = beats[-1] - beats[0]
        finished = seconds <= PATIENCE
        if seconds < 0.1:
            seconds = median_time(call, budget=0.1, rest=0)
        wait = float(np.diff(beats).max())
        yield Cell(verb, kind, size, seconds, finished, product_seconds, memory.megabytes, wait)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--verbs", nargs="+", choices=VERBS, default=list(VERBS))
    arguments = parser.parse_args()
    for size in arguments.sizes:
        for kind in arguments.kinds:
            for cell in cells(kind, size, arguments.verbs, arguments.seed):
                with arguments.rows.open("a") as rows:
                    print(json.dumps(dataclasses.asdict(cell)), file=rows)


if __name__ == "__main__":
    main()
