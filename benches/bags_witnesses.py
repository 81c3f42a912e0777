"""Rare witnesses beside gated attention pooling, and training at scale. Prints Markdown tables.

python benches/bags_witnesses.py --data FOLDER [--peer FILE] [development held_out classes scale]

The peer needs PyTorch. Its results are kept in the JSON file `--peer`, and not measured again.
"""

from __future__ import annotations

import argparse
import json
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Array, Datasets
from sklearn.metrics import roc_auc_score
from timing import peak_megabytes

from repsel import BagClassifier

TRAINING_BAGS, TEST_BAGS = 150, 400
EPOCHS, WIDTH = 20, 128
FIT = """
start = time.perf_counter()
model = repsel.BagClassifier().fit(x, y)
seconds = time.perf_counter() - start
right = np.mean([model.score(*draw(2, *shape[1:], seed)) for seed in range(1, 21)])
print(f"| {shape} | {seconds:.1f} s, {right:.2f} of 40 new bags right |", file=sys.stderr)
"""


@dataclass(frozen=True)
class Task:
    """Half of the bags hold `witnesses` of the `targets`. All else is of the other classes."""

    source: str
    targets: tuple[int, ...]
    witnesses: int
    size: int

    def __str__(self) -> str:
        targets = "+".join(map(str, self.targets))
        return f"{self.source} {targets}, {self.witnesses} in {self.size}"


# The defaults were chosen on these.
DEVELOPMENT = [
    Task("banking77", (9,), 1, 100),
    Task("banking77", (25,), 1, 500),
    Task("banking77", (3, 17, 40), 1, 30),
    Task("banking77", (3, 17, 40), 1, 100),
    Task("banking77", (5, 33, 50, 61, 70), 1, 10),
    Task("fashion", (5,), 1, 100),
    Task("fashion", (3,), 2, 100),
    Task("fashion", (6,), 1, 10),
    Task("fashion", (8,), 1, 500),
    Task("cifar10", (8,), 1, 100),
    Task("cifar10", (3,), 1, 10),
    Task("cifar10", (1,), 1, 30),
    Task("scenes15", (4,), 1, 100),
    Task("scenes15", (10,), 2, 500),
]
HELD_OUT = [
    Task("banking77", (48,), 1, 100),
    Task("banking77", (12,), 2, 500),
    Task("banking77", (21, 56), 1, 30),
    Task("fashion", (1,), 1, 500),
    Task("fashion", (9,), 1, 100),
    Task("fashion", (4,), 1, 10),
    Task("fashion", (0,), 1, 30),
    Task("cifar10", (6,), 2, 100),
    Task("cifar10", (2,), 1, 10),
    Task("cifar10", (9,), 1, 100),
    Task("scenes15", (7,), 1, 30),
    Task("scenes15", (13,), 1, 500),
]


@cache
def instances(data: Datasets, source: str) -> tuple[Array, Array]:
    """Embeddings, or Fashion-MNIST at 14 x 14."""
    if source == "fashion":
        x, labels = data.fashion()
        return x.reshape(-1, 14, 2, 14, 2).mean((2, 4), dtype=np.float32).reshape(-1, 196), labels
    arrays = data.archive(f"embeddings/{source}")
    return arrays["X"].astype(np.float32), arrays["y"]


