"""The SSDS paper's experiments. Prints the tables of docs/experiments.md and redraws its plots.

python benches/paper.py --data FOLDER [--plots FOLDER] [EXPERIMENT ...]
"""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import outliers
import paper_usps
from datasets import Array, Datasets
from matplotlib.figure import Figure
from prototype_quality import fasterpam

import repsel

# The first frame of each shot of bikes.mp4, model-labelled.
SHOT_STARTS = [0, 30, 76, 137, 187, 242]

by_norm = partial(repsel.select, ranking="norm")


def toy(_: Datasets) -> Figure:
    """20 picks from three clusters in the plane."""
    rng = np.random.default_rng(0)
    X = np.repeat([[0.0, 0.0], [7.0, 1.0], [3.0, 6.0]], 200, axis=0) + rng.normal(size=(600, 2))
    selections = {
        "SDS": by_norm(X, 20, method="sds", alpha=10),
        "SSDS": by_norm(X, 20, alpha=10),
        "SSDS, rbf kernel": by_norm(X, 20, kernel="rbf"),
    }
    panels = {name: (found.indices, found.support) for name, found in selections.items()}
    panels["default ranking"] = (repsel.select(X, 20).indices,) * 2
    panels["prototypes"] = (repsel.prototypes(X, 20).indices,) * 2
    figure = Figure((12, 2.6), layout="constrained")
    for axes, (name, (picks, support)) in zip(figure.subplots(1, 5), panels.items(), strict=True):
        solved = np.isin(picks, support)
        axes.scatter(*X.T, s=4, color="0.75")
        axes.scatter(*X[picks[solved]].T, s=30, color="C3")
        axes.scatter(*X[picks[~solved]].T, s=30, facecolor="none", edgecolor="C0")
        axes.set(title=name, xticks=[], yticks=[], aspect="equal")
        print(f"{name}: {solved.sum()} of 20 solved for; by cluster {np.bincount(picks // 200)}")
    return figure


def outlier_curves(data: Datasets) -> Figure:
    """The share of outliers among the picks, as more foreign images join the faces."""
    faces, stock = data.archive("orl32")["X"], outliers.foreign_images(data)["all five"]
    shares = np.array([outliers.outlier_shares(faces, stock, n) for n in outliers.COUNTS])
    figure = Figure((7.5, 2.8), layout="constrained")
    axes = figure.subplots()
    added = 100 * np.array(outliers.COUNTS) / len(faces)
    axes.plot(added, shares, marker="o", label=[name.replace("`", "") for name in outliers.METHODS])
    axes.set(xlabel="foreign images added, % of the faces", ylabel="outliers, % of 30 picks")
    figure.legend(frameon=False, loc="outside right center")
    return figure


def video(data: Datasets) -> Figure:
    """Which shots of bikes.mp4 get a frame, when each method picks as many as `keyframes` does."""
    X = data.frames("bikes.mp4", 32, 32).reshape(-1, 32 * 32 * 3).astype(float)
    keyframes = repsel.keyframes(data.frames("bikes.mp4", 640, 272)).indices
    k = len(keyframes)
    picks: dict[str, Array] = {
        "SDS": by_norm(X, k, method="sds").indices,
        "SMRS": by_norm(X, k, method="smrs").indices,
        "SSDS": by_norm(X, k).indices,
        "SSDS, prune": by_norm(X, k, prune=True).indices,
        "default ranking": repsel.select(X, k).indices,
        "k-medoids": fasterpam(X, k, 0),
        "keyframes": keyframes,
    }
    figure = Figure((8, 2.6), layout="constrained")
    axes = figure.subplots()
    for start, end in np.reshape([*SHOT_STARTS[1:], len(X)], (-1, 2)):
        axes.axvspan(start - 0.5, end - 0.5, color="0.9")
    print(f"| {k} frames by | shots covered, of {len(SHOT_STARTS)} |\n|---|---|")
    for name, frames in picks.items():
        axes.scatter(frames, [name] * k, s=18, color="C3")
        print(f"| {name} | {len(set(np.digitize(frames, SHOT_STARTS)))} |")
    axes.set(xlabel="frame", xlim=(-3, len(X) + 2), ylim=(len(picks) - 0.5, -0.5))
    return figure


EXPERIMENTS = {"usps": paper_usps.run, "toy": toy, "outliers": outlier_curves, "video": video}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", default=EXPERIMENTS, help=", ".join(EXPERIMENTS))
    parser.add_argument("--data", type=Path, required=True, help="the folder with usps.npz")
    parser.add_argument("--plots", type=Path, default=Path(__file__).parents[1] / "docs" / "plots")
    arguments = parser.parse_args()
    arguments.plots.mkdir(exist_ok=True)
    for name in arguments.experiments:
        print(f"\n## {name}\n")
        figure = EXPERIMENTS[name](Datasets(arguments.data))
        figure.savefig(arguments.plots / f"{name}.png", dpi=80, metadata={"Software": None})


if __name__ == "__main__":
    main()
