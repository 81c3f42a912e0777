"""How every benchmark times a call and reports a ratio."""

from __future__ import annotations

import ctypes
import operator
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Row:
    """One case, timed beside its peer in the same run."""

    work: str
    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    # The peer was stopped before it reached the accuracy, so the ratio is a lower bound.
    peer_capped: bool = False
    note: str = ""

    @property
    def ratio(self) -> float | None:
        return None if self.peer_seconds is None else self.peer_seconds / self.seconds


def median_time(
    call: Callable[[], object], budget: float = 0.5, most: int = 15, rest: float = 0.15
) -> float:
    """The median time of as many calls as fit in `budget` seconds, and at least one."""
    # BLAS threads spin for a while after a peer's call, and would hold a core.
    time.sleep(rest)
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < most):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median_low(times)


def product_time(X: Any) -> float:
    """The time of X·Xᵀ in f32, a block of rows at a time. One block stands for them all."""
    X = X.astype(np.float32)
    count = X.shape[0]
    block = X[: min(count, 1000)].copy()
    if sparse.issparse(X):
        multiply = partial(operator.matmul, block, X.T.tocsr())
    else:
        multiply = partial(np.matmul, block, X.T, out=np.ones((len(block), count), np.float32))
    seconds = median_time(multiply, budget=0.2) * count / block.shape[0]
    time.sleep(0.15)
    return seconds


class PeakMemory:
    """The resident memory that a `with` block adds to this process, at its peak. Linux only."""

    def __enter__(self) -> Self:
        # What was freed before would otherwise be reused unseen.
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        self.megabytes = -self._read("VmRSS")
        return self

    def __exit__(self, *_: object) -> None:
        self.megabytes += self._read("VmHWM")

    @staticmethod
    def _read(field: str) -> float:
        lines = Path("/proc/self/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if field in line) * 1024 / 1e6


def peak_megabytes(setup: str, call: str) -> float:
    """The resident memory that `call` adds, at its peak, to a new process that ran `setup`."""
    script = f"""
import sys
sys.path[:0] = {sys.path}
from timing import PeakMemory
{setup}
with PeakMemory() as memory:
    exec({call!r})
print(memory.megabytes)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    return float(output.split()[-1])
