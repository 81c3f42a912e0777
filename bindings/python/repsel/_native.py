"""The library, and checked calls to it. cffi releases the GIL for each call."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._declarations import ffi as ffi

Pointer: TypeAlias = Any
"""A cffi pointer."""


def library_path(name: str) -> str:
    """Where the package keeps the shared library of this name."""
    pattern = {"win32": "{}.dll", "darwin": "lib{}.dylib"}.get(sys.platform, "lib{}.so")
    return str(Path(__file__).with_name(pattern.format(name)))


lib = ffi.dlopen(library_path("repsel"))
__version__: str = ffi.string(lib.repsel_version()).decode()

_EXCEPTIONS: dict[int, type[BaseException]] = {
    lib.REPSEL_INVALID_INPUT: ValueError,
    lib.REPSEL_INVALID_OPTION: ValueError,
    lib.REPSEL_INVALID_MODEL: ValueError,
    lib.REPSEL_TOO_LARGE: MemoryError,
    lib.REPSEL_CANCELLED: KeyboardInterrupt,
}
# Indices reach the user signed, as NumPy's own do.
_DTYPES = {"size_t": np.intp, "double": np.float64, "uint8_t": np.uint8}


class ConvergenceWarning(UserWarning):
    """A solver stopped before its duality gap reached `tol`."""


class Report(NamedTuple):
    """How a solve ended."""

    objective: float
    gap: float
    iterations: int
    converged: bool

    def warn_unless_converged(self, stacklevel: int = 3) -> None:
        """By default the warning points at whoever called this method's caller."""
        if not self.converged:
            text = f"stopped after {self.iterations} iterations at a duality gap of {self.gap:.2g}"
            warnings.warn(f"{text}; raise max_iter or tol", ConvergenceWarning, stacklevel)


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function that returns a status, and raises its failure."""
    if status := function(*arguments):
        message = ffi.string(lib.repsel_error_message(0)).decode()
        raise _EXCEPTIONS.get(status, RuntimeError)(message)


def create(kind: str, function: Callable[..., int], *arguments: object) -> Pointer:
    """Calls a function whose last argument receives a `kind` handle, which then frees itself."""
    out = ffi.new(kind + "**")
    try:
        call(function, *arguments, out)
    finally:  # Ctrl-C can surface just after a call that succeeded.
        handle = ffi.gc(out[0], getattr(lib, kind + "_free"))
    return handle


def read(kind: str, function: Callable[..., int], *arguments: object) -> Any:
    """Calls a function whose last argument receives one number of the C type `kind`."""
    out = ffi.new(kind + "*")
    call(function, *arguments, out)
    return out[0]


def read_array(kind: str, function: Callable[..., int], *arguments: object) -> NDArray[Any]:
    """Copies the array of `kind` that a function lends through its last two arguments."""
    values, count = ffi.new(kind + "**"), ffi.new("size_t*")
    call(function, *arguments, values, count)
    array = np.empty(count[0], _DTYPES[kind])
    ffi.memmove(array, values[0], array.nbytes)
    return array


def read_report(function: Callable[..., int], *arguments: object) -> Report:
    """Calls a function whose last argument receives a `repsel_report`."""
    report = read("repsel_report", function, *arguments)
    return Report(report.objective, report.gap, report.iterations, report.converged)
