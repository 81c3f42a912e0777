import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits

import repsel

X = load_digits().data


def test_kept_rows_are_apart_and_cover_the_rest():
    found = pickle.loads(pickle.dumps(repsel.deduplicate(X, 20)))
    assert 100 < len(found) < 1000 and not found.approximate
    assert pdist(X[found.indices]).min() > 20
    assert np.linalg.norm(X - X[found.indices[found.assignments]], axis=1).max() <= 20


def test_radius_zero_finds_exact_copies():
    data = X[np.random.default_rng(0).integers(0, 50, 400)]
    firsts = np.sort(np.unique(data, axis=0, return_index=True)[1])
    assert np.array_equal(repsel.deduplicate(data).indices, firsts)
    assert np.array_equal(repsel.deduplicate(sparse.csc_array(data)).indices, firsts)
    assert repsel.deduplicate([[1], [1], [1]], weights=[1, 3, 2]).indices.tolist() == [1]


def test_leaks_into_a_test_set_are_found():
    test = np.vstack([X[1000:1010], 3 * X[[7, 500]]])
    found = repsel.deduplicate(test, 0.01, reference=X[:1000], metric="cosine")
    assert found.matches.tolist() == [-1] * 10 + [7, 500]
    assert found.assignments.tolist() == [*range(10), -1, -1]
    with pytest.raises(ValueError, match="reference has 3 columns"):
        repsel.deduplicate(X, reference=X[:, :3])
