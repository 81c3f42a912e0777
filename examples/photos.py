"""Picks k photos from a folder, without near-duplicates, and draws them on one sheet.

    pip install ./bindings/python torch transformers
    python examples/photos.py FOLDER -k 24

Distances between raw pixels say little about what photos show, so a pretrained model first turns
each into a vector. The first run fetches it from the Hugging Face hub (88 MB).
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoImageProcessor, AutoModel

import repsel

MODEL = "facebook/dinov2-small"
# Under this model, a resized or recompressed copy is usually this close, by cosine.
COPY_RADIUS = 0.5
DECODED_SIDE = 512


def read_photos(folder: Path) -> Iterator[tuple[Path, Image.Image]]:
    """Each photo in the folder or below it, upright. Files that cannot be read are named."""
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in {*Image.registered_extensions(), ".heic"}:
            continue
        try:
            with Image.open(path) as file:
                file.draft("RGB", (DECODED_SIDE, DECODED_SIDE))
                photo = ImageOps.exif_transpose(file).convert("RGB")
        except OSError as error:
            print(f"skipped {path}: {error}", file=sys.stderr)
        else:
            yield path, photo


def embed(folder: Path) -> tuple[list[Path], np.ndarray]:
    """The photos' paths, and one row of features for each."""
    prepare, model = AutoImageProcessor.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    paths, rows = [], []
    for path, photo in read_photos(folder):
        with torch.inference_mode():
            rows.append(model(**prepare(photo, return_tensors="pt")).pooler_output[0].numpy())
        paths.append(path)
    return paths, np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("-k", type=int, default=24, help="how many photos to pick")
    parser.add_argument("--radius", type=float, default=COPY_RADIUS, help="of near-duplicates")
    parser.add_argument("--varied", action="store_true", help="favour rare photos over typical")
    parser.add_argument("--sheet", type=Path, default=Path("sheet.png"))
    arguments = parser.parse_args()
    if arguments.sheet.exists():
        parser.error(f"{arguments.sheet} exists; give another --sheet")

    paths, X = embed(arguments.folder)
    if not paths:
        parser.error(f"there are no photos in {arguments.folder}")

    # Of each set of copies, the largest file is kept.
    sizes = [path.stat().st_size for path in paths]
    kept = repsel.deduplicate(X, arguments.radius, metric="cosine", weights=sizes).indices
    print(f"{len(paths) - len(kept)} of {len(paths)} photos are near-duplicates", file=sys.stderr)

    pick = repsel.select if arguments.varied else repsel.prototypes
    picks = kept[pick(X[kept], min(arguments.k, len(kept)), metric="cosine").indices]
    names = [paths[index].name for index in picks]
    repsel.contact_sheet(paths, picks, captions=names, size=240).save(arguments.sheet)
    print(*(paths[index] for index in picks), sep="\n")


if __name__ == "__main__":
    main()
