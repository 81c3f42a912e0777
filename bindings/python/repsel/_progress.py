"""Progress reports and Ctrl-C.

Python runs signal handlers only between bytecodes, so Ctrl-C is noticed when the library calls
back, as an exception inside the callback. Any exception there cancels the call, and is raised
again once the library has returned. The callback itself is compiled: see `relay/relay.rs`.
"""

import atexit
import ctypes
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeAlias

from ._native import Pointer, call, ffi, lib, library_path

Progress: TypeAlias = Callable[[str, float], object] | bool | None

_BAR_DELAY = 1.0  # seconds
_BAR_WIDTH = 30
_EXIT_PATIENCE = 5.0  # seconds


class _Bar:
    """A progress bar on stderr. Unless forced, it shows only in long, interactive calls."""

    def __init__(self, forced: bool) -> None:
        self.forced = forced
        self.start = time.monotonic()
        self.width = 0

    def __call__(self, stage: str, fraction: float) -> None:
        if self.forced or (time.monotonic() - self.start > _BAR_DELAY and _is_interactive()):
            bar = "#" * round(fraction * _BAR_WIDTH)
            self.draw(f"repsel [{bar:<{_BAR_WIDTH}}] {fraction:4.0%} {stage}")

    def draw(self, line: str) -> None:
        self.width = max(self.width, len(line))
        print(f"\r{line:<{self.width}}", end="" if line else "\r", file=sys.stderr, flush=True)


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _address(function: object) -> int | None:
    return ctypes.cast(function, ctypes.c_void_p).value  # type: ignore[arg-type]


_PYTHON_FUNCTIONS = tuple(
    _address(ctypes.pythonapi[name])
    for name in (
        "PyGILState_Ensure",
        "PyGILState_Release",
        "PyObject_CallFunction",
        "Py_DecRef",
        "PyErr_Fetch",
    )
)
_relay = ffi.cast("repsel_progress", _address(ctypes.CDLL(library_path("repsel_relay")).relay))
_raise_error = ctypes.pythonapi["PyErr_Restore"]
_raise_error.argtypes, _raise_error.restype = [ctypes.c_void_p] * 3, None


class _Context(ctypes.Structure):
    """What the relay reads and writes."""

    _fields_ = (
        ("functions", ctypes.c_void_p * len(_PYTHON_FUNCTIONS)),
        ("listener", ctypes.py_object),
        ("error", ctypes.c_void_p * 3),
    )


class Watch:
    """Listens to the calls that this thread makes with some options, from `start` to `stop`."""

    def __init__(self, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be a function, True, False or None, not {progress!r}")
        self.on_main_thread = threading.current_thread() is threading.main_thread()
        wants_bar = progress is True or (progress is None and self.on_main_thread)
        self.bar = _Bar(forced=progress is True) if wants_bar else None
        self.listener = progress if callable(progress) else self.bar
        self.context: _Context | None = None

    def start(self, options: Pointer) -> None:
        if self.listener is not None and not self.on_main_thread:
            _in_background[self] = threading.current_thread()
        # Only the main thread gets signals; others need not take the GIL for nothing.
        if self.on_main_thread or (self.listener is not None and not _exiting.is_set()):
            self.context = _Context(_PYTHON_FUNCTIONS, self.report)
            call(lib.repsel_options_set_progress, options, _relay, ffi.from_buffer(self.context))

    def report(self, stage: str, fraction: float) -> None:
        if _exiting.is_set() and not self.on_main_thread:
            raise SystemExit
        if self.listener is not None:
            self.listener(stage, fraction)

    def stop(self) -> None:
        context, self.context = self.context, None
        _in_background.pop(self, None)
        if self.bar is not None and self.bar.width:
            self.bar.draw("")
        if context is not None and context.error[0]:
            try:
                _raise_error(*context.error)
            except BaseException as error:  # Hides the library's own "cancelled".
                raise error from error.__cause__


@atexit.register
def _cancel_background_calls() -> None:
    """Python ends a daemon thread when it next asks for the GIL, which in a callback aborts."""
    _exiting.set()
    deadline = time.monotonic() + _EXIT_PATIENCE
    while time.monotonic() < deadline and any(t.is_alive() for t in _in_background.copy().values()):
        time.sleep(0.01)


_in_background: dict[Watch, threading.Thread] = {}
_exiting = threading.Event()
