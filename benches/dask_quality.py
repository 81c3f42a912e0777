"""What partitioning costs in quality. Prints the table of docs/dask.md.

python benches/dask_quality.py [--data FOLDER]
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import dask.array as da
import numpy as np
from datasets import Array, Datasets
from pick_quality import reconstruction_error
from prototypes import clusters
from sklearn.datasets import load_digits

import repsel


def by_class(X: Array, labels: Array) -> Array:
    return X[np.argsort(labels, kind="stable")]


def cases(data: Datasets) -> Iterator[tuple[str, Array, int, list[int]]]:
    """A name, the rows in their partitions' order, the number of partitions, and values of k."""
    yield "UCI digits, by class", by_class(*load_digits(return_X_y=True)), 4, [1, 5, 20, 40]
    digits, labels = data.usps()
    yield "USPS, by class", by_class(digits, labels), 10, [10, 30, 100]
    yield "USPS, as it comes", digits, 3, [1, 10, 100]
    objects = data.archive("coil20")
    yield "COIL-20, by class", by_class(objects["X"], objects["y"]), 3, [1, 3, 10, 30]
    yield "MUSK2, by molecule", data.archive("bags/musk2")["X"], 9, [1, 3, 10, 30]
    birds = data.archive("bags/birds_winter_wren")["X"]
    yield "Bird song, standardised, by recording", birds / birds.std(axis=0), 20, [1, 2, 8, 25]
    images, labels = (array[-12_000:] for array in data.fashion())
    yield "Fashion-MNIST, by class", by_class(images, labels), 12, [3, 30]
    yield "Gaussian clusters", clusters(50_000, 32), 4, [5, 20]


def excesses(X: Array, array: da.Array, k: int) -> list[float]:
    """How much worse the picks from `array` are than those from `X`, in the table's order."""
    split = reconstruction_error(X, repsel.dask.select(array, k).indices)
    picks = repsel.dask.prototypes(array, k).indices
    cost = repsel.prototypes(X, k, include=picks).cost / repsel.prototypes(X, k).cost
    return [split / reconstruction_error(X, repsel.select(X, k).indices) - 1, cost - 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder with usps.npz")
    print("| data | partitions | k | `select` | `prototypes` |")
    print("|---|---|---|---|---|")
    for name, X, partitions, counts in cases(Datasets(parser.parse_args().data)):
        array = da.from_array(X, chunks=(-(-len(X) // partitions), -1))
        columns = np.transpose([excesses(X, array, k) for k in counts])
        ranges = " | ".join(f"{column.min():+.1%} to {column.max():+.1%}" for column in columns)
        case = f"{name}, {len(X):,} x {X.shape[1]:,} | {partitions} | {', '.join(map(str, counts))}"
        print(f"| {case} | {ranges} |", flush=True)


if __name__ == "__main__":
    main()
