"""How the time of SSDS at α = 10 grows with the length of a smooth sequence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from datasets import Array, Datasets
from timing import Row, median_time

import repsel

COUNTS = [200, 2000, 20_000]
CLIPS = ["news", "soccer", "ngc", "game1", "cartoon", "football", "cooking1", "handheld"]


def random_walk(count: int) -> Array:
    return np.random.default_rng(1).normal(size=(count, 64)).cumsum(axis=0)


def sine_waves(count: int) -> Array:
    """One curve, sampled ever more finely. All samples have about the same dual score."""
    rng, times = np.random.default_rng(1), np.linspace(0, 2 * np.pi, count)[:, None]
    return np.sin(times * rng.uniform(1, 20, 32) + rng.uniform(0, 6, 32))


def growth(name: str, make: Callable[[int], Array], counts: list[int]) -> Iterator[Row]:
    last = None
    for count in counts:
        X = make(count)
        solve = partial(repsel.select, X, alpha=10, ranking="norm")
        found: list[repsel.Selection] = []
        seconds = median_time(lambda: found.append(solve()), budget=1)  # noqa: B023
        if not found[0].converged:
            raise RuntimeError(f"repsel missed the gap on {name}")
        note = f"{len(found[0].support)} rows" + (
            f"; {seconds / last:.1f}x the time" if last else ""
        )
        yield Row(
            "SSDS on smooth sequences", f"{name}, {count:,} x {X.shape[1]}", seconds, note=note
        )
        last = seconds


def rows(data: Datasets) -> Iterator[Row]:
    yield from growth("random walk", random_walk, COUNTS)
    yield from growth("sine waves", sine_waves, COUNTS)
    frames = np.vstack([data.frames(f"{clip}.mp4", 16, 16) for clip in CLIPS])
    footage = frames.reshape(len(frames), -1)
    yield from growth("eight clips", lambda count: footage[:count], [130, 1300, 13_000])
