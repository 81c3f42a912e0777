"""Each feature through each language, beside Rust.

Install each package first, and make it findable through PKG_CONFIG_PATH with LD_LIBRARY_PATH,
R_LIBS and OCTAVE_PATH. A language that cannot run is left out, with its error.

Each language's program takes a folder, the samples' rows and columns, and the frames' height and
width. The folder holds `samples`, column-major f64, and `frames`, packed RGB. The program prints a
line for each feature: its name and its median seconds.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from datasets import Array, Datasets, draw
from timing import Row

HERE = Path(__file__).resolve().parent
# The languages take turns, so that a slow spell of the machine hits them all.
ROUNDS = 3
COMMANDS = {
    "Rust": "cargo bench --quiet --bench wrapper_rust --",
    "C++": "{folder}/cpp",
    "Python": f"{sys.executable} wrapper_python.py",
    "R": "Rscript wrapper_r.R",
    "Octave": "octave --no-gui --quiet wrapper_octave.m",
}
BUILD = "c++ -O2 -std=c++17 wrapper_cpp.cpp -o {folder}/cpp $(pkg-config --cflags --libs repsel)"


def inputs(data: Datasets) -> Iterator[tuple[Array, Array]]:
    """Samples and frames: small, wide, medium, and large and tall."""
    images, _ = data.fashion()
    clip = "bigbuckbunny.mp4"
    yield np.random.default_rng(1).random((100, 10)), data.frames(clip, 64, 36)[:25]
    yield draw(images, 800, seed=2).reshape(200, -1), data.frames(clip, 320, 180)
    yield draw(images, 1000, seed=3), data.frames(clip, 640, 360)
    shrunk = draw(images, 10_000, seed=4).reshape(-1, 7, 4, 7, 4).mean(axis=(2, 4))
    yield shrunk.reshape(-1, 49), data.frames(clip, 1920, 1080)[::2]


def run(command: str, folder: str) -> list[list[str]]:
    command = command.format(folder=folder)
    done = subprocess.run(command, shell=True, cwd=HERE, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stderr, file=sys.stderr)
    return [line.split() for line in done.stdout.splitlines()]


def rows(data: Datasets) -> Iterator[Row]:
    times: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        run(BUILD, folder)
        for X, frames in inputs(data):
            X.T.tofile(f"{folder}/samples")
            frames.tofile(f"{folder}/frames")
            (count, features), (length, height, width, _) = X.shape, frames.shape
            arguments = f"{folder} {count} {features} {height} {width}"
            for language, command in ROUNDS * list(COMMANDS.items()):
                for feature, seconds in run(f"{command} {arguments}", folder):
                    size = f"{count:,} x {features:,}"
                    size = f"{length} of {width}x{height}" if feature == "keyframes" else size
                    times[feature, size][language].append(float(seconds))
    for (feature, size), found in sorted(times.items(), key=lambda item: item[0][0]):
        rust = statistics.median(found.pop("Rust"))
        for language, each in found.items():
            case = f"{feature}, {size}, {language}"
            yield Row(
                "Each feature through each wrapper", case, statistics.median(each), "Rust", rust
            )
