"""`select` from 100 samples to a million: time, memory and threads.

As a script, it prints what the approximate neighbour search costs in quality.
"""

from __future__ import annotations

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from datasets import Array, Datasets, draw
from graphs import shifted_images
from timing import Row, median_time, peak_megabytes, product_time

import repsel

PICKS = 100
# A long call is timed this many times, so that each ratio is one of two medians.
RUNS = 3

by_norm = partial(repsel.select, ranking="norm")


def timed_with_memory(X: Array, options: str = "") -> tuple[float, float]:
    """The median seconds, and megabytes beyond the input, of a call on X mapped from a file."""
    with tempfile.TemporaryDirectory() as folder:
        path, clock = Path(folder) / "X.npy", Path(folder) / "seconds"
        np.save(path, X)
        setup = f"import time, numpy, repsel; X = numpy.load({str(path)!r}, 'r'); X.sum()"
        call = f"""
start = time.perf_counter()
assert repsel.select(X, {PICKS}, ranking='norm', {options}).converged
open({str(clock)!r}, 'w').write(str(time.perf_counter() - start))"""
        runs = [(peak_megabytes(setup, call), float(clock.read_text())) for _ in range(RUNS)]
        megabytes, seconds = map(statistics.median, zip(*runs, strict=True))
        return seconds, megabytes


def small(images: Array) -> Iterator[Row]:
    """The middle one of five draws, with the slowest as a note."""
    rng = np.random.default_rng(100)
    sets = {
        "Gaussian": rng.standard_normal((5, 100, 10)),
        "uniform": rng.random((5, 100, 10)),
        "Fashion-MNIST's first axes": shifted_images(images[:10_000], 500)[:, -10:].astype(float),
    }
    for name, draws in sets.items():
        for method in "ssds", "sds":
            calls = [partial(by_norm, X, 10, method=method) for X in draws.reshape(5, 100, 10)]
            times = sorted(median_time(call, most=200) for call in calls)
            case, note = f"{name}, 100 x 10, k = 10, {method}", f"{times[-1] * 1e3:.2f} ms at worst"
            yield Row("Small calls", case, times[2], note=note)


def fashion(images: Array) -> Iterator[Row]:
    work = "Fashion-MNIST, k = 100"
    for count in 20_000, 70_000:
        X = draw(images, count).astype(np.float32)
        seconds, megabytes = timed_with_memory(X)
        product = product_time(X)
        note = f"{megabytes:.0f} MB beyond the input"
        yield Row(work, f"{count:,} x 784", seconds, "NumPy's X·Xᵀ", product, note=note)
    alone, _ = timed_with_memory(X, "threads=1")
    yield Row(work, "the same on one thread", alone, note=f"{alone / seconds:.2f}x the time")


def rows(data: Datasets) -> Iterator[Row]:
    images, _ = data.fashion()
    yield from small(images)
    yield from fashion(images)

    many, work = shifted_images(images, 1_000_000), "Growth of select, k = 100"
    for count in 100, 1_000, 10_000:
        yield Row(work, f"{count:,} x 128", median_time(partial(by_norm, many[:count], PICKS)))
    tenth, megabytes = timed_with_memory(many[:100_000])
    yield Row(work, "100,000 x 128", tenth, note=f"{megabytes:.0f} MB beyond the input")
    seconds, megabytes = timed_with_memory(many)
    note = f"{megabytes:.0f} MB beyond the input; {seconds / tenth:.1f}x the time of 100,000"
    yield Row(work, "1,000,000 x 128", seconds, note=note)

    seconds, megabytes = timed_with_memory(many[:50_000], "kernel='rbf'")
    note = f"{megabytes:.0f} MB beyond the input; n x n would be 20 GB"
    yield Row("Kernel selection, k = 100", "50,000 x 128, rbf", seconds, note=note)


def quality(X: Array, picks: repsel.Selection) -> Array:
    """The objective, the error of reconstructing X from the picks, and the sum of distances."""
    centered = X - X.mean(axis=0, dtype=np.float64)
    basis, _ = np.linalg.qr(centered[picks.indices].T)
    error = np.vdot(centered, centered) - np.linalg.norm(centered @ basis) ** 2
    distances = np.linalg.norm(X - X[picks.indices[picks.assignments]], axis=1)
    return np.array([picks.objective, error, distances.sum(dtype=np.float64)])


if __name__ == "__main__":
    X = shifted_images(Datasets().fashion()[0], 200_000)
    exact, rough = (quality(X, by_norm(X, PICKS, neighbors=by)) for by in ("exact", "auto"))
    names = ["objective", "reconstruction error", "sum of distances"]
    for name, change in zip(names, rough / exact - 1, strict=True):
        print(f"{name}: {change:+.2%}")
