"""The contact sheet."""

from types import SimpleNamespace

import numpy as np
import pytest

import repsel


def centres(sheet, count):
    """The colour in the middle of each tile of a sheet of one row."""
    pixels = np.asarray(sheet)
    return [pixels[50, (2 * i + 1) * sheet.width // (2 * count)].tolist() for i in range(count)]


def test_flat_grey_images_are_drawn_in_order_on_one_scale():
    images = np.repeat([[-1.0], [0], [9], [4]], 16, axis=1)
    sheet = repsel.contact_sheet(images, SimpleNamespace(indices=[3, 0, 1]), columns=3)
    assert centres(sheet, 3) == [[255] * 3, [0] * 3, [51] * 3]


def test_colour_images_of_any_size_keep_their_colours():
    images = [np.full((300, 400, 3), [200, 9, 9], np.uint8), np.full((2, 2, 3), 70, np.uint8)]
    sheet = repsel.contact_sheet(images, captions=["0:00", "0:07"])
    assert centres(sheet, 2) == [[200, 9, 9], [70] * 3]


def test_an_oblong_image_needs_its_shape():
    with pytest.raises(ValueError, match="give its shape"):
        repsel.contact_sheet(np.ones((2, 12)))
    assert repsel.contact_sheet(np.ones((2, 12)), shape=(2, 2, 3)).mode == "RGB"
