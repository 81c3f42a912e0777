"""How good are the keyframes and the shots? Prints the tables of docs/video.md.

python benches/video_quality.py [--data FOLDER] [--root FOLDER] [--clips N] [--sheet FILE.png]
"""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import footage
import numpy as np
from datasets import Array
from footage import NO_SHOT, Clip
from scipy.spatial.distance import cdist

import repsel
from video import HOUR, long_video, scene_cuts

COUNTS = [1, 3, 6, 12]
# A shot's start is found if one is given within this many frames of it.
TOLERANCE = 2
SHARPNESS_REACH = 12


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def uniform(length: int, k: int) -> Array:
    return ((np.arange(k) + 0.5) * length / k).astype(int)


def peer_starts(clip: Clip, **settings: int) -> Array:
    bgr = (cv2.cvtColor(frame, cv2.COLOR_RGB2BGR) for frame in clip.frames)
    return np.array([0, *scene_cuts(bgr, **settings)])


def print_coverage(case: str, clips: list[Clip]) -> None:
    """Each cell: shots missed / keyframes a shot / keyframes that belong to no shot."""
    totals = np.zeros((4, 3))
    for clip in clips:
        own, length = repsel.keyframes(clip.frames).indices, len(clip.frames)
        peers = peer_starts(clip), peer_starts(clip, min_scene_len=4)
        middles = [(starts + np.append(starts[1:], length)) // 2 for starts in peers]
        for total, picks in zip(totals, [own, uniform(length, len(own)), *middles], strict=True):
            labels = clip.labels[picks]
            missed = clip.shot_count - len(set(labels) - {NO_SHOT})
            total += missed, len(labels), np.sum(labels == NO_SHOT)
    shots = sum(clip.shot_count for clip in clips)
    cells = (f"{missed:.0f} / {picks / shots:.2f} / {bad:.0f}" for missed, picks, bad in totals)
    print_row(case, shots, *cells)


def spliced_cases(sources: list[Clip], count: int) -> Iterator[tuple[str, list[Clip]]]:
    rng = np.random.default_rng(0)
    shots = [shot for clip in sources for shot in clip.shots()]

    def spliced(join: str) -> list[Clip]:
        return [footage.splice(shots, join, rng) for _ in range(count)]

    yield "short clips, whole", sources
    for join in ["cut", "fade", "dissolve", "moving dissolve"]:
        yield f"spliced: {join}s", spliced(join)
    dim = [Clip(footage.with_noise(c.frames // 3, 5, rng), c.labels) for c in spliced("cut")]
    yield "spliced: dim and noisy", dim
    sparse = [Clip(clip.frames[::10], clip.labels[::10]) for clip in spliced("cut")]
    yield "spliced: every 10th frame", sparse
    stills = [np.repeat(shot[len(shot) // 2][None], 40, axis=0) for shot in shots]
    stills += [footage.with_noise(still, 10, rng) for still in stills]
    yield "stills, half with noise", [Clip(still, np.zeros(40, int)) for still in stills]


def f1(clips: list[Clip], starts: Iterable[Array], is_lenient: bool) -> str:
    """Of the starts after the first. If `is_lenient`, any frame of a transition is a start."""
    right = total = 0
    for clip, given in zip(clips, starts, strict=True):
        unused = list(given[1:])
        total += len(unused) + clip.shot_count - 1
        for shot in range(1, clip.shot_count):
            start = np.argmax(clip.labels == shot)
            first = np.flatnonzero(clip.labels == shot - 1)[-1] + 1 if is_lenient else start
            if matches := [at for at in unused if first - TOLERANCE <= at <= start + TOLERANCE]:
                unused.remove(matches[0])
                right += 1
    return f"{2 * right / total:.2f}"


def print_starts(case: str, clips: list[Clip]) -> None:
    """Each cell: F1 at a shot's first frame / F1 anywhere in the transition before it."""
    methods = [
        [repsel.keyframes(clip.frames).shot_starts for clip in clips],
        [peer_starts(clip) for clip in clips],
        [peer_starts(clip, min_scene_len=4) for clip in clips],
    ]
    cells = (f"{f1(clips, starts, False)} / {f1(clips, starts, True)}" for starts in methods)
    print_row(case, sum(clip.shot_count - 1 for clip in clips), *cells)


def sharpness_ranks(clip: Clip, picks: Array) -> Iterator[float]:
    """The share of the frames about each pick, in its shot, whose Laplacian varies less."""
    for pick in picks[clip.labels[picks] != NO_SHOT]:
        near = np.flatnonzero(clip.labels == clip.labels[pick])
        near = near[abs(near - pick) <= SHARPNESS_REACH]
        greys = (cv2.cvtColor(clip.frames[index], cv2.COLOR_RGB2GRAY) for index in near)
        sharpness = np.array([cv2.Laplacian(grey, cv2.CV_64F).var() for grey in greys])
        if len(near) > 1:
            yield np.sum(sharpness < sharpness[near == pick]) / (len(near) - 1)


def print_sharpness(case: str, clips: list[Clip]) -> None:
    def mean_rank(k: int | None) -> str:
        ranks = (sharpness_ranks(clip, repsel.keyframes(clip.frames, k).indices) for clip in clips)
        return f"{np.mean(list(itertools.chain(*ranks))):.0%}"

    print_row(case, mean_rank(None), mean_rank(6))


def print_distances(name: str, clip: Clip, judge: Array) -> None:
    """The mean distance to the nearest keyframe, over that to the nearest evenly spaced frame."""

    def distance(picks: Array) -> float:
        return float(cdist(judge, judge[picks]).min(axis=1).mean())

    picks = [repsel.keyframes(clip.frames, k).indices for k in COUNTS]
    ratios = [distance(own) / distance(uniform(len(judge), len(own))) for own in picks]
    print_row(name, *(f"{ratio:.2f}" for ratio in ratios), f"{np.mean(ratios):.3f}")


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


PEERS = ["PySceneDetect", "with `min_scene_len=4`"]


def print_edited(folder: Path, sheet: Path | None) -> None:
    clips = {name: footage.edited_clip(folder, name) for name in footage.TUNING + footage.OTHERS}
    names = {"tuning": footage.TUNING, "others": footage.OTHERS}
    sets = {case: [clips[n] for n in own if clips[n].shot_count] for case, own in names.items()}
    print_heading("clip", *(f"k = {k}" for k in COUNTS), "mean")
    with np.load(folder / "video" / "judge.npz") as judges:
        for name in judges:
            print_distances(name, clips[name], judges[name].astype(float))
    print_heading("clips", "shots", "repsel", "evenly spaced", *PEERS)
    for case, members in sets.items():
        print_coverage(case, members)
    print_heading("clips", "starts", "repsel", *PEERS)
    for case, members in {"annotated": [clips[name] for name in footage.ANNOTATED], **sets}.items():
        print_starts(case, members)
    print_heading("clips", "default count", "k = 6")
    for case, members in sets.items():
        print_sharpness(case, members)
    if sheet:
        picked = [clip.frames[repsel.keyframes(clip.frames).indices] for clip in clips.values()]
        repsel.contact_sheet(list(itertools.chain(*picked)), size=128).save(sheet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds video/")
    parser.add_argument("--root", type=Path, default="/", help="where Debian's files are unpacked")
    parser.add_argument("--clips", type=int, default=3, help="spliced clips of each kind")
    parser.add_argument("--sheet", type=Path, help="also save the keyframes of the edited clips")
    arguments = parser.parse_args()
    if arguments.data:
        print_edited(arguments.data, arguments.sheet)
    sources = footage.package_clips(arguments.root)
    print_heading("clips", "shots", "repsel", "evenly spaced", *PEERS)
    for case, clips in spliced_cases(sources, arguments.clips):
        print_coverage(case, clips)
    print_hour([shot for clip in sources[1:] for shot in clip.shots()], sources[0].frames)


if __name__ == "__main__":
    main()
