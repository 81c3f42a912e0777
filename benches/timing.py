"""How every benchmark times a call and reports a ratio."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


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


def median_time(call: Callable[[], object], budget: float = 0.5, most: int = 15) -> float:
    """The median time of as many calls as fit in `budget` seconds, and at least one."""
    # BLAS threads spin for a while after a peer's call, and would hold a core.
    time.sleep(0.15)
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < most):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median_low(times)


def peak_megabytes(setup: str, call: str) -> float:
    """The resident memory that `call` adds, at its peak, to a new process that ran `setup`."""
    script = f"""
def status(field):
    return next(int(line.split()[1]) for line in open('/proc/self/status') if field in line)
{setup}
# What the setup freed would otherwise be reused unseen.
import ctypes
ctypes.CDLL(None).malloc_trim(0)
open('/proc/self/clear_refs', 'w').write('5')
before = status('VmRSS')
{call}
print((status('VmHWM') - before) * 1024 / 1e6)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    return float(output.split()[-1])
