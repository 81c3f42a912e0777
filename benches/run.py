"""Times repsel beside its peers and prints Markdown tables.

python benches/run.py [--data FOLDER] [--save FILE.json] [BENCHMARK ...]
"""

from __future__ import annotations

import argparse
import dataclasses
import importlib
import itertools
import json
import statistics
from collections.abc import Iterable
from pathlib import Path

from datasets import Datasets, MissingDataError
from timing import Row

BENCHMARKS = [
    "selection",
    "sequences",
    "unfused",
    "shapes",
    "growth",
    "prox",
    "graphs",
    "prototypes",
    "inputs",
    "deduplicate",
    "video",
    "command",
    "bags",
    "wrappers",
]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def times(ratio: float, capped: bool) -> str:
    return (">" if capped else "") + (f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2f}x")


def print_table(work: str, rows: Iterable[Row]) -> list[Row]:
    print(f"\n### {work}\n\n| case | repsel | peer | ratio | note |\n|---|---|---|---|---|")
    done = []
    for row in rows:
        peer = ratio = ""
        if row.peer_seconds is not None and row.ratio is not None:
            peer = f"{row.peer} {'>' if row.peer_capped else ''}{duration(row.peer_seconds)}"
            ratio = times(row.ratio, row.peer_capped)
        print(
            f"| {row.case} | {duration(row.seconds)} | {peer} | {ratio} | {row.note} |", flush=True
        )
        done.append(row)
    ratios = [row.ratio for row in done if row.ratio is not None]
    if len(ratios) > 1:
        mean = times(statistics.geometric_mean(ratios), any(row.peer_capped for row in done))
        print(f"| **geometric mean** | | | **{mean}** | |")
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="*", default=BENCHMARKS, help=", ".join(BENCHMARKS))
    parser.add_argument("--data", type=Path, help="the folder with usps.npz and the rest")
    parser.add_argument("--save", type=Path, help="also write the rows as JSON")
    arguments = parser.parse_args()
    results: list[Row] = []
    for name in arguments.benchmarks:
        rows = importlib.import_module(name).rows(Datasets(arguments.data))
        try:
            for work, group in itertools.groupby(rows, lambda row: row.work):
                results += print_table(work, group)
        except MissingDataError as reason:
            print(f"\nSkipped the rest of {name}: {reason}")
    if arguments.save:
        arguments.save.write_text(json.dumps([dataclasses.asdict(row) for row in results]))


if __name__ == "__main__":
    main()
