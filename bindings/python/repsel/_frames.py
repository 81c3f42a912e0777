"""A video frame as the library takes it. An array is read in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import _ELEMENTS, matrix, numeric
from ._native import Pointer, call, ffi, lib

# Pillow's modes whose arrays hold grey or RGB values, with or without alpha.
_PLAIN_MODES = ("1", "L", "LA", "I", "F", "RGB", "RGBA", "RGBX")


def format_name(format: str | None) -> Pointer:
    """A checked format as a `const char*`; None is NULL."""
    name = ffi.NULL if format is None else str(format).encode()
    call(lib.repsel_frame_check_format, name)
    return name


def as_pixels(image: Any) -> Any:
    """A Pillow image with a palette, or in another colour space, as RGB. Anything else as it is."""
    is_coded = hasattr(image, "getpalette") and image.mode.partition(";")[0] not in _PLAIN_MODES
    return image.convert("RGB") if is_coded else image


def frame_view(frame: Any, format: Pointer) -> tuple[Pointer, object]:
    """A `repsel_frame*`, and what must live for as long as it is used."""
    if frame is None:
        raise TypeError("frame is None, as from a decoder that has reached the end")
    is_yuv, view = format in (b"yuv420", b"nv12"), ffi.new("repsel_frame*")
    if is_yuv and isinstance(frame, tuple | list) and len(frame) in (2, 3):
        planes = [matrix(plane, "frame") for plane in _planes(frame)]
        call(lib.repsel_frame_of_planes, *planes, view)
        return view, planes
    array = numeric(as_pixels(frame), "frame")
    if is_yuv:
        array = np.ascontiguousarray(array)
    elif format == b"features":
        array = array.reshape(-1)
    strides = [stride // array.itemsize for stride in array.strides]
    values = ffi.cast("void*", array.ctypes.data), _ELEMENTS[array.dtype]
    call(lib.repsel_frame_of_array, *values, array.ndim, array.shape, strides, format, view)
    return view, array


def _planes(frame: Any) -> list[NDArray[Any]]:
    """Y, U and V, from those three or from Y and an array that holds U and V by turns."""
    y, *chroma = (numeric(plane, "frame") for plane in frame)
    if len(chroma) == 1:
        pairs = chroma[0].reshape(len(chroma[0]), -1)
        chroma = [pairs[:, 0::2], pairs[:, 1::2]]
    if chroma[0].strides != chroma[1].strides:
        chroma = [np.ascontiguousarray(plane) for plane in chroma]
    return [y, *chroma]
