import itertools
import pickle
import sys
import wave
import weakref
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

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
    assert found.shot_starts.tolist() == [0, 40, 45]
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
        (lambda frame: frame.astype(np.uint16) * 3 + 8000, None),
        (lambda frame: frame.astype(np.int16) * 4 - 500, None),
        (lambda frame: (frame / 255 - 0.45) / 0.225, None),
        (lambda frame: frame.transpose(2, 0, 1).copy(), None),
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
    for rows in (pd.DataFrame(vectors), vectors[:, None], sparse.csr_matrix(vectors)):
        assert shots_of(repsel.keyframes(rows)) == [0, 1, 2, 3]


def test_nv12(clip):
    planar = [cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420) for frame in clip]
    pairs = [(frame[:96], np.dstack(frame[96:].reshape(2, 48, 64))) for frame in planar]
    stacked = [np.vstack([y, uv.reshape(48, 128)]) for y, uv in pairs]
    expected = repsel.keyframes(planar, 5, format="yuv420")
    for frames in (pairs, stacked):
        assert (repsel.keyframes(frames, 5, format="nv12").scores == expected.scores).all()


def test_masks_and_palettes(clip):
    masks = np.random.default_rng(0).random((4, 6, 8)).repeat(16, 1).repeat(16, 2) > 0.5
    assert repsel.keyframes(masks.repeat(20, 0)).counts.tolist() == [20] * 4
    picture = Image.fromarray(clip[20]).quantize()
    assert len(repsel.keyframes([picture] * 20 + [picture.convert("RGB")] * 20)) == 1


def test_weights_steer_the_picks(clip):
    weights = np.where(np.arange(len(clip)) == 42, 1000, 1)
    for given in (weights, iter(weights)):
        assert repsel.keyframes(clip, 1, weights=given).indices.tolist() == [42]


def test_features_may_be_compared_by_cosine(clip):
    vectors = clip[10:, ::16, ::16].reshape(len(clip) - 10, -1) * np.tile([[1], [50]], (28, 1))
    assert repsel.keyframes(vectors, metric="cosine").counts.tolist() == LENGTHS[1:]


def test_a_result_without_shots_still_unpickles(clip):
    found = repsel.keyframes(clip)
    del vars(found)["shot_starts"], vars(found)["path"]
    loaded = pickle.loads(pickle.dumps(found))
    assert (len(loaded), loaded.shot_starts.size, loaded.path) == (3, 0, None)


def write(path, frames, codec="mpeg4", pix_fmt="yuv420p", ticks=None):
    """`ticks` are the frames' times in 25ths of a second."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            codec, 25, {"qmax": "2"}, width=128, height=96, pix_fmt=pix_fmt
        )
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = index if ticks is None else int(ticks[index])
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def assert_alike(images, frames):
    for image, frame in zip(images, frames, strict=True):
        assert np.abs(np.asarray(image, float) - frame).mean() < 6


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("clip.mp4", "mpeg4", "yuv420p"),
        ("clip.ts", "mpeg2video", "yuv420p"),
        ("clip.avi", "mjpeg", "yuvj422p"),
        ("clip.mkv", "ffv1", "yuv444p12le"),
        ("clip.m2v", "mpeg2video", "yuv420p"),
    ],
)
def test_a_file_is_read_and_its_keyframes_come_back(clip, tmp_path, name, codec, pix_fmt):
    found = repsel.keyframes(write(tmp_path / name, clip, codec, pix_fmt))
    assert shots_of(found) == [1, 2, 3]
    assert np.diff(found.timestamps) == pytest.approx(np.diff(found.indices) / 25)
    assert_alike(found.images(), clip[found.indices])


def test_a_file_keeps_its_own_times_and_is_saved_and_drawn(clip, tmp_path):
    ticks = np.cumsum(np.where(SHOTS < 2, 5, 1))
    found = repsel.keyframes(str(write(tmp_path / "clip.mkv", clip, ticks=ticks)), 2)
    assert found.timestamps == pytest.approx(ticks[found.indices] / 25)
    paths = found.save(tmp_path / "new" / "folder")
    assert [path.name for path in paths] == [f"clip-{index:06d}.jpg" for index in found.indices]
    assert_alike(map(Image.open, paths), clip[found.indices])
    assert found.contact_sheet(columns=2, size=64).size == (140, 72)
    with pytest.raises(ValueError, match="no file was read"):
        repsel.keyframes(clip).images()


def test_a_rotated_file_gives_upright_images(clip, tmp_path):
    path = write(tmp_path / "clip.mp4", clip)
    # The track header's matrix, as a phone sets it for a quarter turn clockwise.
    content, one = bytearray(path.read_bytes()), 1 << 16
    at = content.index(b"tkhd") + 44
    content[at : at + 20] = np.array([0, one, 0, -one, 0], ">i4").tobytes()
    path.write_bytes(content)
    found = repsel.keyframes(path)
    assert_alike(found.images(), np.rot90(clip[found.indices], -1, (1, 2)))


def test_an_unreadable_file_is_named(tmp_path, monkeypatch):
    (tmp_path / "text.mp4").write_text("no video")
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    with pytest.raises(FileNotFoundError, match=r"missing\.mp4' cannot be read"):
        repsel.keyframes(tmp_path / "missing.mp4")
    with pytest.raises(ValueError, match=r"text\.mp4' cannot be read as a video"):
        repsel.keyframes(tmp_path / "text.mp4")
    with pytest.raises(ValueError, match="no video stream"):
        repsel.keyframes(tmp_path / "sound.wav")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(ImportError, match="pip install av"):
        repsel.keyframes(tmp_path / "text.mp4")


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
        ("clip.mp4", {"timestamps": [0]}, ValueError, "its own timestamps"),
        ([GREY, None], {}, TypeError, "frame is None"),
        ([GREY], {"k": 2}, ValueError, "from 1 to 1"),
        ([GREY, GREY * np.nan], {}, ValueError, "frame 1 has NaN .* row 0, column 0"),
        ([np.ones((5, 6, 8))], {}, ValueError, "up to 4 channels last or first, not 5 x 6 x 8"),
        ([GREY], {"format": "bgr"}, ValueError, "height x width x 3"),
        ([GREY], {"format": "cmyk"}, ValueError, "'format' must be one of"),
        ([GREY[:5]], {"format": "yuv420"}, ValueError, "1.5 height x width"),
        ([(GREY, GREY, GREY)], {"format": "yuv420"}, ValueError, "half the height"),
        ([GREY, GREY], {"timestamps": [0]}, ValueError, "more frames"),
        ([GREY], {"timestamps": [0, 1]}, ValueError, "more timestamps"),
        ([GREY], {"weights": [1, 1]}, ValueError, "more weights"),
        ([GREY], {"metric": "cosine"}, ValueError, "for feature vectors"),
        ([GREY], {"raduis": 2}, ValueError, "did you mean 'radius'"),
    ],
)
def test_bad_input_is_named(frames, arguments, error, message):
    with pytest.raises(error, match=message):
        repsel.keyframes(frames, **arguments)
