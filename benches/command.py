"""The command: `keyframes` beside FFmpeg and `scenedetect`, and the other verbs beside Python."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from datasets import Datasets, MissingDataError, draw
from timing import Row, median_time

import repsel

FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]
ROUNDS = 3


def make_video(source: Path, folder: Path) -> Path:
    """Up to 20 seconds of `source`, as H.264 at 1080p and 8 Mbit/s."""
    encoding = ["-t", "20", "-vf", "scale=1920:1080,setsar=1"]
    encoding += ["-c:v", "libx264", "-preset", "veryfast", "-b:v", "8M"]
    subprocess.run([*FFMPEG, "-i", source, *encoding, folder / source.name], check=True)
    return folder / source.name


def seconds(command: list[str | Path]) -> float:
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return perf_counter() - start


def compare(video: Path, folder: Path) -> Iterator[Row]:
    detect = [sys.executable, "-m", "scenedetect", "-i", video, "-o", folder / "scenes"]
    commands = [
        ["repsel", "keyframes", video],
        [*FFMPEG, "-i", video, "-f", "null", "-"],
        ["repsel", "keyframes", video, "--force", "--out", folder / "keyframes"],
        [*detect, "save-images"],
        [*detect, "save-images", "--num-images", "1"],
    ]
    rounds = [[seconds(command) for command in commands] for _ in range(ROUNDS)]
    listing, decoding, writing, three_each, one_each = map(median, zip(*rounds, strict=True))
    yield Row("Command", video.name, listing, "FFmpeg's decoding alone", decoding)
    ours, theirs = (len(list((folder / name).iterdir())) for name in ("keyframes", "scenes"))
    case, note = f"{video.name}, with --out", f"{ours} pictures against {theirs}"
    yield Row("Command", case, writing, "scenedetect save-images", three_each, note=note)
    yield Row("Command", case, writing, "the same, one image a scene", one_each)


def verbs(data: Datasets, folder: Path) -> Iterator[Row]:
    X = draw(data.fashion()[0], 10_000).astype(np.float32)
    np.save(folder / "X.npy", X)
    for verb, k in ("select", [10]), ("prototypes", [10]), ("deduplicate", []):
        command: list[str | Path] = ["repsel", verb, folder / "X.npy", *(f"-k{n}" for n in k)]
        whole = median(seconds(command) for _ in range(ROUNDS))
        call = median_time(partial(getattr(repsel, verb), X, *k))
        yield Row("Command on a file", f"{verb}, 10,000 x 784", whole, "the call in Python", call)


def sources(data: Datasets) -> Iterator[Path]:
    yield data.video_path("bikes.mp4")
    if data.folder is None or not (data.folder / "video/football.mp4").exists():
        raise MissingDataError("video/football.mp4 is not in the data folder")
    yield data.folder / "video/football.mp4"


def rows(data: Datasets) -> Iterator[Row]:
    if shutil.which("repsel") is None:
        raise MissingDataError("the repsel command is not on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        yield from verbs(data, Path(folder))
    for source in sources(data):
        with tempfile.TemporaryDirectory() as folder:
            yield from compare(make_video(source, Path(folder)), Path(folder))
