"""Measures the bag classifier's quality and prints Markdown tables.

python benches/bags_accuracy.py --data FOLDER [--splits N] [STUDY ...]

The studies are default, tuned, penalties, corel, instances and annotated.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Array, Datasets
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from bags import Problem, SetKernelSVC, bag_set
from repsel import BagClassifier, BagClassifierCV

CLASSIC = ["musk1", "musk2", "elephant", "fox", "tiger"]
PENALTIES = ["l1", "l2", "l21", "l2_l21"]
EXACT: dict[str, Any] = {"pooling": "normalized", "basis": "all"}


def trained(
    make: Callable[[], Any], problem: Problem, folds: int, splits: int
) -> Iterator[tuple[Any, Array, Array]]:
    """A model for each fold of each split, with the bags that it saw and those that it did not."""
    bags, y = problem
    for split in range(splits):
        for train, test in StratifiedKFold(folds, shuffle=True, random_state=split).split(y, y):
            yield make().fit([bags[bag] for bag in train], y[train]), train, test


def accuracy(make: Callable[[], Any], problem: Problem, folds: int, splits: int) -> Array:
    """The percentages of held-out bags that are right, and of the weights that are not zero."""
    (bags, y), right, density = problem, 0, []
    for model, train, test in trained(make, problem, folds, splits):
        right += np.sum(model.predict([bags[bag] for bag in test]) == y[test])
        size = sum(len(bags[bag]) for bag in train) * len(set(y))
        density.append(len(model.weights_["weight"]) / size if hasattr(model, "weights_") else 1)
    return 100 * np.array([right / (splits * len(y)), np.mean(density)])


def print_row(name: str, cells: list[str]) -> None:
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def classic(make: Callable[[], Any], data: Datasets, splits: int) -> Array:
    """10-fold results for each classic set, and then their mean."""
    results = [accuracy(make, bag_set(data, name), 10, splits) for name in CLASSIC]
    return np.array([*results, np.mean(results, axis=0)])


def default(data: Datasets, splits: int) -> None:
    print_row("no options", [f"{right:.1f}" for right, _ in classic(BagClassifier, data, splits)])


def tuned(data: Datasets, splits: int) -> None:
    print_row("self-tuned", [f"{right:.1f}" for right, _ in classic(BagClassifierCV, data, splits)])


def penalties(data: Datasets, splits: int) -> None:
    """The error, and in brackets the share of non-zero weights."""
    for penalty in PENALTIES:
        results = classic(partial(BagClassifier, penalty, **EXACT), data, splits)
        print_row(penalty, [f"{100 - right:.1f} ({kept:.0f})" for right, kept in results])


def corel(data: Datasets, splits: int) -> None:
    problem = bag_set(data, "corel1000")
    makers: dict[str, Any] = {name: partial(BagClassifier, name, **EXACT) for name in PENALTIES}
    for name, make in (
        makers | {"no options": BagClassifier, "SVC": partial(SetKernelSVC, "rbf")}
    ).items():
        right, kept = accuracy(make, problem, 2, splits)
        print_row(f"Corel, 2-fold, {name}", [f"{right:.1f}", f"{kept:.0f}% of the weights"])


def witness_results(digit: int, seed: int) -> tuple[float, float]:
    """Test accuracy, and how often the witness ranks first. No test image is trained on."""
    x, labels = load_digits(return_X_y=True)
    rng, y = np.random.default_rng([digit, seed]), np.arange(200) % 2

    def draw(half: Array) -> Array:
        rows = rng.choice(half[labels[half] != digit], (len(y), 10))
        rows[y == 1, -1] = rng.choice(half[labels[half] == digit], y.sum())
        return np.asarray(x[rows])

    train, test = map(draw, np.array_split(rng.permutation(len(x)), 2))
    model = BagClassifier().fit(train, y)
    first = [ranked[0] == 9 for ranked in model.witnesses(test[y == 1])]
    return model.score(test, y), float(np.mean(first))


def instances(data: Datasets, splits: int) -> None:
    results = 100 * np.mean([[witness_results(d, s) for d in range(10)] for s in range(splits)], 0)
    (right, first), least = results.mean(axis=0), results[:, 1].min()
    print_row(
        "digits", [f"{right:.1f}% of bags", f"witness first {first:.1f}%, least {least:.1f}%"]
    )


def annotated(data: Datasets, splits: int) -> None:
    """5-fold: bags right, the instances' AUC, and how often a positive bag's first is a witness."""
    for name in ("colon", "birds_winter_wren"):
        arrays, (bags, y) = data.archive(f"bags/{name}"), bag_set(data, name)
        truths = [arrays["inst_y"][arrays["bag"] == bag] for bag in np.unique(arrays["bag"])]
        right, areas, firsts = [], [], []
        for model, _, test in trained(BagClassifier, (bags, y), 5, splits):
            held_out, truth = [bags[bag] for bag in test], np.concatenate([truths[b] for b in test])
            scores = np.vstack(model.instance_scores(held_out))[truth >= 0, 1]
            right += list(model.predict(held_out) == y[test])
            areas.append(roc_auc_score(truth[truth >= 0], scores))
            ranked = zip(test, model.witnesses(held_out, label=1), strict=True)
            firsts += [truths[bag][own[0]] for bag, own in ranked if y[bag] and truths[bag][0] >= 0]
        print_row(name, [f"{np.mean(values):.3f}" for values in (right, areas, firsts)])


def main() -> None:
    every = (default, tuned, penalties, corel, instances, annotated)
    studies = {study.__name__: study for study in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds bags/")
    parser.add_argument("--splits", type=int, default=3, help="how many shuffles to average")
    arguments = parser.parse_args()
    print_row("", [*CLASSIC, "mean"])
    for name in arguments.studies:
        studies[name](Datasets(arguments.data), arguments.splits)


if __name__ == "__main__":
    main()
