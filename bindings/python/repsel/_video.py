"""Keyframes and the streaming summariser."""

import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import floats, numeric, optional_count
from ._frames import check_format, frame_view
from ._native import call, create, ffi, lib, read, read_array
from ._options import Options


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

    @property
    def assignments(self) -> NDArray[np.intp]:
        """For each frame pushed, its keyframe as a position in `indices`."""
        return np.repeat(self.span_keyframes, self.span_lengths)

    def __len__(self) -> int:
        return len(self.indices)


class Summarizer:
    """Takes a video one frame at a time, in bounded memory, and gives its keyframes at any time.

    `format` is "gray", "rgb", "bgr", "rgba", "bgra", "yuv420" or "features". By default it follows
    each frame's shape: a vector holds features, and pixels are grey, RGB or RGBA. The options are
    `radius`, `capacity`, `white`, `threads` and `progress`. Threads may share a summariser.
    """

    def __init__(self, *, format: str | None = None, **options: Any) -> None:
        self._format = check_format(format)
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

    def push(self, frame: ArrayLike, timestamp: float | None = None) -> None:
        """Takes the next frame. It is not kept, so its buffer may be used again."""
        view = frame_view(frame, self._format)
        time = ffi.NULL if timestamp is None else ffi.new("double*", float(timestamp))
        with self._lock:
            if self._is_choosing:
                raise RuntimeError("a frame cannot be pushed while keyframes are being chosen")
            call(lib.repsel_summarizer_push, self._handle, view, time)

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
        )


def keyframes(
    frames: Iterable[ArrayLike],
    k: int | None = None,
    timestamps: ArrayLike | Iterable[float] | None = None,
    **options: Any,
) -> Keyframes:
    """The keyframes of a video: as many as it calls for, or exactly `k`.

    `frames` is any iterable of frames, such as a generator or an array with time as its first
    axis. `timestamps` has one number for each. The options are those of `Summarizer`.
    """
    if isinstance(frames, str | bytes | os.PathLike):
        raise TypeError("frames must be decoded frames, not the name of a file")
    if hasattr(frames, "columns"):  # A data frame would yield its columns, or their names.
        frames = numeric(frames, "frames")
    summarizer, times = Summarizer(**options), iter(_times(timestamps))
    for index, frame in enumerate(frames):
        time = next(times, None)
        if time is None and timestamps is not None:
            raise ValueError(f"there are {index} timestamps, but more frames")
        summarizer.push(frame, time)
    if hasattr(timestamps, "__len__") and next(times, None) is not None:
        raise ValueError(f"there are {summarizer.count} frames, but more timestamps")
    return summarizer.keyframes(k)


def _times(timestamps: Any) -> Iterable[float]:
    """An iterator stays lazy: it may run beside the decoder, or never end."""
    if hasattr(timestamps, "__len__"):
        return floats(timestamps, "timestamps")
    return () if timestamps is None else timestamps
