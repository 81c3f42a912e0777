"""What a trained bag classifier can be asked, however it was trained."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _sklearn
from ._arrays import pointer
from ._bags_data import (
    Bags,
    BagsLike,
    Labels,
    Names,
    Table,
    read_table,
    stored_classes,
    stored_names,
)
from ._native import (
    ConvergenceWarning,
    Pointer,
    call,
    create,
    ffi,
    lib,
    read,
    read_array,
    read_report,
)
from ._options import Options
from ._progress import Progress

Scores = NDArray[np.float64]


class NotFittedError(ValueError, AttributeError):
    """A classifier was used before `fit`."""


class _Model:
    """A `repsel_classifier*` that pickles as its bytes."""

    def __init__(self, handle: Pointer) -> None:
        self.handle = handle

    @staticmethod
    def load(data: bytes) -> _Model:
        view = ffi.from_buffer("uint8_t[]", data)
        return _Model(create("repsel_classifier", lib.repsel_classifier_load, view, len(view)))

    def save(self) -> bytes:
        return read_array("uint8_t", lib.repsel_classifier_save, self.handle).tobytes()

    def named(self, names: list[str]) -> _Model:
        texts = [ffi.new("char[]", name.encode()) for name in names]
        pointers = ffi.new("char*[]", texts)
        view = ffi.new("repsel_labels*", (ffi.NULL, pointers, len(texts)))
        verb = lib.repsel_classifier_with_feature_names
        return _Model(create("repsel_classifier", verb, self.handle, view))

    def method(self) -> tuple[str, bool]:
        pooling, exact = ffi.new("const char**"), ffi.new("int*")
        call(lib.repsel_classifier_method, self.handle, pooling, exact)
        return ffi.string(pooling[0]).decode(), bool(exact[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return _Model.load, (self.save(),)


def forwarded(options: Mapping[str, Any], classes: NDArray[Any]) -> Options:
    """The options, with class weights by label put in the classes' order."""
    weights = options.get("class_weight")
    if isinstance(weights, Mapping):
        if unknown := [label for label in weights if label not in classes.tolist()]:
            raise ValueError(f"class_weight names {unknown[0]!r}, which is not among the labels")
        options = {**options, "class_weight": [weights.get(label, 1) for label in classes.tolist()]}
    return Options(options)


