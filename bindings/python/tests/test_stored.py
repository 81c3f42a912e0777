"""Results that version 0.1.0 pickled, beside what it read from them."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import repsel

STORED = pickle.loads((Path(__file__).parent / "stored" / "results-0.1.0.pickle").read_bytes())


@pytest.mark.parametrize(("result", "attributes"), STORED["results"])
def test_a_result_opens_whole(result, attributes):
    for opened in (result, copy.deepcopy(result)):
        np.testing.assert_equal({name: getattr(opened, name) for name in attributes}, attributes)
        assert len(opened) == len(attributes["indices"]) and type(opened).__name__ in repr(opened)


def test_what_was_added_since_is_empty():
    selection, prototypes, keyframes = (result for result, _ in STORED["results"])
    assert np.isnan(selection.explained).all() and len(selection.explained) == len(selection)
    assert prototypes.means is prototypes.deviations is keyframes.path is None
    assert len(keyframes.shot_starts) == 0


def test_a_graph_has_the_same_weights_and_prox():
    graph = STORED["graph"]
    np.testing.assert_array_equal(graph.to_sparse().toarray(), STORED["weights"])
    np.testing.assert_allclose(repsel.prox_tv(STORED["signal"], graph, 0.5), STORED["prox"])


def test_the_task_in_stored_dask_picks_still_runs():
    # A whole pickle would tie this test to one version of Dask.
    nearest = pickle.loads(b"crepsel._summaries\nnearest\n.")
    block = np.array([[0.0], [9.0], [1.0], [7.0]])
    assert nearest(block, 0, np.array([1, 0]), block[[1, 0]]).tolist() == [1, 0, 1, 0]
