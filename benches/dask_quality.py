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
from outliers import reconstruction_error
from prototypes import clusters

import repsel


def cases(data: Datasets) -> Iterator[tuple[str, Array, int, list[int]]]:
    """A name, the rows in their partitions' order, the number of partitions, and values of k."""
    digits, labels = data.usps()
    yield "USPS, sorted by class", digits[np.argsort(labels, kind="stable")], 10, [10, 30, 100]
    yield "USPS, as it comes", digits, 3, [10, 100]
    images, labels = (array[:12_000] for array in data.fashion())
    yield "Fashion-MNIST, sorted by class", images[np.argsort(labels, kind="stable")], 12, [30]
    yield "Gaussian clusters", clusters(50_000, 32), 4, [20]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder with usps.npz")
    print("| data | partitions | k | `select`: reconstruction error | `prototypes`: distances |")
    print("|---|---|---|---|---|")
    for name, X, partitions, counts in cases(Datasets(parser.parse_args().data)):
        array = da.from_array(X, chunks=(-(-len(X) // partitions), -1))
        for k in counts:
            selections = repsel.dask.select(array, k), repsel.select(X, k)
            split, whole = (reconstruction_error(X, found.indices) for found in selections)
            picks = repsel.dask.prototypes(array, k).indices
            cost = repsel.prototypes(X, k, include=picks).cost / repsel.prototypes(X, k).cost
            case = f"{name}, {len(X):,} x {X.shape[1]} | {partitions} | {k}"
            print(f"| {case} | {split / whole - 1:+.1%} | {cost - 1:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
