"""Draws the cells that sweep.py saved: a table of times for each size.

python benches/plot.py ROWS.jsonl PICTURE.png
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from kinds import KINDS
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from PIL import Image
from sweep import VERBS, Cell

PRODUCTS = LogNorm(0.01, 100, clip=True)


def label(cell: Cell) -> str:
    seconds = cell.seconds
    time = f"{seconds:.{int(seconds < 10)}f} s" if seconds >= 1 else f"{1e3 * seconds:.0f} ms"
    time = time if seconds >= 1e-3 else "<1 ms"
    return f"{'' if cell.finished else '>'}{time}\n{max(cell.megabytes, 0):,.0f} MB"


def draw(axes: Axes, cells: list[Cell]) -> AxesImage:
    products = np.full((len(KINDS), len(VERBS)), np.nan)
    for cell in cells:
        row, column = list(KINDS).index(cell.kind), list(VERBS).index(cell.verb)
        ratio = products[row, column] = cell.seconds / cell.product_seconds
        color = "black" if 0.04 < ratio < 25 or not cell.finished else "white"
        if not cell.finished:
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, color="gold", linewidth=0))
        axes.text(column, row, label(cell), ha="center", va="center", size=7.5, color=color)
    size = cells[0].size
    axes.set_title(f"{size:,} samples (wide: 300 x {3 * size:,})", loc="left", weight="bold")
    axes.set_xticks(range(len(VERBS)), [verb.replace(", ", "\n") for verb in VERBS], size=8)
    axes.set_yticks(range(len(KINDS)), list(KINDS), size=8)
    return axes.imshow(products, cmap="RdBu_r", norm=PRODUCTS, aspect="auto")


def main(rows: str, picture: str) -> None:
    cells = [Cell(**json.loads(line)) for line in Path(rows).read_text().splitlines()]
    sizes = sorted({cell.size for cell in cells})
    figure = plt.figure(figsize=(11, 4.2 * len(sizes)), layout="constrained")
    panels = figure.subplots(len(sizes), squeeze=False)[:, 0]
    for axes, size in zip(panels, sizes, strict=True):
        image = draw(axes, [cell for cell in cells if cell.size == size])
    name = "time, in f32 products X·Xᵀ"
    figure.colorbar(image, ax=panels, location="bottom", aspect=60, pad=0.01, label=name)
    figure.savefig(picture, dpi=96)
    Image.open(picture).convert("RGB").quantize().save(picture, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