class BagEstimator:
    """Follows scikit-learn's conventions without needing it.

    Bags are a list of 2-D arrays, one instance a row. Or give one array with `bag_ids`, an id for
    each row. Predictions then follow the sorted distinct ids. As many labels as rows belong to the
    rows; otherwise they follow the sorted ids too.
    """

    threads: int | None
    progress: Progress
    _feature_names: Names = None
    _estimator_type = "classifier"

    def _fit(
        self, train: Callable[..., int], bags: BagsLike, y: ArrayLike, bag_ids: ArrayLike | None
    ) -> Self:
        if bag_ids is not None:
            _sklearn.require_ids_for_scoring()
        data, labels = Bags(bags, bag_ids), Labels(y)
        with forwarded(self.get_params(), labels.classes) as options:
            handle = create("repsel_classifier", train, data.view, labels.view, options)
        self._adopt(_Model(handle), labels.classes)
        self._feature_names = data.names
        if not self.converged_:
            text = f"stopped after {self.n_iter_} iterations at a duality gap of {self.gap_:.2g}"
            category = _sklearn.joined(ConvergenceWarning)
            warnings.warn(f"{text}; raise max_iter or tol", category, stacklevel=3)
        return self

    def _adopt(self, model: _Model, classes: NDArray[Any]) -> Self:
        self._model, self.classes_ = model, classes
        report = read_report(lib.repsel_classifier_report, model.handle)
        self.objective_, self.gap_, self.n_iter_, self.converged_ = report
        self.n_features_in_: int = read("size_t", lib.repsel_classifier_features, model.handle)
        best = self.settings_
        self.gamma_, self.mu_ = float(best["gamma"][0]), float(best["mu"][0])
        self.regularization_ = float(best["regularization"][0])
        return self

    def _fitted(self) -> _Model:
        if not self.__sklearn_is_fitted__():
            text = f"this {type(self).__name__} is not fitted yet; call fit first"
            raise _sklearn.joined(NotFittedError)(text)
        return self._model

    def _run(self) -> Options:
        return Options({"threads": self.threads, "progress": self.progress})

    def _evaluate(self, bags: Bags, rows: int, what: int) -> Scores:
        arguments = self._fitted().handle, bags.view, what
        out = np.empty((rows, len(self.classes_)))
        with self._run() as options:
            call(lib.repsel_classifier_evaluate, *arguments, options, pointer(out), out.size)
        return out

    def _table(self, name: bytes) -> Table:
        table = create("repsel_table", lib.repsel_classifier_table, self._fitted().handle, name)
        return read_table(table, self.classes_)

    def predict(self, bags: BagsLike, bag_ids: ArrayLike | None = None) -> NDArray[Any]:
        """The most probable label of each bag."""
        model, data = self._fitted().handle, Bags(bags, bag_ids, self._feature_names)
        out = np.empty(data.count, np.intp)
        with self._run() as options:
            call(lib.repsel_classifier_predict, model, data.view, options, pointer(out), out.size)
        return self.classes_[out]

    def predict_proba(self, bags: BagsLike, bag_ids: ArrayLike | None = None) -> Scores:
        """Bags x classes."""
        data = Bags(bags, bag_ids, self._feature_names)
        return self._evaluate(data, data.count, lib.REPSEL_BAG_PROBABILITIES)

    def decision_function(self, bags: BagsLike, bag_ids: ArrayLike | None = None) -> Scores:
        """Log-odds, bags x classes; with two classes, one a bag, for the second class."""
        data = Bags(bags, bag_ids, self._feature_names)
        scores = self._evaluate(data, data.count, lib.REPSEL_BAG_SCORES)
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def predict_instance_proba(
        self, bags: BagsLike, bag_ids: ArrayLike | None = None
    ) -> list[Scores] | Scores:
        """Instances x classes for each bag; with `bag_ids`, one array in the rows' order."""
        data = Bags(bags, bag_ids, self._feature_names)
        return data.split(self._evaluate(data, data.rows, lib.REPSEL_INSTANCE_PROBABILITIES))

    def instance_scores(
        self, bags: BagsLike, bag_ids: ArrayLike | None = None
    ) -> list[Scores] | Scores:
        """Like `predict_instance_proba`, as log-odds. They do not saturate, so rank by them."""
        data = Bags(bags, bag_ids, self._feature_names)
        return data.split(self._evaluate(data, data.rows, lib.REPSEL_INSTANCE_SCORES))

    def witnesses(
        self, bags: BagsLike, bag_ids: ArrayLike | None = None, *, label: Any = None
    ) -> list[NDArray[np.intp]]:
        """For each bag, its instances, the best explanation of `label` first.

        They are positions in the bag; with `bag_ids`, rows of the one array. By default the label
        is the one predicted for the bag, or the one class that holds witnesses.
        """
        model, data = self._fitted().handle, Bags(bags, bag_ids, self._feature_names)
        known = self.classes_.tolist()
        if label is not None and label not in known:
            raise ValueError(f"{label!r} is not among the labels")
        which = ffi.NULL if label is None else ffi.new("size_t*", known.index(label))
        with self._run() as options:
            verb = lib.repsel_classifier_witnesses
            table = create("repsel_table", verb, model, data.view, which, options)
        columns = read_table(table, self.classes_)
        starts = np.flatnonzero(np.diff(columns["bag"])) + 1
        return np.split(columns["instance" if bag_ids is None else "row"], starts)

    def score(self, bags: BagsLike, y: ArrayLike, bag_ids: ArrayLike | None = None) -> float:
        """The share of bags that are classified right."""
        predicted, labels = self.predict(bags, bag_ids), np.asarray(y)
        if bag_ids is not None and labels.shape == np.shape(bag_ids):
            labels = labels[np.unique(bag_ids, return_index=True)[1]]
        if labels.shape != predicted.shape:
            raise ValueError(f"there are {len(predicted)} bags, but y has shape {labels.shape}")
        return float(np.mean(predicted == labels))

    @property
    def pooling_(self) -> str:
        """The pooling that the model uses; under "auto", the one that was chosen."""
        return self._fitted().method()[0]

    @property
    def exact_(self) -> bool:
        """Whether every training instance could have a weight, and not only a bounded basis."""
        return self._fitted().method()[1]

    @property
    def selected_(self) -> Table:
        """The model's basis, heaviest first: bag, instance, row, label, weight.

        These do not explain the labels; `witnesses` does.
        """
        return self._table(b"selected")

    @property
    def weights_(self) -> Table:
        """Every non-zero weight: bag, instance, row, label, weight."""
        return self._table(b"weights")

    @property
    def settings_(self) -> Table:
        """Those tried, best first: gamma, mu, regularization, share, accuracy, log_loss."""
        return self._table(b"settings")

    def to_bytes(self) -> bytes:
        """The model in the format that every repsel language loads, with its column names."""
        model, names = self._fitted(), self._feature_names
        return (model.named(names) if names else model).save()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """A fitted classifier. The options that it was trained with are not restored."""
        model = _Model.load(data)
        loaded = cls()._adopt(model, stored_classes(model.handle))
        loaded._feature_names = stored_names(model.handle)
        return loaded

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes `to_bytes` to a file."""
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a file that `save` wrote, in any repsel language."""
        return cls.from_bytes(Path(path).read_bytes())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        names = inspect.signature(type(self)).parameters
        return {name: getattr(self, name) for name in names}

    def set_params(self, **values: Any) -> Self:
        """Changes the constructor's arguments."""
        known = self.get_params()
        for name, value in values.items():
            if name not in known:
                raise ValueError(f"unknown option '{name}'; the options are {', '.join(known)}")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        given = ((name, value) for name, value in self.get_params().items() if value is not None)
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in given)})"

    def get_metadata_routing(self) -> Any:
        """Asks scikit-learn's metadata routing for `bag_ids`, to fit and to score."""
        return _sklearn.request_for_ids(type(self).__name__)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(two_d_array=False, three_d_array=True),
        )
