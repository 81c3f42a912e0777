"""The `repsel keyframes` command beside FFmpeg's decoding alone, and the `scenedetect` command."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from datasets import Datasets, MissingDataError
from timing import Row

FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]
LOOPS = 3
ROUNDS = 3


def make_video(source: Path, folder: Path) -> Path:
    """`source` as H.264 at 1080p and 8 Mbit/s, played `LOOPS` times."""
    once, looped = folder / "once.mp4", folder / "looped.mp4"
    encoding = ["-vf", "scale=1920:1080,setsar=1"]
    encoding += ["-c:v", "libx264", "-preset", "veryfast", "-b:v", "8M"]
    subprocess.run([*FFMPEG, "-i", source, *encoding, once], check=True)
    loop = ["-stream_loop", str(LOOPS - 1), "-i", once, "-c", "copy", looped]
    subprocess.run([*FFMPEG, *loop], check=True)
    return looped


def seconds(command: list[str | Path]) -> float:
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return perf_counter() - start


def rows(data: Datasets) -> Iterator[Row]:
    if shutil.which("repsel") is None:
        raise MissingDataError("the repsel command is not on the PATH")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        video = make_video(data.video_path("bikes.mp4"), folder)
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
        note = f"{len(list((folder / 'keyframes').iterdir())) - 1} JPEGs and a sheet"
    case = f"bikes.mp4 at 1080p, {LOOPS} times"
    yield Row("Command", case, listing, "FFmpeg's decoding alone", decoding)
    case += ", with --out"
    yield Row("Command", case, writing, "scenedetect save-images", three_each, note=note)
    yield Row("Command", case, writing, "the same, one image a scene", one_each)
