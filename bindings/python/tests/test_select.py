"""`select` and its result, on the inputs that Python users bring."""

import doctest
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import repsel

X = np.random.default_rng(0).integers(0, 256, (80, 12)).astype(float)


def picks(data, k=8, **options):
    return repsel.select(data, k, **options).indices.tolist()


def test_the_attributes_describe_one_solution():
    found = repsel.select(X, method="sds", alpha=3, tol=1e-8, ranking="norm")
    V, centred = found.coefficients, X - X.mean(axis=0)
    norms = np.linalg.norm(V, axis=1)
    residual = centred - V.T @ centred[found.support]
    assert_allclose(found.objective, (residual**2).sum() / 2 + found.lambda1 * norms.sum())
    assert_allclose(found.lambda1, np.linalg.norm(centred @ centred.T, axis=1).max() / 3)
    assert_array_equal(found.indices, found.support)
    assert_allclose(found.scores, norms, rtol=1e-6)
    assert_array_equal(found.assignments, cdist(X, X[found.indices]).argmin(axis=1))
    assert found.converged and found.gap <= 1e-8 and found.iterations > 0
    assert not found.approximate


def unaligned(array):
    shifted = np.ndarray(array.shape, array.dtype, np.empty(array.nbytes + 1, np.uint8), offset=1)
    shifted[:] = array
    return shifted


FORMS = {
    "column slice": lambda: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed view": lambda: X[::-1, ::-1].copy()[::-1, ::-1],
    "Fortran order": lambda: np.asfortranarray(X),
    "read-only": lambda: np.broadcast_to(X, X.shape),
    "unaligned": lambda: unaligned(X),
    "big-endian": lambda: X.astype(">f8"),
    "f32": lambda: X.astype(np.float32),
    "f16": lambda: X.astype(np.float16),
    "u8": lambda: X.astype(np.uint8),
    "int64": lambda: X.astype(np.int64),
    "lists": X.tolist,
    "sparse": lambda: sparse.csr_array(X),
    "data frame": lambda: pd.DataFrame(X).astype({0: "int32", 1: "Int64", 2: "float32"}),
    "scaled down": lambda: X * 1e-8,
    "scaled up": lambda: X * 1e8,
    "shifted": lambda: X + 1e6,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_data_gives_the_same_picks(form):
    assert picks(FORMS[form]()) == picks(X)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
@pytest.mark.parametrize("view", [np.asarray, np.asfortranarray, np.flip, pd.DataFrame])
def test_the_input_is_neither_copied_nor_changed(dtype, view):
    values = np.random.default_rng(1).integers(0, 256, (300, 1000)).astype(dtype)
    data = view(values)
    before = np.array(data)
    tracemalloc.start()  # It sees NumPy's allocations.
    try:
        found = repsel.select(data, 3, method="sds", alpha=1.01)
        assert found.outlier_scores.any()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < values.nbytes / 2
    assert_array_equal(data, before)


@pytest.mark.parametrize("shape", [(1, 3), (2, 3), (9, 1)])
def test_tiny_and_constant_data_give_exactly_k(shape):
    for data in (X[: shape[0], : shape[1]], np.ones(shape), np.zeros(shape, bool)):
        assert sorted(picks(data, len(data))) == list(range(len(data)))
    assert len(repsel.select(np.ones(shape))) == 1


def with_hole(value, dtype=float):
    data = X.astype(dtype)
    data[7, 2] = value
    return data


@pytest.mark.parametrize(
    "data",
    [
        with_hole(np.nan),
        with_hole(-np.inf, np.float32),
        with_hole(None, object).tolist(),
        pd.DataFrame(with_hole(np.nan)).astype("Int64"),
        np.ma.masked_equal(with_hole(-1), -1),
    ],
)
def test_a_missing_value_is_placed(data):
    with pytest.raises(ValueError, match="row 7, column 2"):
        repsel.select(data, 3)


@pytest.mark.parametrize(
    ("data", "k", "options", "error", "words"),
    [
        (X, 0, {}, ValueError, "k .*80"),
        (X, 81, {}, ValueError, "k .*80"),
        (X, -1, {}, ValueError, "k is -1"),
        (X, 2.5, {}, TypeError, "k must be a whole number"),
        (X[:0], None, {}, ValueError, "no rows"),
        (X[:, :0], None, {}, ValueError, "no columns"),
        (X.reshape(80, 3, 4), 3, {}, ValueError, "2-D.*reshape"),
        ([[1, 2], [3]], 1, {}, ValueError, "rectangular"),
        (X + 1j, 3, {}, TypeError, "real numbers"),
        (pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), 1, {}, TypeError, "real numbers"),
        (X, 3, {"alhpa": 5}, ValueError, "did you mean 'alpha'"),
        (X, 3, {"method": "SDS"}, ValueError, "ssds, sds, smrs"),
        (X, 3, {"include": [80]}, ValueError, "include.*80"),
        (X, 3, {"exclude": X[:, 0] > 9}, TypeError, "flatnonzero"),
        (X, 3, {"similarity": np.ones((3, 3))}, ValueError, "similarity"),
        (X - 9, 3, {"kernel": "chi2"}, ValueError, "chi2"),
        (X, 3, {"kernel": "precomputed"}, ValueError, "square"),
        (np.broadcast_to(1.0, (2**40, 2**10)), 3, {}, MemoryError, "needs|limit|at most"),
    ],
)
def test_a_mistake_is_named(data, k, options, error, words):
    with pytest.raises(error, match=words):
        repsel.select(data, k, **options)


