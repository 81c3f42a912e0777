"""The contact sheet."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import ExifTags, Image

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


def test_files_of_any_size_and_mode_are_read_when_picked(tmp_path):
    paths = [tmp_path / name for name in ("absent.png", "grey.png", "palette.gif", "deep.png")]
    Image.new("L", (900, 700), 70).save(paths[1])
    Image.new("RGB", (3, 3), (200, 9, 9)).quantize().save(paths[2])
    Image.fromarray(np.repeat(np.uint16([[1000, 2000, 6000]]), 3, axis=0)).save(paths[3])
    sheet = repsel.contact_sheet(paths, [1, 2, 3], columns=3)
    assert centres(sheet, 3) == [[70] * 3, [200, 9, 9], [51] * 3]


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (400, 200)).save(tmp_path / "a.jpg", exif=exif)
    upright = repsel.contact_sheet([np.zeros((400, 200, 3), np.uint8)])
    assert repsel.contact_sheet([str(tmp_path / "a.jpg")]).size == upright.size
