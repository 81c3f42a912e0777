"""The same call through each language, beside Rust.

Install each package first, and make it findable through PKG_CONFIG_PATH with LD_LIBRARY_PATH,
R_LIBS and OCTAVE_PATH. A language that cannot run is left out.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from datasets import Datasets, draw
from timing import Row, median_time

import repsel

HERE = Path(__file__).resolve().parent
# The languages take turns, so that a slow spell of the machine hits them all.
ROUNDS = 3


def commands(folder: str) -> dict[str, str]:
    """Each prints the median seconds of the call, given a file and the matrix's shape."""
    build = (
        f"c++ -O2 -std=c++17 wrapper_cpp.cpp -o {folder}/cpp $(pkg-config --cflags --libs repsel)"
    )
    return {
        "Rust": "cargo bench --quiet --bench wrapper_rust --",
        "C++": f"{build} && {folder}/cpp",
        "Python": f"{sys.executable} wrappers.py",
        "R": "Rscript wrapper_r.R",
        "Octave": "octave --no-gui --quiet wrapper_octave.m",
    }


def run(command: str) -> float | None:
    done = subprocess.run(command, shell=True, cwd=HERE, capture_output=True, text=True)
    return float(done.stdout.split()[-1]) if done.returncode == 0 else None


def rows(data: Datasets) -> Iterator[Row]:
    images, _ = data.fashion()
    for count in 1000, 4000:
        with tempfile.TemporaryDirectory() as folder:
            draw(images, count).T.tofile(f"{folder}/X")
            each = {name: f"{it} {folder}/X {count} 784" for name, it in commands(folder).items()}
            rounds = [{name: run(command) for name, command in each.items()} for _ in range(ROUNDS)]
        times = {name: [seconds[name] for seconds in rounds] for name in each}
        medians = {name: statistics.median(ts) for name, ts in times.items() if None not in ts}
        rust = medians.pop("Rust")
        for name, seconds in medians.items():
            case, note = f"{name}, {count:,} x 784", f"{seconds / rust - 1:+.0%}"
            yield Row("select through each wrapper", case, seconds, "Rust", rust, note=note)


if __name__ == "__main__":
    X = np.fromfile(sys.argv[1]).reshape(int(sys.argv[2]), int(sys.argv[3]), order="F")
    print(median_time(partial(repsel.select, X), budget=2))
