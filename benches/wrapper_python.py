"""Times each feature through Python. wrappers.py describes the arguments and the output."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from timing import median_time

import repsel

Result = TypeVar("Result")


def time(name: str, call: Callable[[], Result]) -> Result:
    """Prints the median time of the calls after the first, whose result it returns."""
    result = call()
    print(name, median_time(call, budget=0.15, most=51))
    return result


def main(folder: str, rows: int, cols: int, height: int, width: int) -> None:
    X = np.fromfile(f"{folder}/samples").reshape(rows, cols, order="F")
    time("select", lambda: repsel.select(X, 10))
    time("prototypes", lambda: repsel.prototypes(X, 10))
    time("deduplicate", lambda: repsel.deduplicate(X))
    picks = X[:10]
    time("assign", lambda: repsel.assign(X, picks))
    graph = time("similarity_graph", lambda: repsel.similarity_graph(X))
    time("prox_tv", lambda: repsel.prox_tv(X[:, 0], graph))

    ids, labels = np.arange(rows) * 50 // rows, np.arange(50) % 2
    model = time("fit", lambda: repsel.BagClassifier().fit(X, labels, bag_ids=ids))
    time("predict", lambda: model.predict(X, bag_ids=ids))

    frames = np.fromfile(f"{folder}/frames", np.uint8).reshape(-1, height, width, 3)
    time("keyframes", lambda: repsel.keyframes(frames))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
