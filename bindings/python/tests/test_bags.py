"""The bag classifier."""

import multiprocessing
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context, exceptions
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.preprocessing import StandardScaler

import repsel
from repsel import BagClassifier, BagClassifierCV


def problem(count=36, classes=2, seed=0):
    """Noise, with one instance a bag moved along its class's own feature."""
    rng = np.random.default_rng(seed)
    y = np.arange(count) % classes
    bags = [rng.normal(size=(rng.integers(1, 7), 4)) for _ in y]
    for bag, label in zip(bags, y, strict=True):
        bag[0, label] += 5
    return bags, y


@pytest.mark.parametrize(
    "labels", [["no", "yes"], ["é", "b", "a"], [-1, 1], [True, False], [0.5, 2], [2**60, 2**60 + 1]]
)
def test_predictions_are_in_the_callers_labels(labels):
    bags, codes = problem(classes=len(labels))
    y = np.array(labels)[codes]
    model = BagClassifier().fit(bags, y)
    assert model.predict(bags).dtype == y.dtype
    assert model.score(bags, y) == 1
    assert model.converged_
    np.testing.assert_allclose(model.predict_proba(bags).sum(axis=1), 1)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(bags), y)


@pytest.mark.parametrize("labels", [["ünï", "a", "b c"], [-1, 1, 7], [0.5, 1.5]])
def test_a_saved_model_carries_its_labels(labels, tmp_path):
    bags, codes = problem(classes=len(labels))
    model = BagClassifier(pca=0.9).fit(bags, pd.Series(np.array(labels)[codes]))
    model.save(tmp_path / "model")
    loaded = BagClassifier.load(tmp_path / "model")
    assert loaded.classes_.tolist() == sorted(labels)
    np.testing.assert_array_equal(loaded.predict_proba(bags), model.predict_proba(bags))


def test_a_pickle_predicts_the_same_in_a_new_process():
    bags, y = problem()
    model = BagClassifierCV().fit(bags, y)
    script = "import pickle, sys; model, bags = pickle.load(sys.stdin.buffer);"
    script += "sys.stdout.buffer.write(model.predict_proba(bags).tobytes())"
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps((model, bags))
    )
    assert output == model.predict_proba(bags).tobytes()


