"""Progress reports and Ctrl-C.

Python runs signal handlers only between bytecodes, so Ctrl-C is noticed when the library calls
back, as an exception inside the callback. Any exception there cancels the call, and is raised
again once the library has returned.
"""

import atexit
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeAlias

from ._native import Pointer, call, ffi, lib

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


class Watch:
    """Listens to the calls that this thread makes with some options, from `start` to `stop`."""

    def __init__(self, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be a function, True, False or None, not {progress!r}")
        self.on_main_thread = threading.current_thread() is threading.main_thread()
        wants_bar = progress is True or (progress is None and self.on_main_thread)
        self.bar = _Bar(forced=progress is True) if wants_bar else None
        self.listener = progress if callable(progress) else self.bar
        self.error: BaseException | None = None

    def start(self, options: Pointer) -> None:
        if self.listener is not None and not self.on_main_thread:
            _in_background[self] = threading.current_thread()
        # Only the main thread gets signals; others need not take the GIL for nothing.
        if self.on_main_thread or (self.listener is not None and not _exiting.is_set()):
            call(lib.repsel_options_set_progress, options, _callback, ffi.NULL)
        _thread.watches.append(self)

    def stop(self) -> None:
        _thread.watches.pop()
        _in_background.pop(self, None)
        if self.bar is not None and self.bar.width:
            self.bar.draw("")
        if self.error is not None:
            try:
                raise self.error from self.error.__cause__
            finally:  # Its traceback would hold this object, and so the caller's arrays.
                self.error = None


class _ThreadState(threading.local):
    def __init__(self) -> None:
        # A stack, because a progress function may call the library.
        self.watches: list[Watch] = []


def _report(_context: Pointer, stage: Pointer, fraction: float) -> int:
    watch = _thread.watches[-1]
    if _exiting.is_set() and not watch.on_main_thread:
        raise SystemExit
    if watch.listener is not None:
        watch.listener(ffi.string(stage).decode(), fraction)
    return 0


def _keep_error(_kind: object, error: BaseException, _traceback: object) -> None:
    _thread.watches[-1].error = error


@atexit.register
def _cancel_background_calls() -> None:
    """Python ends a daemon thread when it next asks for the GIL, which in a callback aborts."""
    _exiting.set()
    deadline = time.monotonic() + _EXIT_PATIENCE
    while time.monotonic() < deadline and any(t.is_alive() for t in _in_background.copy().values()):
        time.sleep(0.01)


_thread = _ThreadState()
_in_background: dict[Watch, threading.Thread] = {}
_exiting = threading.Event()
_callback = ffi.callback("repsel_progress", _report, error=1, onerror=_keep_error)
