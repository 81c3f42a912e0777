"""Forwards options by name. Their defaults and their checks are the library's."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from ._arrays import floats, matrix, numeric, pointer, with_columns_of
from ._graph import Graph, graph_handle
from ._native import Pointer, call, create, lib
from ._progress import Watch

_ROW_OPTIONS = ("include", "exclude", "like")


class Options:
    """`with Options(values) as handle` gives a `repsel_options*` for the calls in its block.

    A value of None means the default. `progress` is a function of the stage and the fraction done,
    True or False for a bar or none, or None for a bar in long, interactive calls. Options that
    name rows or columns refer to `X`.
    """

    def __init__(self, values: Mapping[str, Any], X: Any = None) -> None:
        self._handle = create("repsel_options", lib.repsel_options_new)
        self._watch = Watch(values.get("progress"))
        for name, value in values.items():
            if value is not None and name != "progress":
                _set(self._handle, name, _by_position(name, value, X))

    def __enter__(self) -> Pointer:
        self._watch.start(self._handle)
        return self._handle

    def __exit__(self, *_exception: object) -> None:
        self._watch.stop()


def _by_position(name: str, value: Any, X: Any) -> Any:
    """A pandas index holds labels, which as positions would silently name other rows."""
    if name not in _ROW_OPTIONS or not hasattr(value, "get_indexer"):
        return with_columns_of(X, value, f"option '{name}'") if name == "like" else value
    if not hasattr(X, "iloc"):
        raise TypeError(
            f"option '{name}' is a pandas index, but X has no labels to look it up in; "
            "pass the data frame, or the positions that frame.index.get_indexer(labels) gives"
        )
    if len(unknown := value.difference(X.index)):
        raise ValueError(f"option '{name}' holds {unknown[0]}, which labels no row of X")
    if len(positions := X.index.get_indexer_for(value)) != len(value):
        raise ValueError(f"option '{name}' holds a label that several rows of X share")
    return positions


def _set(handle: Pointer, name: str, value: Any) -> None:
    key = name.encode()
    if isinstance(value, str):
        call(lib.repsel_options_set_text, handle, key, value.encode())
    elif isinstance(value, int | float):
        call(lib.repsel_options_set_number, handle, key, value)
    elif name == "like" and np.ndim(value) == 2:
        call(lib.repsel_options_set_matrix, handle, key, matrix(value, "option 'like'"))
    elif name in _ROW_OPTIONS and np.asarray(value).dtype == bool:
        # As numbers, a mask would silently name samples 0 and 1.
        raise TypeError(f"option '{name}' takes indices; np.flatnonzero gives those of a mask")
    elif isinstance(value, Graph) or hasattr(value, "tocsr"):
        call(lib.repsel_options_set_graph, handle, key, graph_handle(value))
    else:
        array = numeric(sorted(value) if isinstance(value, Set) else value, f"option '{name}'")
        if array.ndim == 0:
            _set(handle, name, float(array))
        elif array.ndim == 2 and array.shape[0] == array.shape[1]:
            _set(handle, name, Graph.from_matrix(array))
        else:
            values = floats(array, f"option '{name}'")
            call(lib.repsel_options_set_list, handle, key, pointer(values), len(values))
