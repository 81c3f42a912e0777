import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

import repsel

X, Y = (array[:600] for array in load_digits(return_X_y=True))


def test_the_result_describes_its_picks():
    weights = np.random.default_rng(0).random(len(X))
    found = pickle.loads(pickle.dumps(repsel.prototypes(X, 20, weights=weights, include=[9, 4])))
    distances = cdist(X, X[found.indices])
    assert list(found.indices[:2]) == [9, 4] and len(set(found.indices)) == len(found) == 20
    assert distances[np.arange(len(X)), found.assignments] == pytest.approx(distances.min(axis=1))
    assert found.cost == pytest.approx(weights @ distances.min(axis=1))
    assert found.weights == pytest.approx(np.bincount(found.assignments, weights))
    assert found.approximate is False
    assert repsel.prototypes(X, 20, search="approximate").approximate is True


def test_types_and_layouts_give_the_same_picks():
    expected = repsel.prototypes(X, 30).indices
    views = [np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X[::-1].copy()[::-1]]
    for same in [*views, pd.DataFrame(X), *(X.astype(t) for t in ("f4", "u1", "i8"))]:
        assert np.array_equal(repsel.prototypes(same, 30).indices, expected)


def test_labels_may_be_of_any_kind():
    expected = repsel.prototypes(X, 10, Y).indices
    assert set(Y[expected]) == set(range(10))
    names = [f"digit {digit}" for digit in Y]
    for same in [Y - 5, Y / 2, names, np.array(names), pd.Series(names, dtype="category")]:
        assert np.array_equal(repsel.prototypes(X, 10, same).indices, expected)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (Y[:5], "labels has 5 entries"),
        ([], "labels has 0 entries"),
        (X, "labels must be 1-D"),
    ],
)
def test_bad_labels_are_named(labels, cause):
    with pytest.raises(ValueError, match=cause):
        repsel.prototypes(X, 10, labels)


def test_a_row_may_have_no_label():
    expected = repsel.prototypes(X, 20, np.where(Y == 3, np.nan, Y)).indices
    assert 3 in Y[expected]
    texts = [None if digit == 3 else str(digit) for digit in Y]
    for same in [pd.Series(Y, dtype="Int64").mask(Y == 3), texts, [t or np.nan for t in texts]]:
        assert np.array_equal(repsel.prototypes(X, 20, same).indices, expected)


def test_per_class_is_a_number_a_list_or_a_dict():
    def counts(per_class):
        found = repsel.prototypes(X, labels=Y - 1, per_class=per_class)
        return np.bincount(Y[found.indices], minlength=10).tolist()

    assert counts(2) == [2] * 10 and counts(range(10)) == list(range(10))
    assert counts({8: 3, -1: 1}) == [1] + [0] * 8 + [3]
    with pytest.raises(ValueError, match="names 'cat'"):
        counts({"cat": 1})


def test_like_takes_indices_or_rows():
    examples = np.flatnonzero(Y == 6)[:3]
    found = repsel.prototypes(X, 8, like=examples).indices
    assert (Y[found] == 6).all() and not set(found) & set(examples)
    assert np.array_equal(repsel.prototypes(X, 8, like=X[examples]).indices, found)


def test_a_result_from_before_standardize_still_loads():
    found = repsel.prototypes(X, 3)
    del vars(found)["means"], vars(found)["deviations"]
    assert pickle.loads(pickle.dumps(found)).means is None
