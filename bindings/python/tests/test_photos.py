"""examples/photos.py, with a thumbnail's pixels in place of the pretrained model."""

import contextlib
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

EXAMPLE = Path(__file__).parents[3] / "examples" / "photos.py"


def prepare(photo, return_tensors):
    return {"pixel_values": np.asarray(photo.resize((4, 4))).ravel() - 127.5}


def model(pixel_values):
    return SimpleNamespace(pooler_output=[SimpleNamespace(numpy=lambda: pixel_values)])


@pytest.mark.parametrize("flags", [[], ["--varied"]])
def test_the_largest_copy_of_each_photo_is_picked(flags, tmp_path, monkeypatch, capsys):
    transformers = SimpleNamespace(
        AutoImageProcessor=SimpleNamespace(from_pretrained=lambda _: prepare),
        AutoModel=SimpleNamespace(from_pretrained=lambda _: model),
    )
    monkeypatch.setitem(sys.modules, "transformers", transformers)
    monkeypatch.setitem(
        sys.modules, "torch", SimpleNamespace(inference_mode=contextlib.nullcontext)
    )
    monkeypatch.chdir(tmp_path)
    for number, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (3, 4, 4, 3), "u1")):
        photo = Image.fromarray(pixels).resize((128, 128))
        photo.save(f"original{number}.png")
        photo.resize((64, 64)).save(f"copy{number}.jpg")
    Path("broken.jpg").write_text("no picture")

    monkeypatch.setattr(sys, "argv", ["photos.py", ".", "-k", "5", *flags])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    printed = capsys.readouterr()
    assert sorted(printed.out.split()) == [f"original{number}.png" for number in range(3)]
    assert "skipped broken.jpg" in printed.err and "3 of 6 photos" in printed.err
    assert Path("sheet.png").exists()