def test_lists_and_graphs_reach_the_solver():
    first = picks(X)
    chosen = picks(X, np.int64(8), include={79}, exclude=np.array(first[:3]), alpha=None)
    assert 79 in chosen and not set(chosen) & set(first[:3])
    graphs = {
        "similarity": repsel.similarity_graph(X, 4),
        "dissimilarity": repsel.dissimilarity_graph(X, 5).toarray(),
    }
    expected = repsel.select(X, n_similar=4, n_dissimilar=5).objective
    assert_allclose(repsel.select(X, **graphs).objective, expected, rtol=1e-3)


def test_an_early_stop_warns_at_the_callers_line():
    with pytest.warns(repsel.ConvergenceWarning, match="max_iter") as caught:
        assert not repsel.select(X, solver="fista", max_iter=1).converged
    assert caught[0].filename == __file__


def test_outlier_scores_single_out_a_remote_sample():
    data = with_hole(1e4)
    scores = repsel.select(data, 3).outlier_scores
    assert scores.argmax() == 7
    assert_array_equal(scores, repsel.outlier_scores(data))


def test_late_attributes_notice_changed_data():
    data = X.copy()
    found = repsel.select(data, 3)
    data /= 255
    for name in ("coefficients", "outlier_scores"):
        with pytest.raises(ValueError, match="X is not the matrix"):
            getattr(found, name)


def test_a_pickle_keeps_what_was_read():
    found = repsel.select(X, 12, progress=lambda *_: None)
    scores = found.outlier_scores
    loaded = pickle.loads(pickle.dumps(found))
    assert_array_equal(loaded.outlier_scores, scores)
    assert_array_equal(loaded.assignments, found.assignments)
    assert repr(loaded).startswith(f"Selection(12 of 80 samples, indices=[{found.indices[0]}, ")
    with pytest.raises(AttributeError, match="pickled"):
        _ = loaded.coefficients
    assert found.coefficients.shape == (len(found.support), 80)


def test_a_pickle_from_before_explained_opens():
    old = repsel.select(X, 5)
    del vars(old)["explained"]
    loaded = pickle.loads(pickle.dumps(old))
    assert_array_equal(loaded.indices, old.indices)
    assert_array_equal(loaded.explained, [np.nan] * 5)


def test_explained_is_the_share_of_the_variance_in_the_span_of_the_first_picks():
    found, centred = repsel.select(X, 8), X - X.mean(axis=0)
    basis, _ = np.linalg.qr(centred[found.indices].T)
    assert_allclose(found.explained, ((centred @ basis) ** 2).sum(0).cumsum() / (centred**2).sum())


def test_the_docstring_example_holds():
    assert doctest.testmod(repsel._select) == (0, 2)


def test_the_strict_rule_takes_a_distant_cluster_for_outliers():
    samples = np.random.default_rng(0).normal(size=(760, 16))
    samples[700:] += 12
    usual, strict = (repsel.outlier_scores(samples, outlier_rule=r) > 3.5 for r in (None, "strict"))
    assert usual.sum() <= 7 and strict[700:].all() and strict[:700].sum() <= 7
    picks = repsel.select(samples, 20, reject_outliers=True, outlier_rule="strict").indices
    assert picks.max() < 700
