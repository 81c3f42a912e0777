"""Keyframes and the streaming summariser."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _video_file
from ._arrays import floats, numeric, optional_count
from ._frames import format_name, frame_view
from ._native import call, create, ffi, lib, read, read_array
from ._options import Options
from ._sheet import contact_sheet

if TYPE_CHECKING:
    from PIL import Image


@dataclass(frozen=True, eq=False)
class Keyframes:
    """The keyframes of a video, in time order."""

    indices: NDArray[np.intp]
    """Each keyframe's position among the frames pushed."""
    timestamps: NDArray[np.float64]
    """The timestamp that it was pushed with; by default, its index."""
    scores: NDArray[np.float64]
    """The share of the SSDS row norms held by the frames that it stands for."""
    counts: NDArray[np.intp]
    """The number of frames that it stands for."""
    span_lengths: NDArray[np.intp] = field(repr=False)
    """The stream, cut into runs of consecutive frames that share a keyframe: the length of each."""
    span_keyframes: NDArray[np.intp] = field(repr=False)
    """Each run's keyframe, as a position in `indices`."""
    shot_starts: NDArray[np.intp] = field(repr=False)
    """The first frame of each shot, from 0."""
    path: str | None = None
    """The file that was read, if one was."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from release 0.1 has no shots.
        vars(self).update({"shot_starts": np.empty(0, np.intp)} | state)

    @property
    def assignments(self) -> NDArray[np.intp]:
        """For each frame pushed, its keyframe as a position in `indices`."""
        return np.repeat(self.span_keyframes, self.span_lengths)

    def __len__(self) -> int:
        return len(self.indices)

    def images(self) -> Iterator[Image.Image]:
        """The keyframes as upright Pillow images, read again from the file."""
        if self.path is None:
            raise ValueError("no file was read; repsel.contact_sheet(frames, found) draws frames")
        return _video_file.pictures(self.path, self.indices.tolist(), self.timestamps.tolist())

    def save(self, folder: str | os.PathLike[str], suffix: str = ".jpg") -> list[Path]:
        """Writes each keyframe of a file as `folder/NAME-INDEX.jpg`, and gives those paths."""
        images, name = self.images(), Path(self.path or "").stem
        Path(folder).mkdir(parents=True, exist_ok=True)
        paths = [Path(folder, f"{name}-{index:06d}{suffix}") for index in self.indices]
        for image, path in zip(images, paths, strict=True):
            image.save(path, quality=92)
        return paths

    def contact_sheet(self, *, columns: int | None = None, size: int = 240) -> Image.Image:
        """Draws the keyframes of a file in a grid, with their times."""
        tiles = []
        for image in self.images():
            image.thumbnail((max(size, 1),) * 2)
            tiles.append(image)
        minutes = (divmod(round(abs(time), 2), 60) for time in self.timestamps)
        captions = [f"{whole:.0f}:{seconds:05.2f}" for whole, seconds in minutes]
        return contact_sheet(tiles, captions=captions, columns=columns, size=size)


class Summarizer:
    """Takes a video one frame at a time, in bounded memory, and gives its keyframes at any time.

    `format` is "gray", "rgb", "bgr", "rgba", "bgra", "yuv420", "nv12" or "features". By default it
    follows each frame's shape: a vector holds features, and pixels are grey, RGB or RGBA. The
    options are `radius`, `capacity`, `metric`, `standardize`, `white`, `threads` and `progress`.
    Threads may share a summariser.
    """

    def __init__(self, *, format: str | None = None, **options: Any) -> None:
        self._format = format_name(format)
        self._progress = options.get("progress")
        # cffi releases the GIL, and a push needs the handle to itself.
        self._lock = threading.RLock()
        self._is_choosing = False
        with Options(options) as settings:
            self._handle = create("repsel_summarizer", lib.repsel_summarizer_new, settings)

    @property
    def count(self) -> int:
        """The number of frames pushed."""
        with self._lock:
            return int(read("size_t", lib.repsel_summarizer_count, self._handle))

    def push(self, frame: ArrayLike, timestamp: float | None = None, weight: float = 1) -> None:
        """Takes the next frame. It is not kept, so its buffer may be used again.

        Keyframes are drawn to frames with a high `weight`, such as a score for their relevance.
        """
        view, _arrays = frame_view(frame, self._format)
        time = ffi.NULL if timestamp is None else ffi.new("double*", float(timestamp))
        with self._lock:
            if self._is_choosing:
                raise RuntimeError("a frame cannot be pushed while keyframes are being chosen")
            call(lib.repsel_summarizer_push_weighted, self._handle, view, time, float(weight))

    def keyframes(self, k: int | None = None) -> Keyframes:
        """The keyframes so far: as many as the video calls for, or exactly `k`."""
        verb, count = lib.repsel_summarizer_keyframes, optional_count(k, "k")
        with self._lock, Options({"progress": self._progress}) as settings:
            was_choosing, self._is_choosing = self._is_choosing, True
            try:
                result = create("repsel_keyframes", verb, self._handle, count, settings)
            finally:
                self._is_choosing = was_choosing
        return Keyframes(
            read_array("size_t", lib.repsel_keyframes_indices, result),
            read_array("double", lib.repsel_keyframes_timestamps, result),
            read_array("double", lib.repsel_keyframes_scores, result),
            read_array("size_t", lib.repsel_keyframes_counts, result),
            read_array("size_t", lib.repsel_keyframes_span_lengths, result),
            read_array("size_t", lib.repsel_keyframes_span_keyframes, result),
            read_array("size_t", lib.repsel_keyframes_shot_starts, result),
        )


def keyframes(
    frames: str | os.PathLike[str] | Iterable[ArrayLike],
    k: int | None = None,
    timestamps: ArrayLike | Iterable[float] | None = None,
    weights: ArrayLike | Iterable[float] | None = None,
    **options: Any,
) -> Keyframes:
    """The keyframes of a video: as many as it calls for, or exactly `k`.

    `frames` is a video file, which needs PyAV, or any iterable of frames, such as a generator or an
    array with time as its first axis. `timestamps` and `weights` have one number for each frame.
    The options are those of `Summarizer`.
    """
    if isinstance(frames, str | bytes | os.PathLike):
        if timestamps is not None or options.get("format") is not None:
            raise ValueError("a video file has its own timestamps and format")
        path = os.fsdecode(frames)
        timed = _video_file.timed_planes(path)
        found = _summarize(timed, k, weights, options | {"format": "yuv420"})
        return replace(found, path=os.path.abspath(path) if os.path.exists(path) else path)
    if hasattr(frames, "columns"):  # A data frame would yield its columns, or their names.
        frames = numeric(frames, "frames")
    return _summarize(_paired(frames, timestamps, "timestamps", None), k, weights, options)


def _summarize(
    timed: Iterable[tuple[Any, Any]], k: int | None, weights: Any, options: dict[str, Any]
) -> Keyframes:
    summarizer = Summarizer(**options)
    for (frame, time), weight in _paired(timed, weights, "weights", 1):
        summarizer.push(frame, time, weight)
    return summarizer.keyframes(k)


def _paired(frames: Iterable[Any], values: Any, name: str, default: Any) -> Iterator[Any]:
    """Each frame with its value. An iterator stays lazy, for it may run beside the decoder."""
    if values is None:
        yield from ((frame, default) for frame in frames)
        return
    is_sized = hasattr(values, "__len__")
    rest, count = iter(floats(values, name) if is_sized else values), 0
    for count, frame in enumerate(frames, 1):
        if (value := next(rest, None)) is None:
            raise ValueError(f"there are {count - 1} {name}, but more frames")
        yield frame, value
    if is_sized and next(rest, None) is not None:
        raise ValueError(f"there are {count} frames, but more {name}")
