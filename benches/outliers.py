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
from pick_quality import unit_length
from sklearn.datasets import load_breast_cancer, load_digits, load_sample_images, make_blobs

import repsel

PICKS, DRAWS, SIDE = 30, 3, 32
# Added to 400 faces, these are 5%, 17%, 23%, 29% and 33% of the data.
COUNTS = [21, 80, 120, 160, 200]
THRESHOLD = 3.5
METHODS: dict[str, dict[str, Any]] = {
    "SMRS": {"method": "smrs", "ranking": "norm"},
    "SDS": {"method": "sds", "ranking": "norm"},
    "SSDS": {"ranking": "norm"},
    "SSDS, `reject_outliers`": {"ranking": "norm", "reject_outliers": True},
    "default": {},
    "default, `reject_outliers`": {"reject_outliers": True},
}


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
        form = "{:.0f} / {:.0f} / {:.0f} / {:.0f}; **{:.0f} / {:.0f}**"
        texts = (form.format(*cell) for cell in cells)
        print(f"| {kind} | {' | '.join(texts)} |", flush=True)


def print_clean(data: Datasets) -> None:
    rng = np.random.default_rng(0)
    sets: dict[str, Callable[[], Array]] = {
        "ORL faces, unit length": lambda: unit_length(data.archive("orl32")["X"]),
        "COIL-20": lambda: data.archive("coil20")["X"].astype(float),
        "USPS, 2,000": lambda: draw(data.usps()[0], 2000),
        "Fashion-MNIST, 2,000": lambda: draw(data.fashion()[0], 2000),
        "UCI digits": lambda: load_digits().data,
        "CIFAR-10, 2,000": lambda: draw(data.archive("embeddings/cifar10")["X"], 2000),
        "Scenes-15, 2,000": lambda: draw(data.archive("embeddings/scenes15")["X"], 2000),
        "Banking77, 2,000": lambda: draw(data.archive("embeddings/banking77")["X"], 2000),
        "clusters of 700 and 300": lambda: make_blobs([700, 300], 16, random_state=0)[0],
        "whole numbers, 5,000 x 3": lambda: rng.integers(0, 10, (5000, 3)),
        "breast tumours (skewed)": lambda: load_breast_cancer().data,
        "log-normal, 2,000 x 5 (skewed)": lambda: rng.lognormal(size=(2000, 5)),
    }
    print("\n| clean data | scored as outliers |\n|---|---|")
    for name, load in sets.items():
        print(f"| {name} | {np.mean(repsel.outlier_scores(load()) > THRESHOLD):.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with orl32.npz")
    data = Datasets(parser.parse_args().data)
    print_mixed(data)
    print_clean(data)


if __name__ == "__main__":
    main()
