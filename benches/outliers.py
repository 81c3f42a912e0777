"""How many picks are foreign images mixed into the ORL faces? Prints docs/outliers.md's tables.

python benches/outliers.py --data FOLDER
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from datasets import Array, Datasets, draw
from sklearn.datasets import load_digits, load_sample_images

import repsel

PICKS, DRAWS, SIDE = 30, 3, 32
# Added to 400 faces, these are 5%, 17%, 23%, 29% and 33% of the data.
COUNTS = [21, 80, 120, 160, 200]
THRESHOLD = 3.5
METHODS: dict[str, dict[str, Any]] = {
    "SMRS": {"method": "smrs"},
    "SDS": {"method": "sds"},
    "SSDS": {},
    "SSDS, `reject_outliers`": {"reject_outliers": True},
}


def unit_length(images: Array) -> Array:
    return images / np.linalg.norm(images.astype(float), axis=1, keepdims=True)


def resized(images: Any) -> Array:
    size = SIDE, SIDE
    return np.array([cv2.resize(x, size, interpolation=cv2.INTER_AREA).ravel() for x in images])


def photo_patches(count: int, rng: np.random.Generator) -> Array:
    photos = [photo.mean(axis=2) for photo in load_sample_images().images]

    def patch() -> Array:
        photo, side = photos[rng.integers(len(photos))], rng.integers(2 * SIDE, 10 * SIDE)
        top, left = (rng.integers(extent - side) for extent in photo.shape)
        return photo[top : top + side, left : left + side]

    return resized(patch() for _ in range(count))


def foreign_images(data: Datasets, count: int = 1000) -> dict[str, Array]:
    """A stock of each kind of outlier, with the faces' size."""
    rng = np.random.default_rng(0)
    kinds = {
        "objects": draw(data.archive("coil20")["X"], count),
        "clothes": resized(draw(data.fashion()[0], count).reshape(-1, 28, 28)),
        "digits": resized(draw(data.usps()[0], count).reshape(-1, 16, 16) + 1),
        "photo patches": photo_patches(count, rng),
        "noise": rng.random((count, SIDE * SIDE)),
    }
    return kinds | {"all five": np.vstack(list(kinds.values()))}


def outlier_shares(faces: Array, stock: Array, count: int, draws: int = DRAWS) -> Array:
    """For each method, the mean % of its picks that are among `count` added outliers."""
    shares = []
    for seed in range(draws):
        X = unit_length(np.vstack([faces, draw(stock, count, seed)]))
        picks = [repsel.select(X, PICKS, **options).indices for options in METHODS.values()]
        shares.append(100 * np.mean(np.array(picks) >= len(faces), axis=1))
    return np.mean(shares, axis=0)


def print_mixed(data: Datasets) -> None:
    faces = data.archive("orl32")["X"]
    shares = " | ".join(f"{count / len(faces):.0%} added" for count in COUNTS)
    print(f"Each cell: {' / '.join(METHODS)}\n\n| outliers | {shares} |")
    print("|---" * (1 + len(COUNTS)) + "|")
    for kind, stock in foreign_images(data).items():
        cells = (outlier_shares(faces, stock, count) for count in COUNTS)
        texts = ("{:.0f} / {:.0f} / {:.0f} / **{:.1f}**".format(*cell) for cell in cells)
        print(f"| {kind} | {' | '.join(texts)} |", flush=True)


def reconstruction_error(X: Array, picks: Array) -> float:
    """The squared distances from the centred samples to the span of the picks."""
    centered = X - X.mean(axis=0)
    basis, _ = np.linalg.qr(centered[picks].T)
    return float(np.sum(centered**2) - np.sum((centered @ basis) ** 2))


def print_clean(data: Datasets) -> None:
    sets: dict[str, Callable[[], Array]] = {
        "ORL faces, unit length": lambda: unit_length(data.archive("orl32")["X"]),
        "COIL-20": lambda: data.archive("coil20")["X"].astype(float),
        "USPS, 2,000": lambda: draw(data.usps()[0], 2000),
        "Fashion-MNIST, 2,000": lambda: draw(data.fashion()[0], 2000),
        "UCI digits": lambda: load_digits().data,
    }
    print(f"\n| clean data | rejected | picks in common, of {PICKS} | reconstruction error |")
    print("|---|---|---|---|")
    for name, load in sets.items():
        X = load()
        plain, guarded = (repsel.select(X, PICKS, reject_outliers=on) for on in (False, True))
        rejected = np.mean(guarded.outlier_scores > THRESHOLD)
        common = len(np.intersect1d(plain.indices, guarded.indices))
        before, after = (reconstruction_error(X, found.indices) for found in (plain, guarded))
        print(f"| {name} | {rejected:.1%} | {common} | {after / before - 1:+.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with orl32.npz")
    data = Datasets(parser.parse_args().data)
    print_mixed(data)
    print_clean(data)


if __name__ == "__main__":
    main()
