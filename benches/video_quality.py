"""Do the keyframes cover every shot, and with how many? Prints the table of docs/video.md.

python benches/video_quality.py [--root FOLDER] [--clips N] [--sheet FILE.png]
"""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import footage
import kmedoids
import numpy as np
from datasets import Array
from footage import NO_SHOT, Clip
from sklearn.metrics import pairwise_distances

import repsel
from video import HOUR, long_video, scene_cuts


def uniform(frames: Array, k: int) -> Array:
    return ((np.arange(k) + 0.5) * len(frames) / k).astype(int)


def medoids(frames: Array, k: int) -> Array:
    small = [cv2.resize(frame, (32, 32), interpolation=cv2.INTER_AREA).ravel() for frame in frames]
    distances = pairwise_distances(np.array(small, np.float32))
    return np.array(kmedoids.fasterpam(distances, k, random_state=0, n_cpu=1).medoids)


def scene_middles(frames: Array, **settings: int) -> Array:
    bgr = (cv2.cvtColor(frame, cv2.COLOR_RGB2BGR) for frame in frames)
    bounds = np.array([0, *scene_cuts(bgr, **settings), len(frames)])
    return (bounds[:-1] + bounds[1:]) // 2


# The second argument is the number that repsel chose, for the methods that must be told one.
METHODS: dict[str, Callable[[Array, int], Array]] = {
    "repsel": lambda frames, _: repsel.keyframes(frames).indices,
    "uniform": uniform,
    "k-medoids": medoids,
    "PySceneDetect": lambda frames, _: scene_middles(frames),
    "PySceneDetect, `min_scene_len=4`": lambda frames, _: scene_middles(frames, min_scene_len=4),
}


def cases(name: str, sources: list[Clip], count: int) -> Iterator[tuple[str, list[Clip]]]:
    rng = np.random.default_rng(0)
    shots = [shot for clip in sources for shot in clip.shots()]

    def spliced(join: str) -> list[Clip]:
        return [footage.splice(shots, join, rng) for _ in range(count)]

    yield f"{name}: whole files", sources
    for join in ["cut", "fade", "dissolve"]:
        yield f"{name}: {join}s", spliced(join)
    dim = [Clip(footage.with_noise(c.frames // 3, 5, rng), c.labels) for c in spliced("cut")]
    yield f"{name}: cuts, dim and noisy", dim
    sparse = [Clip(clip.frames[::10], clip.labels[::10]) for clip in spliced("cut")]
    yield f"{name}: cuts, every 10th frame", sparse
    stills = [np.repeat(shot[len(shot) // 2][None], 40, axis=0) for shot in shots]
    stills += [footage.with_noise(still, 10, rng) for still in stills]
    yield f"{name}: stills, half with noise", [Clip(still, np.zeros(40, int)) for still in stills]


def print_row(case: str, clips: list[Clip]) -> None:
    """Each cell: shots missed / keyframes a shot / keyframes that belong to no shot."""
    totals = np.zeros((len(METHODS), 3))
    for clip in clips:
        k = len(repsel.keyframes(clip.frames))
        for total, method in zip(totals, METHODS.values(), strict=True):
            labels = clip.labels[method(clip.frames, k)]
            missed = clip.shot_count - len(set(labels) - {NO_SHOT})
            total += missed, len(labels), np.sum(labels == NO_SHOT)
    shots = sum(clip.shot_count for clip in clips)
    cells = [f"{missed:.0f} / {picks / shots:.2f} / {bad:.0f}" for missed, picks, bad in totals]
    print(f"| {case} | {shots} | {' | '.join(cells)} |", flush=True)


def print_hour(shots: list[Array], filler: Array) -> None:
    """Five frames of each shot in the first minute, then an hour of other shots."""
    summarizer, rest, starts = repsel.Summarizer(), long_video(filler, HOUR), []
    for shot in shots:
        for frame in itertools.islice(rest, 150):
            summarizer.push(frame)
        starts.append(summarizer.count)
        for frame in shot[:5]:
            summarizer.push(frame)
    for frame in rest:
        summarizer.push(frame)
    picks = summarizer.keyframes().indices
    kept = sum(np.any((start <= picks) & (picks < start + 5)) for start in starts)
    print(f"\nAfter {summarizer.count:,} frames, {kept} of {len(shots)} early shots of 5 frames")
    print(f"have a keyframe, among {len(picks):,}.")


def write_sheet(path: Path, clips: list[Clip], columns: int = 12) -> None:
    """Every keyframe as a picture; each clip starts a new row."""
    rows = []
    for clip in clips:
        pictures = list(clip.frames[repsel.keyframes(clip.frames).indices, ::2, ::2, ::-1])
        pictures += [np.full_like(pictures[0], 255)] * (-len(pictures) % columns)
        rows += [np.hstack(pictures[i : i + columns]) for i in range(0, len(pictures), columns)]
    cv2.imwrite(str(path), np.vstack(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default="/", help="where Debian's files are unpacked")
    parser.add_argument("--clips", type=int, default=5, help="spliced clips of each kind")
    parser.add_argument("--sheet", type=Path, help="also save the keyframes of the whole files")
    arguments = parser.parse_args()
    tuning, held_out = footage.tuning_clips(arguments.root), footage.held_out_clips(arguments.root)
    print(f"| clips | shots | {' | '.join(METHODS)} |\n|{'---|' * (len(METHODS) + 2)}")
    print_row("bikes.mp4", tuning[:1])
    for name, sources in [("tuning", tuning), ("held out", held_out)]:
        for case, clips in cases(name, sources, arguments.clips):
            print_row(case, clips)
    print_hour([shot for clip in held_out for shot in clip.shots()], tuning[0].frames)
    if arguments.sheet:
        write_sheet(arguments.sheet, tuning + held_out)


if __name__ == "__main__":
    main()
