"""Keyframes beside PySceneDetect's adaptive detector, on the same decoded frames; and memory."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from functools import partial

import cv2
import numpy as np
from datasets import Array, Datasets
from scenedetect import AdaptiveDetector, FrameTimecode
from scenedetect.scene_manager import compute_downscale_factor
from timing import Row, median_time, peak_megabytes

import repsel

HOUR = 108_000


def scene_cuts(frames: Iterable[Array], **settings: int) -> list[int]:
    """The detector on BGR frames, shrunk first as its SceneManager shrinks them by default."""
    detector, cuts = AdaptiveDetector(**settings), []
    for index, frame in enumerate(frames):
        if (factor := compute_downscale_factor(frame.shape[1])) > 1:
            size = (round(frame.shape[1] / factor), round(frame.shape[0] / factor))
            frame = cv2.resize(frame, size, interpolation=cv2.INTER_LINEAR)
        cuts += detector.process_frame(FrameTimecode(index, 25.0), frame)
    return [cut.frame_num for cut in cuts]


def long_video(frames: Array, count: int) -> Iterator[Array]:
    """Shots of 1 to 7 seconds that never repeat, each a crop of part of `frames`."""
    rng = np.random.default_rng(0)
    height, width = frames.shape[1] // 2, frames.shape[2] // 2

    def shot() -> Iterator[Array]:
        top, left, start = rng.integers(height), rng.integers(width), rng.integers(len(frames) - 30)
        crop = frames[start : start + 30, top : top + height, left : left + width]
        crop = crop[:, :: rng.choice([-1, 1]), :: rng.choice([-1, 1])]
        return (frame for frame, _ in itertools.product(crop, range(rng.integers(1, 8))))

    shots = (shot() for _ in itertools.count())
    return itertools.islice(itertools.chain.from_iterable(shots), count)


def selection_time(k: int | None) -> float:
    """Of a summariser that is full of noisy, drifting shots."""
    rng, summarizer = np.random.default_rng(0), repsel.Summarizer()
    for _ in range(200):
        drift, noise = rng.standard_normal((2, rng.integers(5, 60), 2048), np.float32)
        for features in rng.standard_normal(2048) + 0.1 * drift.cumsum(axis=0) + 0.3 * noise:
            summarizer.push(features)

    def push_and_select() -> None:
        summarizer.push(features)  # Otherwise the last answer would come back.
        summarizer.keyframes(k)

    return median_time(push_and_select, budget=2)


def rows(data: Datasets) -> Iterator[Row]:
    bikes = data.frames("bikes.mp4", 640, 272)
    for width, height in [(640, 360), (1920, 1080), (3840, 2160)]:
        # At 4K, the first half plays twice, which halves the memory.
        plays = 2 if height > 1080 else 1
        shown = bikes[: len(bikes) // plays, ..., ::-1]
        bgr = [cv2.resize(frame, (width, height)) for frame in shown] * plays
        seconds = median_time(partial(repsel.keyframes, bgr, format="bgr"), budget=1)
        peer = median_time(partial(scene_cuts, bgr), budget=1)
        case = f"bikes.mp4 at {width}x{height}, {len(bgr)} frames: push and select"
        yield Row("Keyframes", case, seconds, "PySceneDetect", peer, note="decoding not timed")
        if height == 1080:
            deep = [frame.astype(np.uint16) * 257 for frame in bgr]
            seconds = median_time(partial(repsel.keyframes, deep, format="bgr"), budget=1)
            yield Row("Keyframes", "the same in 16 bits", seconds)
            del deep
        del bgr

    for k in (None, 12):
        case = f"4,096 kept frames of 2,048 features: select, k = {k or 'default'}"
        yield Row("Keyframes", case, selection_time(k))

    small = data.frames("bikes.mp4", 256, 144)
    seconds = median_time(lambda: repsel.keyframes(long_video(small, HOUR)))
    setup = "import repsel, video, datasets\nf = datasets.Datasets().frames('bikes.mp4', 256, 144)"
    setup = f"{setup}"
    megabytes = peak_megabytes(setup, f"repsel.keyframes(video.long_video(f, {HOUR}))")
    case = f"{HOUR:,} frames of 128x72: push and select"
    yield Row("Keyframes", case, seconds, note=f"{megabytes:.0f} MB at the peak")
