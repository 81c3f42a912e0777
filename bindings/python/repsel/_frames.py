"""A video frame as the library takes it. f64, f32 and u8 frames are never copied."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import matrix, numeric
from ._native import Pointer, ffi, lib

# Each format's code, and its channels if it is one array of pixels.
_FORMATS = {
    "gray": (lib.REPSEL_GRAY, 1),
    "rgb": (lib.REPSEL_RGB, 3),
    "bgr": (lib.REPSEL_BGR, 3),
    "rgba": (lib.REPSEL_RGBA, 4),
    "bgra": (lib.REPSEL_BGRA, 4),
    "yuv420": (lib.REPSEL_YUV420, 0),
    "features": (lib.REPSEL_FEATURES, 0),
}
_BY_CHANNELS = {1: "gray", 3: "rgb", 4: "rgba"}


def check_format(format: str | None) -> str | None:
    if format is not None and format not in _FORMATS:
        raise ValueError(f"format must be one of {', '.join(_FORMATS)}, not {format!r}")
    return format


def frame_view(frame: Any, format: str | None) -> Pointer:
    """A `repsel_frame*` that keeps its arrays alive."""
    if frame is None:
        raise TypeError("frame is None, as from a decoder that has reached the end")
    if format == "yuv420":
        return _yuv420(*_planes(frame))
    array = numeric(frame, "frame")
    if format == "features" or (format is None and array.ndim == 1):
        return _view(array.reshape(1, -1), "features")
    pixels = array[..., None] if array.ndim == 2 else array
    channels = pixels.shape[2] if pixels.ndim == 3 else None
    if format is None and channels in _BY_CHANNELS:
        format = _BY_CHANNELS[channels]
    if format is None or channels != _FORMATS[format][1]:
        expected = "1, 3 or 4" if format is None else _FORMATS[format][1]
        raise ValueError(f"frame must be height x width x {expected}, not of shape {array.shape}")
    return _view(pixels[..., 0], format, channel_stride=pixels.strides[2] // pixels.itemsize)


def _view(first: NDArray[Any], format: str, *others: Pointer, **fields: Any) -> Pointer:
    plane = matrix(first, "frame")
    fields.update(data=plane.data, element=plane.element, format=_FORMATS[format][0])
    fields.update(height=plane.rows, width=plane.cols)
    fields.update(row_stride=plane.row_stride, col_stride=plane.col_stride)
    return ffi.gc(ffi.new("repsel_frame*", fields), lambda _: (plane, others))


def _planes(frame: Any) -> list[NDArray[Any]]:
    """Y, U and V, from a tuple of them or from one array that stacks them, as OpenCV's I420."""
    if isinstance(frame, tuple | list) and len(frame) == 3:
        return [numeric(plane, "frame") for plane in frame]
    array = numeric(frame, "frame")
    if array.ndim != 2 or array.shape[0] % 3 or array.shape[1] % 2:
        shapes = "(y, u, v), or one array of 1.5 height x width"
        raise ValueError(f"a yuv420 frame must be {shapes}, not of shape {array.shape}")
    height, width = array.shape[0] // 3 * 2, array.shape[1]
    return [array[:height], *array[height:].reshape(2, height // 2, width // 2)]


def _yuv420(y: NDArray[Any], u: NDArray[Any], v: NDArray[Any]) -> Pointer:
    half = tuple((side + 1) // 2 for side in y.shape)
    if y.ndim != 2 or not (u.shape == v.shape == half and y.dtype == u.dtype == v.dtype):
        given = ", ".join(f"{plane.dtype} {plane.shape}" for plane in (y, u, v))
        raise ValueError(f"u and v must be of y's type and half its height and width, not {given}")
    if u.strides != v.strides:
        u, v = np.ascontiguousarray(u), np.ascontiguousarray(v)
    blue, red = matrix(u, "u"), matrix(v, "v")
    strides = {"chroma_row_stride": blue.row_stride, "chroma_col_stride": blue.col_stride}
    return _view(y, "yuv420", blue, red, u=blue.data, v=red.data, **strides)
