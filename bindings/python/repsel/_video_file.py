"""Reads video files through PyAV, which is optional."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL import Image

# The pixel formats that are read in place, with the type of their values.
_PLANAR = {"yuv420p": "u1", "yuvj420p": "u1", "yuv420p10le": "<u2", "yuv420p16le": "<u2"}


def timed_planes(path: str) -> Iterator[tuple[list[NDArray[Any]], float]]:
    """The Y, U and V planes of each frame, and its time in seconds."""
    with _open(path) as (container, stream):
        layout = None
        for index, frame in enumerate(container.decode(stream)):
            # The first frame's format serves for all, so that their values keep one range.
            layout = layout or _nearest_planar(frame.format)
            planes = [
                _array(plane, _PLANAR[layout]) for plane in frame.reformat(format=layout).planes
            ]
            yield planes, _time(frame, index, stream)
        if layout is None:
            raise ValueError(f"{path!r} has no frames")


def pictures(path: str, indices: Sequence[int], times: Sequence[float]) -> Iterator[Image.Image]:
    """The frames at these rising indices, which have these times, turned upright."""
    done = 0
    with _open(path) as (container, stream):
        while done < len(times) and (frame := _seek(container, stream, times[done])) is not None:
            yield _upright(frame)
            done += 1
    if done == len(times):
        return
    # Some files cannot be searched by time.
    with _open(path) as (container, stream):
        frames = enumerate(container.decode(stream))
        for wanted in indices[done:]:
            frame = next((frame for index, frame in frames if index == wanted), None)
            if frame is None:
                raise ValueError(f"{path!r} no longer has a frame {wanted}")
            yield _upright(frame)


@contextmanager
def _open(path: str) -> Iterator[tuple[Any, Any]]:
    try:
        av = import_module("av")
    except ImportError:
        raise ImportError("reading a video file needs PyAV: pip install av") from None
    try:
        with av.open(path) as container:
            stream = container.streams.best("video")
            if stream is None:
                raise ValueError(f"{path!r} has no video stream")
            stream.thread_type = "AUTO"
            yield container, stream
    except av.FFmpegError as error:
        kinds = (FileNotFoundError, PermissionError, IsADirectoryError)
        kind = next((kind for kind in kinds if isinstance(error, kind)), ValueError)
        raise kind(f"{path!r} cannot be read as a video: {error.strerror}") from None


def _nearest_planar(format: Any) -> str:
    if format.name in _PLANAR:
        return str(format.name)
    return "yuv420p16le" if format.components[0].bits > 8 else "yuv420p"


def _array(plane: Any, dtype: str) -> NDArray[Any]:
    strides = (plane.line_size, np.dtype(dtype).itemsize)
    return np.ndarray((plane.height, plane.width), dtype, plane, strides=strides)


def _time(frame: Any, index: int, stream: Any) -> float:
    """A raw stream has no times of its own."""
    return float(index / (stream.guessed_rate or 25) if frame.time is None else frame.time)


def _seek(container: Any, stream: Any, time: float) -> Any:
    """The frame with exactly this time, or None."""
    try:
        container.seek(round(time / stream.time_base), stream=stream)
        timed = itertools.takewhile(lambda frame: frame.time is not None, container.decode(stream))
        frame = next((frame for frame in timed if frame.time >= time), None)
    except import_module("av").FFmpegError:
        return None
    return frame if frame is not None and frame.time == time else None


def _upright(frame: Any) -> Image.Image:
    picture: Image.Image = frame.to_image()
    return picture.rotate(frame.rotation, expand=True)