def draw(data: Datasets, task: Task) -> list[tuple[Array, Array]]:
    """Training and test bags, which share no instance."""
    x, labels = instances(data, task.source)
    rng, sets = np.random.default_rng([*task.targets, task.witnesses, task.size]), []
    halves = np.array_split(rng.permutation(len(x)), 2)
    for half, count in zip(halves, (TRAINING_BAGS, TEST_BAGS), strict=True):
        is_witness, y = np.isin(labels[half], task.targets), np.arange(count) % 2
        rows = rng.choice(half[~is_witness], (count, task.size))
        rows[y == 1, : task.witnesses] = rng.choice(half[is_witness], (count // 2, task.witnesses))
        sets.append((x[rows], y))
    return sets


def attention(x: Array, y: Array, test: Array) -> tuple[Array, float]:
    """Gated attention pooling (Ilse, Tomczak and Welling 2018): test scores, and training time."""
    import torch
    from torch.nn import Linear, ModuleList, functional

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    shapes = [(x.shape[2], WIDTH), (WIDTH, WIDTH), (WIDTH, WIDTH), (WIDTH, 1), (WIDTH, 1)]
    embed, value, gate, attend, classify = layers = ModuleList(Linear(*shape) for shape in shapes)

    def score(bag: Any) -> Any:
        hidden = embed(bag).relu()
        shares = attend(value(hidden).tanh() * gate(hidden).sigmoid()).softmax(0)
        return classify((shares * hidden).sum(0))[0]

    optimizer = torch.optim.Adam(layers.parameters(), 5e-4, weight_decay=1e-4)
    start = time.perf_counter()
    mean, spread = x.mean((0, 1)), x.std((0, 1)) + 1e-6
    bags, labels = torch.from_numpy((x - mean) / spread), torch.tensor(y, dtype=torch.float32)
    for _ in range(EPOCHS):
        for bag in torch.randperm(len(y)):
            optimizer.zero_grad()
            functional.binary_cross_entropy_with_logits(score(bags[bag]), labels[bag]).backward()
            optimizer.step()
    seconds = time.perf_counter() - start
    with torch.no_grad():
        scores = [float(score(torch.from_numpy((bag - mean) / spread))) for bag in test]
    return np.array(scores), seconds


def compare(data: Datasets, tasks: list[Task], kept: Path | None) -> None:
    print("| task | AUC | attention | seconds | attention | confidence | accuracy | pooling |")
    peer = json.loads(kept.read_text()) if kept and kept.exists() else {}
    rows = []
    for task in tasks:
        (x, y), (test, truth) = draw(data, task)
        if str(task) not in peer:
            scores, seconds = attention(x, y, test)
            peer[str(task)] = roc_auc_score(truth, scores), seconds
            if kept:
                kept.write_text(json.dumps(peer))
        start = time.perf_counter()
        model = BagClassifier().fit(x, y)
        seconds, odds = time.perf_counter() - start, model.decision_function(test)
        confidence, right = np.mean(1 / (1 + np.exp(-np.abs(odds)))), np.mean((odds > 0) == truth)
        peer_auc, peer_seconds = peer[str(task)]
        rows.append(
            [roc_auc_score(truth, odds), peer_auc, seconds, peer_seconds, confidence, right]
        )
        cells = " | ".join(f"{value:.2f}" for value in rows[-1])
        print(f"| {task} | {cells} | {model.pooling_} |", flush=True)
    print(f"| mean | {' | '.join(f'{value:.3f}' for value in np.mean(rows, axis=0))} | |")


def classes() -> None:
    """100 classes, in 500 bags of five instances of which one lies near its class's centre."""
    rng, y = np.random.default_rng(0), np.arange(500) % 100
    centres = 1.5 * rng.normal(size=(100, 32))
    x, test = rng.normal(size=(2, 500, 5, 32))
    x[:, 0] += centres[y]
    test[:, 0] += centres[y]
    for name, model in {"no options": BagClassifier(), "l1": BagClassifier("l1")}.items():
        start = time.perf_counter()
        model.fit(x, y)
        seconds = time.perf_counter() - start
        print(f"| 100 classes, {name} | {model.score(test, y):.3f} right | {seconds:.1f} s |")


def scale() -> None:
    """Noise in single precision. In every second bag, 0.2% of it, or one instance, is shifted."""
    for shape in [(300, 500, 384), (300, 5000, 384), (20_000, 5, 32)]:
        setup = f"""
import sys, time, numpy as np, repsel
def draw(count, size, dim, seed=0):
    x = np.random.default_rng(seed).standard_normal((count, size, dim), np.float32)
    x[1::2, : max(1, size // 500), :8] += 4
    return x, np.arange(count) % 2
shape = {shape}
x, y = draw(*shape)
"""
        print(f"| {shape} | {peak_megabytes(setup, FIT):.0f} MB beyond the input |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "studies", nargs="*", default=["development", "held_out", "classes", "scale"]
    )
    parser.add_argument("--data", type=Path, help="the folder that holds embeddings/")
    parser.add_argument("--peer", type=Path, help="a file in which to keep the peer's results")
    arguments = parser.parse_args()
    data = Datasets(arguments.data)
    studies = {
        "development": lambda: compare(data, DEVELOPMENT, arguments.peer),
        "held_out": lambda: compare(data, HELD_OUT, arguments.peer),
        "classes": classes,
        "scale": scale,
    }
    for name in arguments.studies:
        studies[name]()


if __name__ == "__main__":
    main()
