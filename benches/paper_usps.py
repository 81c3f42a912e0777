"""The paper's USPS experiment: train four classifiers on 100 picks of 1,000 digits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from datasets import Array, Datasets
from matplotlib.figure import Figure
from prototype_quality import PICKS, fasterpam, random_picks, split
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import repsel

DRAWS = 3
ALPHAS = [5, 10, 15, 20, 25, 30]
RANKINGS = ["norm", "ratio"]
METHODS = ["sds", "smrs", "ssds"]
NEIGHBOR_COUNTS = {"n_similar": [0, 1, 2, 3, 5], "n_dissimilar": [0, 1, 3, 5, 10]}
CLASSIFIERS = {
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(15, random_state=0),
    "1-NN": KNeighborsClassifier(1),
    "linear SVM": SVC(kernel="linear"),
}


@dataclass(frozen=True)
class Draw:
    seed: int
    X: Array
    y: Array
    X_test: Array
    y_test: Array

    def accuracies(self, picks: Array) -> list[float]:
        """In %, for each classifier."""
        models = (model.fit(self.X[picks], self.y[picks]) for model in CLASSIFIERS.values())
        return [100 * np.mean(model.predict(self.X_test) == self.y_test) for model in models]


def selected(draws: list[Draw], **options: Any) -> Array:
    """The accuracies after `select`: draw x classifier."""
    return np.array([d.accuracies(repsel.select(d.X, PICKS, **options).indices) for d in draws])


def print_table(draws: list[Draw], grids: dict[str, Array]) -> None:
    rows = {f"{m.upper()}, by norm": selected(draws, method=m, ranking="norm") for m in METHODS}
    for method, grid in grids.items():
        rows[f"{method.upper()}, best setting of each draw"] = grid.max(axis=(0, 1))
    others = {
        "`select`, default ranking": lambda d: repsel.select(d.X, PICKS).indices,
        "random": lambda d: random_picks(d.X, PICKS, d.seed),
        "k-medoids (FasterPAM)": lambda d: fasterpam(d.X, PICKS, d.seed),
        "`prototypes`": lambda d: repsel.prototypes(d.X, PICKS).indices,
        "`prototypes` with labels": lambda d: repsel.prototypes(d.X, PICKS, d.y).indices,
    }
    for name, pick in others.items():
        rows[name] = np.array([d.accuracies(pick(d)) for d in draws])
    print(f"| picks | {' | '.join(CLASSIFIERS)} |\n{'|---' * (1 + len(CLASSIFIERS))}|")
    for name, accuracies in rows.items():
        print(f"| {name} | {' | '.join(f'{mean:.1f}' for mean in accuracies.mean(axis=0))} |")
    for method, grid in grids.items():
        svm = grid[..., -1].mean(axis=2)
        alpha, ranking = np.unravel_index(svm.argmax(), svm.shape)
        setting = f"alpha = {ALPHAS[alpha]}, {RANKINGS[ranking]}"
        print(
            f"{method.upper()}, linear SVM, one setting for all draws: {svm.max():.1f} ({setting})"
        )


def run(data: Datasets) -> Figure:
    images, labels = data.usps()
    draws = []
    for seed in range(DRAWS):
        pool, tests = split(labels, seed)
        draws.append(Draw(seed, images[pool], labels[pool], images[tests], labels[tests]))
    grids = {}  # alpha x ranking x draw x classifier
    for method in METHODS:
        settings = [[{"alpha": a, "ranking": r} for r in RANKINGS] for a in ALPHAS]
        grids[method] = np.array(
            [[selected(draws, method=method, **s) for s in row] for row in settings]
        )
    print_table(draws, grids)

    figure = Figure((10, 3), layout="constrained")
    by_alpha, *by_count = figure.subplots(1, 3, sharey=True)
    for color, (method, grid) in enumerate(grids.items()):
        by_norm, by_ratio = grid[..., -1].mean(axis=2).T
        by_alpha.plot(ALPHAS, by_norm, f"C{color}o-", label=method.upper())
        by_alpha.plot(ALPHAS, by_ratio, f"C{color}.:")
    by_alpha.set(xlabel="alpha (solid: norm ranking, dotted: ratio)", ylabel="linear SVM, %")
    by_alpha.legend(frameon=False)
    for axes, (option, counts) in zip(by_count, NEIGHBOR_COUNTS.items(), strict=True):
        svm = [
            selected(draws, alpha=10, ranking="norm", **{option: n})[:, -1].mean() for n in counts
        ]
        axes.plot(counts, svm, "C2o-")
        axes.set(xlabel=f"{option} (SSDS, alpha = 10)", xticks=counts)
        print(option, dict(zip(counts, np.round(svm, 1).tolist(), strict=True)))
    return figure
