"""Draws time against n from the rows that run.py saved.

python benches/plot.py ROWS.json... PICTURE.png
"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from timing import Row


def count(row: Row) -> int:
    """The n of a case such as "USPS, 1,000 x 256"."""
    return int(re.findall(r"([\d,]+) x ", row.case)[0].replace(",", ""))


def draw_beside_peer(axes: Axes, rows: list[Row]) -> None:
    for alpha, color in (2, "C0"), (10, "C1"), (30, "C2"):
        series = [r for r in rows if re.fullmatch(f"USPS.*α = {alpha}", r.case)]
        counts = [count(row) for row in series]
        axes.plot(counts, [r.seconds for r in series], "o-", c=color, label=f"SSDS, α = {alpha}")
        axes.plot(counts, [r.peer_seconds for r in series], ":", c=color)
        for row in series:
            axes.plot(count(row), row.peer_seconds, "^" if row.peer_capped else "s", c=color)
    axes.set_title("USPS digits. Dotted: the faster peer, ▲ if stopped")


def draw_growth(axes: Axes, rows: list[Row]) -> None:
    axes.plot([count(row) for row in rows], [row.seconds for row in rows], "o-")
    axes.set_title("128 features, k = 100")


def main(*paths: str) -> None:
    rows = [Row(**row) for path in paths[:-1] for row in json.loads(Path(path).read_text())]
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    draw_beside_peer(left, [row for row in rows if row.work.startswith("SSDS")])
    draw_growth(right, [row for row in rows if row.work.startswith("Growth of select")])
    for axes in left, right:
        axes.set(xscale="log", yscale="log", xlabel="samples", ylabel="seconds")

    figure.legend(*left.get_legend_handles_labels(), loc="outside lower left", ncols=3)
    left.set_xticks([250, 500, 1000, 2000], ["250", "500", "1,000", "2,000"])
    left.minorticks_off()
    figure.savefig(paths[-1], dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
