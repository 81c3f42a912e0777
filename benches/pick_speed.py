"""What the default ranking costs, beside the paper's and `prototypes`.

python benches/pick_speed.py --data FOLDER
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from datasets import Array, Datasets
from sklearn.datasets import load_digits
from timing import median_time

import repsel


def cases(data: Datasets) -> Iterator[tuple[str, Array, bool]]:
    """A name, the samples, and whether the paper's ranking ends in reasonable time at any k."""
    yield "UCI digits", load_digits().data, True
    yield "ORL", data.archive("orl32")["X"], True
    yield "COIL-20", data.archive("coil20")["X"], True
    yield "USPS", data.usps()[0][:2000], True
    yield "CIFAR-10", data.archive("embeddings/cifar10")["X"][:3000].astype(np.float32), True
    rng, time = np.random.default_rng(0), np.linspace(0, 1, 3000)[:, None]
    yield "Gaussian", rng.normal(size=(10_000, 10)), False
    yield "random walk", rng.normal(size=(3000, 64)).cumsum(axis=0), False
    yield "sine waves", np.sin(time * rng.uniform(1, 30, 32) + rng.uniform(0, 6, 32)), False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with usps.npz")
    print("| data | beside | k = 10 | k = n/10 | k = n/2 |\n|---|---|---|---|---|")
    for name, X, by_norm in cases(Datasets(parser.parse_args().data)):
        peer = partial(repsel.select, ranking="norm") if by_norm else repsel.prototypes
        cells = []
        for k in 10, len(X) // 10, len(X) // 2:
            ours, theirs = (
                median_time(partial(f, X, k), budget=0.3) for f in (repsel.select, peer)
            )
            cells.append(f"{1000 * ours:,.0f} ms, {ours / theirs:.2f}")
        beside = "`ranking = norm`" if by_norm else "`prototypes`"
        print(
            f"| {name}, {len(X):,} x {X.shape[1]:,} | {beside} | {' | '.join(cells)} |", flush=True
        )


if __name__ == "__main__":
    main()
