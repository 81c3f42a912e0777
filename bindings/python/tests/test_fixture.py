"""The cross-language fixture; see tests/fixture/README.md."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import repsel

FIXTURE = Path(__file__).parents[3] / "tests" / "fixture"
SHARED = os.environ.get("REPSEL_MODELS")
MODELS = [FIXTURE / "model.bin", *(sorted(Path(SHARED).glob("*.bin")) if SHARED else [])]


def read(name, dtype=float):
    return np.loadtxt(FIXTURE / f"{name}.txt", dtype)


X = read("samples", np.uint8)
LABELS = read("labels", str)
BAGS = [X[read("bags") == bag] for bag in range(len(LABELS))]


def test_picks():
    assert_array_equal(repsel.select(X, 6).indices, read("select"))
    found = repsel.select(X, 6, method="sds", include=[0], exclude=range(8, 16))
    assert_array_equal(found.indices, read("select_options"))
    assert_array_equal(repsel.prototypes(X, 6).indices, read("prototypes"))
    assert_array_equal(repsel.keyframes(X.reshape(-1, 6, 8)).indices, read("keyframes"))
    assert_allclose(repsel.prox_tv(X[:, 0], repsel.similarity_graph(X), 3), read("prox"), atol=1e-6)


def test_a_fitted_model_predicts_the_same_in_a_new_process():
    model = repsel.BagClassifier(regularization=1, tol=1e-9).fit(BAGS, LABELS)
    assert_allclose(model.predict_proba(BAGS), read("probabilities"), atol=1e-4)
    script = """if True:
        import pickle, sys
        model, bags = pickle.load(sys.stdin.buffer)
        pickle.dump(model.predict_proba(bags), sys.stdout.buffer)"""
    reply = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps((model, BAGS))
    )
    assert_array_equal(pickle.loads(reply), model.predict_proba(BAGS))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_model_from_another_language_loads(path):
    model = repsel.BagClassifier.load(path)
    assert_allclose(model.predict_proba(BAGS), read("probabilities"), atol=1e-4)
    assert_array_equal(model.predict(BAGS), LABELS)
    assert model.to_bytes() == path.read_bytes()
