import os
import signal

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

import repsel

X, Y = load_digits(return_X_y=True)
X, Y = X[np.argsort(Y, kind="stable")], np.sort(Y)
K = 20
# On one machine, another order of the rows already moves the error of `select` by about 3%.
SLACK = {"prototypes": 1.03, "select": 1.05}
# Enough rows that every partition is cut down: each digit, also moved a pixel to either side.
MANY = np.stack([np.roll(X, shift, axis=1) for shift in (-1, 0, 1)], axis=1).reshape(-1, 64)


def sum_of_distances(picks):
    return cdist(MANY, MANY[picks]).min(axis=1).sum()


def reconstruction_error(picks):
    centered = (MANY - MANY.mean(axis=0)).T
    return np.linalg.lstsq(centered[:, picks], centered)[1].sum()


each_verb_with_its_error = pytest.mark.parametrize(
    ("verb", "error"), [("prototypes", sum_of_distances), ("select", reconstruction_error)]
)


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, **local
    ) as started:
        yield started


@pytest.mark.parametrize("rows", [600, 1400])
@pytest.mark.parametrize("k", [1, 5, 40])
@each_verb_with_its_error
def test_picks_of_sorted_classes_are_as_good_as_one_machines(verb, error, k, rows):
    split = getattr(repsel.dask, verb)(da.from_array(MANY, chunks=(rows, -1)), k)
    assert error(split.indices) <= SLACK[verb] * error(getattr(repsel, verb)(MANY, k).indices)


@each_verb_with_its_error
def test_a_killed_worker_changes_nothing(cluster, tmp_path, verb, error):
    marker, test_process = tmp_path / "killed", os.getpid()

    def die_once(block, block_id):
        if block_id[0] == 2 and os.getpid() != test_process and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    array = da.from_array(MANY, chunks=(600, -1))
    pick = getattr(repsel.dask, verb)
    with Client(cluster):
        found = pick(array.map_blocks(die_once, meta=X[:0]), K)
    assert marker.exists() and found.approximate
    assert np.array_equal(found.indices, pick(array, K).indices)
    assert np.array_equal(found.samples, MANY[found.indices])
    assert error(found.indices) <= SLACK[verb] * error(getattr(repsel, verb)(MANY, K).indices)


@pytest.mark.parametrize("verb", ["prototypes", "select"])
def test_any_chunks_give_global_indices_and_assignments(verb):
    chunks = (0, 3, 700, 0, *[100] * 10, 94), (40, 24)
    array = da.from_array(X, chunks=chunks)
    kept = Y != 4
    found = getattr(repsel.dask, verb)(array[da.from_array(kept, chunks=chunks[:1])], K)
    assert len(set(found.indices)) == K and np.array_equal(found.samples, X[kept][found.indices])
    distances = cdist(X[kept], found.samples)
    assigned = distances[np.arange(kept.sum()), found.assignments.compute()]
    assert assigned == pytest.approx(distances.min(axis=1))


@pytest.mark.parametrize("verb", ["prototypes", "select"])
def test_weights_and_small_arrays(verb):
    pick = getattr(repsel.dask, verb)
    assert set(Y[pick(da.from_array(X, chunks=(300, -1)), 5, weights=Y > 7).indices]) == {8, 9}
    whole = pick(da.from_array(X[:200]), 5)
    assert np.array_equal(whole.indices, getattr(repsel, verb)(X[:200], 5).indices)
    assert not whole.approximate
    copies = pick(da.ones((6, 2), chunks=2), 6)
    assert list(copies.assignments.compute()[copies.indices]) == list(range(6))


def test_a_medoid_that_is_typical_of_no_partition_is_found():
    # Each partition is a far group, and also holds one light row near the middle of them all.
    rows = np.random.default_rng(0).normal(size=(8, 300, 8)) + 30 * np.eye(8)[:, None]
    weights = np.ones((8, 300))
    rows[:, 0], weights[:, 0] = rows.mean(axis=(0, 1)) + np.eye(8), 1e-3
    array = da.from_array(rows.reshape(-1, 8), chunks=(300, -1))
    assert repsel.dask.prototypes(array, 1, weights=weights.ravel()).indices % 300 == 0


@pytest.mark.parametrize("dim", [2, 24])
@pytest.mark.parametrize("shuffled", [False, True])
def test_select_shows_rare_groups_wherever_their_rows_are(dim, shuffled):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(6), [6000, 1900, 80, 10, 6, 4])
    groups = rng.permutation(groups) if shuffled else groups
    rows = rng.normal(size=(8000, dim))
    rows[:, :2] += 40 * np.c_[groups % 3, groups // 3]
    found = repsel.dask.select(da.from_array(rows, chunks=(800, -1)), 6)
    assert set(groups[found.indices]) == set(range(6))


def test_select_passes_over_junk():
    rng = np.random.default_rng(0)
    order = rng.permutation(len(MANY) + 280)
    rows = np.vstack([MANY, rng.uniform(-8, 24, (280, 64))])[order]
    found = repsel.dask.select(da.from_array(rows, chunks=(1000, -1)), 30)
    assert np.sum(order[found.indices] >= len(MANY)) <= 3


@pytest.mark.parametrize("verb", ["prototypes", "select"])
def test_cosine_ignores_the_lengths_of_the_rows(verb):
    pick = getattr(repsel.dask, verb)
    stretched = MANY * 2.0 ** np.random.default_rng(0).integers(-5, 5, (len(MANY), 1))
    found, plain = (
        pick(da.from_array(x, (1400, -1)), 8, metric="cosine") for x in (stretched, MANY)
    )
    assert np.array_equal(found.indices, plain.indices)
    distances = cdist(stretched, found.samples, "cosine")
    assigned = distances[np.arange(len(MANY)), found.assignments.compute()]
    assert assigned == pytest.approx(distances.min(axis=1))


def test_every_class_gets_a_pick():
    names = da.from_array(np.array([f"digit {digit}" for digit in Y]), chunks=500)
    found = repsel.dask.prototypes(da.from_array(X, chunks=(200, -1)), 10, names)
    assert set(Y[found.indices]) == set(range(10))


def test_bad_input_is_named():
    array = da.from_array(X, chunks=(450, -1))
    holed = array.copy()
    holed[903, 5] = np.nan
    for arguments, options, cause in [
        ((array, 0), {}, "k is 0"),
        ((array, 2000), {}, "1 to the 1797 rows"),
        ((array[0], 2), {}, "must be 2-D"),
        ((array, 2, Y[:9]), {}, "labels has 9 entries"),
        ((array, 2), {"weights": np.zeros(len(X))}, "'weights' is all zeros"),
        ((array, 2), {"include": [1]}, "'include' is not supported"),
        ((array, 2), {"like": X[:9]}, "'like' is not supported"),
        ((array, 2), {"metric": "precomputed"}, "cannot be cut into partitions"),
        ((array, 2), {"standardize": True}, "scale the array first"),
        ((array, 2), {"serch": "exact"}, "did you mean 'search'"),
        ((holed, 2), {}, r"row 3, column 5 \(in the partition that starts at row 900\)"),
    ]:
        with pytest.raises(ValueError, match=cause):
            repsel.dask.prototypes(*arguments, **options)
