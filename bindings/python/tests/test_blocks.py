"""Graphs and the total-variation prox."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import repsel

X = np.random.default_rng(0).normal(size=(60, 5))
WEIGHTS = np.array([[0, 2.0, 0], [2, 0, 1], [0, 1, 0]])


def mutual(order, count):
    chosen = np.zeros(order.shape, bool)
    np.put_along_axis(chosen, order[:, :count], True, axis=1)
    return chosen & chosen.T


def test_the_weight_graphs_match_their_definitions():
    distances = cdist(X, X, "sqeuclidean")
    order = distances.argsort(axis=1)
    near = mutual(np.roll(order, -1, axis=1), 4)  # Each sample is its own nearest.
    expected = near * np.exp(-distances / (2 * np.median(distances)))
    assert_allclose(repsel.similarity_graph(X, 4).toarray(), expected, rtol=1e-6)
    expected = mutual(order[:, ::-1], 3) * distances / distances.max()
    assert_allclose(repsel.dissimilarity_graph(X).toarray(), expected, rtol=1e-6)


@pytest.mark.parametrize(
    "graph",
    [
        WEIGHTS,
        np.triu(WEIGHTS).astype(int).tolist(),
        sparse.csc_matrix(WEIGHTS),
        sparse.csr_array(WEIGHTS, dtype=np.float32),
        sparse.coo_array(([1, 1, 1], ([0, 0, 1], [1, 1, 2])), shape=(3, 3)),
        repsel.Graph(3, [1, 1, 2, 0], [0, 2, 2, 2], [2, 1, 5, 0]),
        pickle.loads(pickle.dumps(repsel.Graph.from_matrix(WEIGHTS))),
    ],
)
def test_every_form_of_a_graph_gives_the_same_prox(graph):
    assert_allclose(repsel.prox_tv([0, 10, 20], graph), [2, 9, 19])
    assert_allclose(repsel.prox_tv([[0, 10, 20], [3, 0, 0]], graph, 2), [[4, 8, 18], [1, 1, 1]])


def test_a_graph_with_no_edges_changes_nothing():
    assert_array_equal(repsel.prox_tv(X, sparse.csr_array((5, 5))), X)
    assert repr(repsel.Graph(5, [], [])) == "Graph(5 nodes, 0 edges)"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: repsel.Graph(3, [0, 1], [1, 3]), r"edge.*1.*3"),
        (lambda: repsel.Graph(3, [0], [-1]), "edge"),
        (lambda: repsel.Graph(3, [0], [2], [-1]), r"edge.*0.*2.*-1"),
        (lambda: repsel.Graph(3, [0], [2], [np.nan]), r"edge.*0.*2.*NaN"),
        (lambda: repsel.Graph(3, [0], [1, 2]), "same length"),
        (lambda: repsel.prox_tv([1, 2], WEIGHTS), "3 nodes"),
        (lambda: repsel.prox_tv([1, 2], sparse.csr_array((2, 3))), "square"),
        (lambda: repsel.prox_tv([1, np.inf, 2], WEIGHTS), "column 1"),
    ],
)
def test_a_bad_graph_is_named(make, words):
    with pytest.raises(ValueError, match=words):
        make()