def train_in_child(_):
    return BagClassifierCV().fit(*problem()).objective_


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_train():
    expected = train_in_child(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(train_in_child, [0]).get(60) == [expected]


def test_interleaved_text_ids_give_the_same_model_as_a_list():
    bags, y = problem()
    ids = np.repeat([f"bag{index:02}" for index in range(len(y))], list(map(len, bags)))
    order = np.argsort(np.concatenate([np.arange(len(bag)) for bag in bags]), kind="stable")
    x, ids = pd.DataFrame(np.vstack(bags)[order]), ids[order]
    tidy, mixed = BagClassifier().fit(bags, y), BagClassifier().fit(x, y, bag_ids=ids)
    np.testing.assert_array_equal(mixed.predict_proba(x, ids), tidy.predict_proba(bags))
    scores = np.vstack(tidy.instance_scores(bags))
    np.testing.assert_array_equal(mixed.instance_scores(x, ids), scores[order])
    np.testing.assert_array_equal(order[mixed.selected_["row"]], tidy.selected_["row"])


def test_a_table_may_have_a_label_in_each_row_and_keeps_its_columns():
    bags, codes = problem()
    table = pd.DataFrame(np.vstack(bags), columns=list("abcd"))
    table["bag"] = np.repeat(np.arange(len(bags)), list(map(len, bags)))
    table["y"] = np.array(["no", "yes"])[codes[table["bag"]]]
    table = table.sample(frac=1, random_state=0)
    x, y, ids = table[list("abcd")], table["y"], table["bag"]
    model = pickle.loads(pickle.dumps(BagClassifier().fit(x, y, ids)))
    assert model.to_bytes() == BagClassifier().fit(x, y.groupby(ids).first(), ids).to_bytes()
    assert model.score(x, y, ids) == model.score(x.to_numpy(), y, ids) == 1
    assert (model.predict_proba(x[list("abdc")], ids) == model.predict_proba(x, ids)).all()
    with pytest.raises(ValueError, match="bag 1 lacks the column 'a'"):
        model.fit([x, x.rename(columns={"a": "e"})], [0, 1])
    with pytest.raises(ValueError, match="in one bag, but their labels differ"):
        model.fit(x, y.sort_values(), ids)


def test_a_saved_model_keeps_its_column_names():
    bags, y = problem()
    frames = [pd.DataFrame(bag, columns=list("dcbé")) for bag in bags]
    model = BagClassifier().fit(frames, y)
    loaded = BagClassifier.from_bytes(model.to_bytes())
    reordered = [frame.sort_index(axis=1) for frame in frames]
    np.testing.assert_array_equal(loaded.predict_proba(reordered), model.predict_proba(frames))


def test_what_version_0_1_0_pickled_predicts_the_same():
    stored = pickle.loads((Path(__file__).parent / "stored/classifier-0.1.0.pickle").read_bytes())
    model, expected = stored["model"], stored["probabilities"]
    frames = [pd.DataFrame(bag, columns=list("cab")).sort_index(axis=1) for bag in stored["bags"]]
    for loaded in (model, BagClassifier.from_bytes(model.to_bytes())):
        np.testing.assert_allclose(loaded.predict_proba(frames), expected, rtol=1e-12)
    assert (model.pooling_, model.exact_, clone(model).mu) == ("normalized", True, 0.4)
    assert len(stored["path"].steps["gap"]) == 2


def test_labels_of_single_rows_belong_to_the_rows():
    rng = np.random.default_rng(0)
    x, ids = rng.normal(size=(60, 3)), rng.permutation(60)
    model = BagClassifier().fit(x, x[:, 0] > 0, ids)
    assert model.score(x, x[:, 0] > 0, ids) == model.score(x[:, None], x[:, 0] > 0) > 0.9


def test_witnesses_are_positions_in_a_bag_or_rows_of_a_table():
    bags, codes = problem(classes=3)
    model = BagClassifier().fit(bags, np.array(["a", "b", "c"])[codes])
    ranked = model.witnesses(bags)
    assert all(own[0] == 0 and len(own) == len(bag) for own, bag in zip(ranked, bags, strict=True))
    x, ids = np.vstack(bags[:2]), np.repeat([7, 3], [len(bags[0]), len(bags[1])])
    assert [own[0] for own in model.witnesses(x, ids)] == [len(bags[0]), 0]
    assert model.witnesses([x], label="b")[0][0] == len(bags[0])
    with pytest.raises(ValueError, match="'z' is not among the labels"):
        model.witnesses(bags, label="z")


def test_a_search_with_bag_ids_works_or_says_what_to_do():
    ids = np.arange(150) // 5
    x = np.random.default_rng(0).normal(size=(150, 3)) + 2 * (ids % 2)[:, None]
    search = GridSearchCV(BagClassifier(), {"gamma": [1e3, 0.1]}, cv=GroupKFold(3))
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        search.fit(x, ids % 2, groups=ids, bag_ids=ids)
    with config_context(enable_metadata_routing=True):
        assert search.fit(x, ids % 2, groups=ids, bag_ids=ids).best_params_ == {"gamma": 0.1}


def test_errors_and_warnings_are_scikit_learns_too():
    with pytest.raises(exceptions.NotFittedError) as raised:
        BagClassifier().predict([[[0.0]]])
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), exceptions.NotFittedError)
    with pytest.warns(exceptions.ConvergenceWarning):
        BagClassifier(max_iter=1).fit(*problem())


def test_a_half_precision_memory_map_is_read_as_it_is(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(20, 50, 4)).astype(np.float16), np.arange(20) % 2
    x[1::2, 0] += 4
    np.save(tmp_path / "bags.npy", x)
    model = BagClassifier().fit(np.load(tmp_path / "bags.npy", mmap_mode="r"), y)
    assert model.to_bytes() == BagClassifier().fit(x.astype(np.float64), y).to_bytes()
    assert (model.pooling_, model.exact_) == ("softmax", False)


def test_types_and_layouts_agree():
    bags, y = problem()
    bags = [np.abs(10 * bag).astype(np.uint8) for bag in bags]
    expected = BagClassifier().fit([bag.astype(float) for bag in bags], y).predict_proba(bags)
    forms = [np.asfortranarray, np.float32, np.int64, pd.DataFrame, np.ndarray.tolist]
    forms.append(sparse.csr_array)
    forms.append(lambda bag: bag[::-1, ::-1].copy()[::-1, ::-1])
    varied = [forms[index % len(forms)](bag) for index, bag in enumerate(bags)]
    np.testing.assert_array_equal(BagClassifier().fit(varied, y).predict_proba(varied), expected)


def test_it_works_with_scikit_learn():
    bags, codes = problem(classes=3)
    y = np.array(["a", "b", "c"])[codes]
    assert is_classifier(BagClassifier())
    assert clone(BagClassifierCV(mu=[0.1, 0.9], folds=3)).get_params()["mu"] == [0.1, 0.9]
    assert cross_val_score(BagClassifierCV(folds=2), bags, y, cv=3).mean() > 0.8
    search = GridSearchCV(BagClassifier(), {"gamma": [0.1, 1e4]}, cv=3, scoring="neg_log_loss")
    assert search.fit(bags, y).best_params_ == {"gamma": 0.1}
    assert cross_val_score(BagClassifier(), *problem(), cv=3, scoring="roc_auc").mean() > 0.9


