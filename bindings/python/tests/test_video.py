import itertools
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import repsel

LENGTHS = [10, 30, 5, 21]
SHOTS = np.repeat(np.arange(len(LENGTHS)), LENGTHS)


@pytest.fixture(scope="module")
def clip():
    """Black, then three panning shots."""
    rng = np.random.default_rng(0)
    views = [
        cv2.resize(rng.integers(256, size=(4, 8, 3), dtype=np.uint8), (200, 96)) for _ in "abc"
    ]
    shots = [
        [view[:, t // 2 :][:, :128] for t in range(n)]
        for view, n in zip(views, LENGTHS[1:], strict=True)
    ]
    return np.stack([np.zeros((96, 128, 3), np.uint8)] * LENGTHS[0] + sum(shots, []))


def shots_of(found):
    return SHOTS[found.indices].tolist()


def test_each_shot_has_a_keyframe_that_stands_for_it(clip):
    found = repsel.keyframes(clip)
    assert shots_of(found) == [1, 2, 3]
    assert found.timestamps.tolist() == found.indices.tolist()
    assert found.scores.sum() == pytest.approx(1)
    assert (found.assignments[10:] == SHOTS[10:] - 1).all()
    assert (np.bincount(found.assignments) == found.counts).all()
    assert (pickle.loads(pickle.dumps(found)).assignments == found.assignments).all()


@pytest.mark.parametrize("k", [1, 3, 20, len(SHOTS)])
def test_exactly_k(clip, k):
    assert len(set(repsel.keyframes(clip, k).indices)) == k


@pytest.mark.parametrize(
    ("convert", "format"),
    [
        (lambda frame: frame[..., ::-1], "bgr"),
        (lambda frame: frame[::-1, ::-1].copy()[::-1, ::-1], None),
        (lambda frame: np.pad(frame, ((0, 0), (0, 5), (0, 0)))[:, :128], "rgb"),
        (lambda frame: cv2.cvtColor(frame, cv2.COLOR_RGB2RGBA), None),
        (lambda frame: cv2.cvtColor(frame, cv2.COLOR_RGB2BGRA), "bgra"),
        (lambda frame: np.asfortranarray(frame / 255), None),
        (lambda frame: frame.astype(np.float32), None),
        (lambda frame: frame.astype(np.uint16) * 257, None),
        (Image.fromarray, None),
    ],
)
def test_layouts_and_types_agree(clip, convert, format):
    found = repsel.keyframes(map(convert, clip), format=format)
    assert found.indices.tolist() == repsel.keyframes(clip).indices.tolist()


def test_grey_yuv_and_features(clip):
    stacked = [cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420) for frame in clip]
    planes = [(frame[:96], *frame[96:].reshape(2, 48, 64)) for frame in stacked]
    odd = [(y[:-1, :-1], u, np.asfortranarray(v)) for y, u, v in planes]
    for frames in (stacked, planes, odd):
        assert shots_of(repsel.keyframes(frames, format="yuv420")) == [1, 2, 3]
    assert shots_of(repsel.keyframes(clip[..., 1])) == [1, 2, 3]
    vectors = clip[:, ::16, ::16].reshape(len(clip), -1)
    assert shots_of(repsel.keyframes(vectors)) == [0, 1, 2, 3]
    assert shots_of(repsel.keyframes(pd.DataFrame(vectors))) == [0, 1, 2, 3]


def test_timestamps_come_back(clip):
    times = np.cumsum(np.where(SHOTS < 2, 1 / 5, 1 / 30))
    found = repsel.keyframes(iter(clip), timestamps=times)
    assert (found.timestamps == times[found.indices]).all()
    found = repsel.keyframes(clip, timestamps=itertools.count(100, 2))
    assert (found.timestamps == 100 + 2 * found.indices).all()


def test_a_summarizer_keeps_no_frame_and_answers_at_any_time(clip):
    summarizer, buffer = repsel.Summarizer(threads=1), np.empty_like(clip[0])
    for index, frame in enumerate(clip):
        buffer[:] = frame
        summarizer.push(buffer, index / 25)
        if index == 42:
            assert shots_of(summarizer.keyframes()) == [1, 2]
    alive = weakref.ref(buffer)
    del buffer
    assert alive() is None
    assert summarizer.count == len(clip)
    assert (summarizer.keyframes().indices == repsel.keyframes(clip).indices).all()


def test_threads_may_share_a_summarizer(clip):
    summarizer = repsel.Summarizer()

    def work(_):
        for frame in clip:
            summarizer.push(frame)
        return len(summarizer.keyframes(2))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, range(3))) == [2, 2, 2]
    assert summarizer.count == 3 * len(clip)


def test_a_progress_function_cannot_push(clip):
    summarizer = repsel.Summarizer(progress=lambda *_: summarizer.push(clip[0]))
    summarizer.push(clip[20])
    with pytest.raises(RuntimeError, match="while keyframes are being chosen"):
        summarizer.keyframes()
    summarizer.push(clip[21])
    assert summarizer.count == 2


GREY = np.ones((6, 8))


@pytest.mark.parametrize(
    ("frames", "arguments", "error", "message"),
    [
        ([], {}, ValueError, "no frames"),
        ("clip.mp4", {}, TypeError, "not the name of a file"),
        ([GREY, None], {}, TypeError, "frame is None"),
        ([GREY], {"k": 2}, ValueError, "from 1 to 1"),
        ([GREY, GREY * np.nan], {}, ValueError, "frame 1 has NaN .* row 0, column 0"),
        ([np.ones((3, 6, 8))], {}, ValueError, r"x 1, 3 or 4, not of shape \(3, 6, 8\)"),
        ([GREY], {"format": "bgr"}, ValueError, "height x width x 3"),
        ([GREY], {"format": "cmyk"}, ValueError, "format must be one of"),
        ([GREY[:5]], {"format": "yuv420"}, ValueError, "a yuv420 frame must be"),
        ([(GREY, GREY, GREY)], {"format": "yuv420"}, ValueError, "half its height"),
        ([GREY, GREY], {"timestamps": [0]}, ValueError, "more frames"),
        ([GREY], {"timestamps": [0, 1]}, ValueError, "more timestamps"),
        ([GREY], {"raduis": 2}, ValueError, "did you mean 'radius'"),
    ],
)
def test_bad_input_is_named(frames, arguments, error, message):
    with pytest.raises(error, match=message):
        repsel.keyframes(frames, **arguments)
