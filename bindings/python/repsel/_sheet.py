"""A picture of the picks."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import count, integers, numeric
from ._frames import as_pixels

if TYPE_CHECKING:
    from PIL import Image

_MARGIN = 4
_CAPTION_HEIGHT = 16


def contact_sheet(
    images: Any,
    picks: Any = None,
    *,
    shape: Sequence[int] | None = None,
    captions: Iterable[object] | None = None,
    columns: int | None = None,
    size: int = 96,
) -> Image.Image:
    """Draws images in a grid. A notebook shows the result, and `.save("picks.png")` writes it.

    Parameters
    ----------
    images : array or sequence
        Grey (H x W), RGB or RGBA (H x W x 3 or 4) images, such images flattened to rows, or the
        paths of image files, of which only those drawn are read. Files and colour bytes are drawn
        as they are; other values are stretched to run from black to white.
    picks : indices, or a result with `.indices`
        The images to draw, in order. By default all.
    shape : (H, W) or (H, W, channels)
        The shape of a flattened image. By default it is square and grey.
    captions : one for each image drawn
        By default its index.
    columns : int
        By default about half as many again as there are rows.
    size : int
        The longer side of each image on the sheet, in pixels.
    """
    from PIL import Image, ImageDraw  # Most calls to the package do without it.

    images = images.to_numpy() if hasattr(images, "to_numpy") else images
    chosen = range(len(images)) if picks is None else getattr(picks, "indices", picks)
    indices = integers(chosen, "picks").tolist()
    texts = list(map(str, indices if captions is None else captions))
    if not indices:
        raise ValueError("there are no images to draw")
    if len(texts) != len(indices):
        raise ValueError(f"there are {len(texts)} captions for {len(indices)} images")
    columns = math.ceil(math.sqrt(1.5 * len(indices))) if columns is None else columns
    if 0 in (count(columns, "columns"), count(size, "size")):
        raise ValueError("columns and size must be at least 1")

    arrays = [_pixels(images[index], shape, size) for index in indices]
    tiles = [_resize(Image.fromarray(array), size) for array in _to_bytes(arrays)]
    width = max(tile.width for tile in tiles) + _MARGIN
    height = max(tile.height for tile in tiles) + _CAPTION_HEIGHT + _MARGIN
    across, down = min(columns, len(tiles)), math.ceil(len(tiles) / columns)
    sheet = Image.new("RGB", (across * width + _MARGIN, down * height + _MARGIN), "white")
    pen = ImageDraw.Draw(sheet)
    for cell, (tile, text) in enumerate(zip(tiles, texts, strict=True)):
        left, top = _MARGIN + cell % columns * width, _MARGIN + cell // columns * height
        sheet.paste(tile, (left, top), tile if tile.mode == "RGBA" else None)
        pen.text((left, top + tile.height + 2), text, fill="black")
    return sheet


def _pixels(image: Any, shape: Sequence[int] | None, size: int) -> NDArray[Any]:
    if isinstance(image, str | os.PathLike):
        return _read(image, size)
    return _unflatten(numeric(as_pixels(image), "images"), shape)


def _read(path: str | os.PathLike[str], size: int) -> NDArray[np.uint8]:
    """A file as RGBA bytes: upright, and already small, so that many photos fit in memory."""
    from PIL import Image, ImageOps

    with Image.open(path) as file:
        file.draft(None, (size, size))
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255.
        image = Image.fromarray(_to_bytes([np.asarray(image)])[0])
    return np.asarray(_resize(image.convert("RGBA"), size))


def _unflatten(image: NDArray[Any], shape: Sequence[int] | None) -> NDArray[Any]:
    if shape is None and image.ndim == 1:
        shape = (math.isqrt(image.size),) * 2
    if shape is not None:
        if math.prod(shape) != image.size:
            raise ValueError(f"{image.size} values make no image of shape {shape}; give its shape")
        image = image.reshape(shape)
    if image.size == 0 or image.ndim < 2 or image.shape[2:] not in [(), (1,), (3,), (4,)]:
        raise ValueError(f"an image must be H x W or H x W x 3 or 4, not of shape {image.shape}")
    return image[..., 0] if image.shape[2:] == (1,) else image


def _to_bytes(images: list[NDArray[Any]]) -> list[NDArray[np.uint8]]:
    """One scale serves all the images, so that their brightness can be compared."""
    if all(image.dtype == np.uint8 and image.ndim == 3 for image in images):
        return images
    if not all(np.isfinite(image).all() for image in images):
        raise ValueError("an image holds NaN or infinity")
    low = min(float(image.min()) for image in images)
    span = max(float(image.max()) for image in images) - low
    return [np.rint((image - low) * (255 / (span or 1))).astype(np.uint8) for image in images]


def _resize(image: Image.Image, size: int) -> Image.Image:
    from PIL.Image import Resampling

    zoom = size / max(image.size)
    sides = max(1, round(image.width * zoom)), max(1, round(image.height * zoom))
    return image.resize(sides, Resampling.NEAREST if zoom > 1 else Resampling.LANCZOS)
