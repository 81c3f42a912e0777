"""Living in a Python process: progress, Ctrl-C, threads, fork and exit."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import repsel

X = np.random.default_rng(0).normal(size=(400, 20))
# Only cancellation ends a call with these options.
ENDLESS = {"solver": "fista", "alpha": 1000, "tol": 1e-300, "max_iter": 10**9}


def picks(**options):
    return repsel.select(X, 5, **options).indices.tolist()


def test_progress_is_heard_on_the_calling_thread():
    heard = []
    picks(progress=lambda *report: heard.append((*report, threading.get_ident())))
    assert heard
    for stage, fraction, thread in heard:
        assert stage and 0 <= fraction <= 1 and thread == threading.get_ident()


def test_an_exception_in_progress_cancels_the_call_and_comes_through():
    with pytest.raises(ZeroDivisionError):
        repsel.select(X, progress=lambda *_: 1 / 0, **ENDLESS)


def test_a_cancelled_call_lets_go_of_its_arrays():
    samples = X.copy()
    alive = weakref.ref(samples)
    with contextlib.suppress(ZeroDivisionError):
        repsel.select(samples, progress=lambda *_: 1 / 0)
    del samples
    assert alive() is None


def test_a_progress_function_may_call_the_library():
    heard = []
    with pytest.raises(ZeroDivisionError):
        picks(progress=lambda *_: heard.append(picks(progress=False)) or 1 / 0)
    assert heard == [picks()]


WRITABLE_CODE = """
import numpy, repsel
heard = []
repsel.select(numpy.eye(9), progress=lambda *report: heard.append(report))
assert heard
print(*(line for line in open("/proc/self/maps") if "wx" in line.split()[1]), end="")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_memory_is_both_writable_and_executable():
    assert subprocess.check_output([sys.executable, "-c", WRITABLE_CODE], text=True) == ""


@pytest.mark.parametrize(
    ("progress", "terminal", "shown"),
    [(None, True, True), (None, False, False), (True, False, True), (False, True, False)],
)
def test_the_bar_shows_in_a_terminal(progress, terminal, shown, capsys, monkeypatch):
    monkeypatch.setattr(repsel._progress, "_BAR_DELAY", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    picks(progress=progress)
    text = capsys.readouterr().err
    assert ("repsel [" in text and text.endswith(" \r")) if shown else text == ""


@pytest.mark.parametrize(
    "endless",
    [
        lambda: repsel.select(X, **ENDLESS),
        lambda: repsel.select(X, progress=False, **ENDLESS),
        lambda: repsel.Graph.from_matrix(np.broadcast_to(0.0, (10**6, 10**6))),
    ],
)
def test_ctrl_c_stops_a_call_and_the_next_one_works(endless):
    expected = picks()
    # A job started in the background inherits an ignored SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            endless()
    finally:
        signal.signal(signal.SIGINT, previous)
    assert picks() == expected


def test_threads_agree():
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda threads: picks(threads=threads), range(8)))
    assert results == [picks()] * 8


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
def test_a_forked_child_can_call():
    expected = picks(threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(repsel.select, (X, 5), {"threads": 2}).get(timeout=60)
    assert found.indices.tolist() == expected


@pytest.mark.skipif(sys.platform != "linux" or joblib.cpu_count() < 2, reason="counts threads")
def test_joblibs_workers_start_no_threads_unless_asked(monkeypatch):
    def threads_started(threads):
        def count(*_):
            counts.append(len(os.listdir("/proc/self/task")))

        counts, samples = [], np.random.default_rng(0).normal(size=(3000, 32))
        count()
        repsel.select(samples, 5, threads=threads, progress=count)
        return max(counts) - counts[0]

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    jobs = map(joblib.delayed(threads_started), [None, 2])
    assert joblib.Parallel(n_jobs=-1)(jobs) == [0, 1]


DAEMON = f"""
import sys, threading, time, numpy, repsel

class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

X, started, sys.last_of_all = numpy.random.rand(400, 20), threading.Event(), SlowToGo()
for progress in (None, lambda *_: started.set()):
    options = dict({ENDLESS}, threads=1, progress=progress)
    threading.Thread(target=repsel.select, args=[X], kwargs=options, daemon=True).start()
started.wait()
"""


def test_python_may_exit_while_daemon_threads_are_in_calls():
    done = subprocess.run([sys.executable, "-c", DAEMON], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
