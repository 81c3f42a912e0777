import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import normalize, scale

import repsel

X = load_digits().data[:400]
TEXTS = sparse.random(300, 2000, 0.01, "csr", random_state=0)


def picks(data, **options):
    return [
        verb(data, 10, **options).indices.tolist() for verb in (repsel.select, repsel.prototypes)
    ]


def same_graphs(data, expected, **options):
    graphs = repsel.similarity_graph, repsel.dissimilarity_graph
    return all(abs(graph(data, **options) - graph(expected)).max() < 1e-8 for graph in graphs)


@pytest.mark.parametrize("dtype", ["f2", "i1", "i2", "u2", "i4", "u8", ">f4", "g"])
def test_every_type_gives_the_picks_of_f64(dtype):
    assert picks(X.astype(dtype)) == picks(X)


@pytest.mark.parametrize(("dtype", "bytes_copied"), [("f2", 0), ("u2", 0), ("i1", 0), ("i8", 4)])
def test_a_copy_is_made_only_of_other_types_and_is_narrow(dtype, bytes_copied):
    data = np.tile(X, (2, 8)).astype(dtype)
    tracemalloc.start()
    repsel.prototypes(data, 3, metric="cosine")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert round(peak / data.size) == bytes_copied


def test_large_integers_keep_every_digit():
    assert repsel.assign([[2**40 + 1]], [[2**40], [2**40 + 1]]).assignments.tolist() == [1]


def test_cosine_and_standardize_match_scikit_learn():
    wine = load_wine().data
    assert picks(X, metric="cosine") == picks(normalize(X))
    assert picks(wine, standardize=True) == picks(scale(wine))
    assert same_graphs(wine, normalize(scale(wine)), metric="cosine", standardize=True)
    expected = repsel.outlier_scores(scale(wine))
    assert repsel.outlier_scores(wine, standardize=True) == pytest.approx(expected, abs=0.05)


def test_distances_may_be_square_or_condensed():
    for distances in [pdist(X), squareform(pdist(X)), np.asfortranarray(squareform(pdist(X)))]:
        assert picks(distances, metric="precomputed") == picks(X)
        assert same_graphs(distances, X, metric="precomputed")
    with pytest.raises(ValueError, match="not one for each pair"):
        repsel.prototypes(np.ones(4), 1, metric="precomputed")
    with pytest.raises(ValueError, match="cannot go with 'metric'"):
        repsel.select(X, metric="cosine", kernel="chi2")


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr"])
def test_every_sparse_format_gives_the_dense_answers(form):
    data = sparse.csr_array(TEXTS).asformat(form)
    assert same_graphs(data, TEXTS.toarray())
    assert repsel.prototypes(data, 10).cost == pytest.approx(
        repsel.prototypes(TEXTS.toarray(), 10).cost, 5e-3
    )


def test_sparse_rows_are_never_made_dense():
    wide = sparse.csr_array((TEXTS.data, TEXTS.indices.astype("i8") * 10**6, TEXTS.indptr))
    assert picks(wide, metric="cosine") == picks(TEXTS, metric="cosine")
    selection = repsel.select(wide, 5)
    assert selection.coefficients.shape == (len(selection.support), 300)
    assert np.array_equal(selection.outlier_scores, repsel.outlier_scores(wide))


def test_assign_gives_the_nearest_pick_and_its_distance():
    nearest, distances = repsel.assign(X, X[:7] + 0.25, metric="cosine")
    expected = np.sqrt(2 * cdist(X, X[:7] + 0.25, "cosine"))
    assert np.array_equal(nearest, expected.argmin(1)) and distances == pytest.approx(
        expected.min(1)
    )

    wine = load_wine(as_frame=True).data
    found = repsel.prototypes(wine, 6, standardize=True)
    chosen = wine.iloc[found.indices].sort_index(axis=1)
    new = repsel.assign(wine[:20], chosen, means=found.means, deviations=found.deviations)
    assert np.array_equal(new.assignments, found.assignments[:20])


def test_a_categorical_column_is_refused_by_name():
    frame = pd.DataFrame({"age": [30.0, 41, 52], "postcode": pd.Categorical([1010, 9020, 1010])})
    with pytest.raises(TypeError, match="column 'postcode' of X is categorical"):
        repsel.prototypes(frame, 1)


@pytest.mark.parametrize("verb", [repsel.select, repsel.prototypes])
def test_a_pandas_index_names_rows_by_label(verb):
    frame = pd.DataFrame(X).sample(frac=1, random_state=0)
    assert verb(frame, 5, include=frame.index[[3, 8]]).indices[:2].tolist() == [3, 8]
    assert (verb(frame, 5, exclude=frame.index[20:]).indices < 20).all()
    with pytest.raises(TypeError, match="get_indexer"):
        verb(frame.to_numpy(), 5, include=frame.index[:2])
    with pytest.raises(ValueError, match="holds 999"):
        verb(frame, 5, include=pd.Index([999]))
