"""Solves the reference cases again by an interior-point method, and compares the stored answers.

    pip install cvxpy clarabel
    python tests/cases/solve.py [--write] [FILE.json ...]

`--write` stores the answers, which is how a new case gets them. Nothing here uses repsel.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Case = dict[str, Any]

# As tight as the tests that read the cases: relative for the objective, absolute for the rest.
TOLERANCES = {"objective": 1e-8, "solution": 1e-4, "row_norms": 1e-3, "bag_probabilities": 1e-4}


def minimize(objective: Any, constraints: list[Any] | None = None) -> float:
    problem = cp.Problem(cp.Minimize(objective), constraints)
    problem.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)
    if problem.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise RuntimeError(f"Clarabel ended as {problem.status}")
    return float(problem.objective.value)


def variation(edges: list[list[Any]], rows: Any) -> Any:
    """Σ w ‖row i − row j‖₁ over the edges [i, j, w]."""
    if not edges:
        return 0.0
    differences = np.zeros((len(edges), rows.shape[0]))
    for difference, (i, j, weight) in zip(differences, edges, strict=True):
        difference[[i, j]] = weight, -weight
    return cp.sum(cp.abs(differences @ rows))


def solve_tv(case: Case) -> Case:
    q = cp.Variable(len(case["z"]))
    fit = cp.sum_squares(q - np.array(case["z"])) / 2
    objective = minimize(fit + case["weight"] * variation(case["edges"], q))
    return {"objective": objective, "solution": q.value.round(8).tolist()}


def solve_select(case: Case) -> Case:
    """The problem of docs/selection.md, on the case's own graphs and penalties."""
    X = np.array(case["x"]).T
    if case["center"]:
        X -= X.mean(axis=1, keepdims=True)
    V = cp.Variable((X.shape[1], X.shape[1]))
    objective = minimize(
        cp.sum_squares(X - X @ V) / 2
        + case["lambda1"] * cp.sum(cp.norm(V, axis=1))
        + 2 * case["lambda2"] * variation(case["dissimilarity"], V)
        + 2 * case["lambda3"] * variation(case["similarity"], V.T),
        [cp.sum(V, axis=0) == 1] if case["method"] == "smrs" else [],
    )
    return {"objective": objective, "row_norms": np.linalg.norm(V.value, axis=1).round(6).tolist()}


def kernel_matrix(x: Array, kernel: str, gamma: float) -> Array:
    if kernel == "linear":
        return x @ x.T
    terms = np.square(x[:, None] - x)
    if kernel == "chi2":
        sums = x[:, None] + x
        terms = np.divide(terms, sums, out=np.zeros_like(terms), where=sums > 0)
    return np.exp(-gamma * terms.sum(axis=2))


def solve_bags(case: Case) -> Case:
    """The problem of docs/bags.md, without standardising."""
    K = kernel_matrix(np.array(case["x"]), case["kernel"], case["gamma"])
    labels = np.eye(max(case["y"]) + 1)[case["y"]]
    members = np.eye(len(labels))[case["bag"]].T
    divisors = {
        "sum": np.ones(len(members)),
        "mean": members.sum(axis=1),
        "normalized": np.sqrt(np.diag(members @ K @ members.T)),
    }
    alpha = cp.Variable((len(K), labels.shape[1]))
    scores = (members / divisors[case["pooling"]][:, None]) @ K @ alpha
    if case["intercept"]:
        scores += np.ones((len(labels), 1)) @ cp.Variable((1, labels.shape[1]))
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    l2 = cp.sum_squares((eigenvectors * np.sqrt(eigenvalues.clip(0))).T @ alpha)
    l21 = cp.sum(cp.square(members @ cp.abs(alpha)))
    penalties = {
        "l1": cp.sum(cp.abs(alpha)),
        "l2": l2,
        "l21": l21,
        "l2_l21": case["mu"] * l21 + (1 - case["mu"]) * l2,
        "group": sum(cp.sum(cp.norm(alpha[np.flatnonzero(bag)], axis=0)) for bag in members),
    }
    loss = cp.sum(cp.log_sum_exp(scores, axis=1)) - cp.sum(cp.multiply(labels, scores))
    objective = minimize(penalties[case["penalty"]] + loss / case["lambda"])
    odds = np.exp(scores.value - scores.value.max(axis=1, keepdims=True))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return {"objective": objective, "bag_probabilities": probabilities.tolist()}


SOLVERS = {"tv": solve_tv, "select": solve_select, "bags": solve_bags}


def error(name: str, stored: Any, found: Any) -> float:
    difference = float(np.abs(np.subtract(stored, found)).max())
    return difference / found if name == "objective" else difference


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="every case by default")
    parser.add_argument("--write", action="store_true", help="store the answers")
    arguments = parser.parse_args()
    failures = 0
    for path in arguments.files or sorted(Path(__file__).parent.glob("*/*.json")):
        case, folder = json.loads(path.read_text()), path.resolve().parent.name
        answers = SOLVERS[folder](case)
        if arguments.write:
            path.write_text(json.dumps(case | answers) + "\n")
            continue
        errors = {name: error(name, case[name], found) for name, found in answers.items()}
        agrees = all(size <= TOLERANCES[name] for name, size in errors.items())
        failures += not agrees
        summary = ", ".join(f"{name} {size:.0e}" for name, size in errors.items())
        print(f"{'ok' if agrees else 'DIFFERS'} {folder}/{path.stem}: {summary}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