def test_bags_of_one_give_scikit_learns_weighted_logistic_regression_after_pca():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(60, 6)) @ rng.normal(size=(6, 6)), rng.integers(3, size=60)
    options = {"class_weight": {0: 3, 2: 0.5}, "tol": 1e-12}
    model = BagClassifier(
        "l2", kernel="linear", pooling="sum", regularization=0.5, pca=0.9, **options
    )
    reduced = PCA(0.9).fit_transform(StandardScaler().fit_transform(x))
    expected = LogisticRegression(C=1, **options).fit(reduced, y).predict_proba(reduced)
    np.testing.assert_allclose(
        model.fit(x[:, None], y).predict_proba(x[:, None]), expected, atol=1e-5
    )


@pytest.mark.parametrize(("name", "kernel"), [("rbf", rbf_kernel), ("chi2", chi2_kernel)])
@pytest.mark.parametrize("pooling", ["mean", "normalized"])
def test_a_precomputed_kernel_matches_the_built_in_one(name, kernel, pooling):
    (bags, y), (new, _) = problem(), problem(9, seed=1)
    bags, new = [np.abs(bag) for bag in bags], [np.abs(bag) for bag in new]
    options = {"pooling": pooling, "tol": 1e-10, "standardize": False}
    direct = BagClassifier(kernel=name, gamma=0.2, **options).fit(bags, y)
    rows = [kernel(bag, np.vstack(bags), gamma=0.2) for bag in bags]
    model = BagClassifier(kernel="precomputed", **options).fit(rows, y)
    columns = np.vstack(bags + new if pooling == "normalized" else bags)
    probabilities = model.predict_proba([kernel(bag, columns, gamma=0.2) for bag in new])
    np.testing.assert_allclose(probabilities, direct.predict_proba(new), atol=1e-5)


def test_the_witness_ranks_first_in_bags_of_digits():
    x, digit = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)

    def draw(half, count):
        witnesses, others = (np.flatnonzero(kind)[half::2] for kind in (digit == 3, digit != 3))
        rows = rng.choice(others, (count, 10))
        rows[1::2, 0] = rng.choice(witnesses, count // 2)
        return x[rows], np.arange(count) % 2

    model = BagClassifier().fit(*draw(0, 200))
    assert np.mean([ranked[0] == 0 for ranked in model.witnesses(draw(1, 200)[0][1::2])]) >= 0.9


def test_the_path_and_nested_cross_validation_give_tables():
    bags, codes = problem()
    y = np.array(["no", "yes"])[codes]
    path = repsel.bag_path(bags, y, penalty="l1", steps=6)
    assert path.steps["selected"][0] == 0 < path.steps["selected"][-1]
    assert (path.ranking["instance"][0], path.ranking["step"][0]) == (0, 1)
    assert path.ranking["label"][0] == y[path.ranking["bag"][0]]
    assert np.sum(path.weights["step"] == 5) == 2 * path.steps["selected"][5]
    results = pd.DataFrame(repsel.cross_validate_bags(bags, y, outer_folds=3, folds=2))
    assert results["label"].tolist() == y.tolist()
    assert results["correct"].mean() == (results["predicted"] == y).mean() > 0.8


def test_bad_input_is_named():
    bags, y = problem(4)
    model = BagClassifier().fit(bags, y)
    spoilt = [*bags[:2], np.array([[0, 0, 0, np.nan]]), bags[3]]
    faults = {
        "bag 1 is empty": lambda: model.fit([bags[0], [], *bags[2:]], y),
        "one class": lambda: model.fit(bags, ["a"] * 4),
        "bag 2 has NaN .* row 0, column 3": lambda: model.predict(spoilt),
        "negative value": lambda: BagClassifier(kernel="chi2").fit(bags, y),
        "3 features, but the model needs 4": lambda: model.predict([bags[0][:, :3]]),
        "4 bags but 3 labels": lambda: model.fit(bags, y[:3]),
        "missing value at position 1": lambda: model.fit(bags, ["a", None, "b", "a"]),
        "missing value at position 2": lambda: model.fit(bags, ["a", "b", np.nan, "a"]),
        "list of 2-D arrays": lambda: model.predict(bags[0]),
        "truncated": lambda: BagClassifier.from_bytes(model.to_bytes()[:-1]),
        "not fitted": lambda: BagClassifier().predict(bags),
        "'penalty' must be one of": lambda: BagClassifier("l3").fit(bags, y),
        "class_weight names 2": lambda: BagClassifier(class_weight={2: 1}).fit(bags, y),
        "did you mean 'folds'": lambda: repsel.cross_validate_bags(bags, y, fold=2),
    }
    for message, fault in faults.items():
        with pytest.raises(ValueError, match=message):
            fault()


def test_a_limit_warns_and_an_interrupt_cancels():
    bags, y = problem()
    with pytest.warns(repsel.ConvergenceWarning):
        assert not BagClassifier(max_iter=1).fit(bags, y).converged_

    def interrupt(_stage, _fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        BagClassifierCV(progress=interrupt).fit(bags, y)
    assert BagClassifierCV().fit(bags, y).converged_
