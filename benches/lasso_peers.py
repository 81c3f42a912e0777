"""scikit-learn's and skglm's MultiTaskLasso, run on SDS until a recomputed gap is reached."""

from __future__ import annotations

import multiprocessing
import time
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import skglm
import sklearn.linear_model
from datasets import Array

GAP = 1e-4
# Below this time, the cost of stopping to check could matter, so the peer is run again without.
RERUN_SECONDS = 2.0

# Each peer's own stopping rule is turned off; `max_iter` counts its outer iterations.
PEERS: dict[str, Callable[..., Any]] = {
    "skglm": lambda **options: skglm.MultiTaskLasso(fit_intercept=False, tol=1e-14, **options),
    "scikit-learn": lambda **options: sklearn.linear_model.MultiTaskLasso(
        fit_intercept=False, tol=1e-14, **options
    ),
}


def lambda_max(samples: Array) -> float:
    """λ0, for centred samples as rows."""
    return float(np.linalg.norm(samples @ samples.T, axis=1).max())


def sds_gap(samples: Array, coefficients: Array, penalty: float) -> float:
    """The relative duality gap of SDS at V = `coefficients`, for centred samples as rows."""
    residual = samples - coefficients.T @ samples
    energy = np.vdot(residual, residual)
    primal = energy / 2 + penalty * np.linalg.norm(coefficients, axis=1).sum()
    shrink = min(1.0, penalty / np.linalg.norm(samples @ residual.T, axis=1).max())
    return float(1 - shrink * (np.vdot(residual, samples) - shrink * energy / 2) / primal)


def _timed_fit(model: Any, samples: Array) -> float:
    design = np.asfortranarray(samples.T)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model.fit(design, design)
    return time.perf_counter() - start


def _solve(peer: str, samples: Array, penalty: float, report: Connection) -> None:
    """Reports the solver's time so far, and whether it is done, after each check of the gap."""
    alpha = penalty / samples.shape[1]
    model, seconds, iterations = PEERS[peer](alpha=alpha, warm_start=True), 0.0, 0
    while True:
        model.max_iter = 1 + iterations // 8
        seconds += _timed_fit(model, samples)
        iterations += model.max_iter
        if sds_gap(samples, model.coef_.T, penalty) <= GAP:
            break
        report.send((seconds, False))
    report.send((seconds, True))
    for _ in range(3 if seconds < RERUN_SECONDS else 0):
        model = PEERS[peer](alpha=alpha, max_iter=iterations)
        again = _timed_fit(model, samples)
        if sds_gap(samples, model.coef_.T, penalty) <= GAP:
            report.send((again, True))


def time_peer(peer: str, samples: Array, penalty: float, cap: float) -> float | None:
    """The peer's best time to the gap, without the checks; None if that is over `cap`."""
    # skglm compiles on first use, and the forked process inherits the result.
    _timed_fit(PEERS[peer](alpha=1e-3, max_iter=2), np.eye(3, 4))
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=_solve, args=(peer, samples, penalty, sender))
    worker.start()
    sender.close()
    seconds, finished = 0.0, []
    try:
        # A fit cannot be interrupted, so it is killed; the extra second allows for a check.
        # A rerun has a limit too, since without its checks a peer may run on and on.
        while receiver.poll(2 * RERUN_SECONDS if finished else max(cap - seconds + 1, 0)):
            seconds, done = receiver.recv()
            finished += [seconds] if done else []
            if seconds >= cap and not finished:
                break
    except EOFError:
        if not finished:
            raise RuntimeError(f"{peer} failed") from None
    worker.kill()
    worker.join()
    return min(finished, default=None)


def fastest_peer(samples: Array, penalty: float, cap: float) -> tuple[str, float, bool]:
    """The faster peer, its time, and whether that is only the cap."""
    best = ("both", cap, True)
    for peer in PEERS:
        # A first pass that stops to check is slower than the rerun, so short caps leave it room.
        seconds = time_peer(peer, samples, penalty, max(best[1], RERUN_SECONDS))
        if seconds is not None and (best[2] or seconds < best[1]):
            best = (peer, seconds, False)
    return best
