"""The building blocks that are useful alone: the weight graphs and the total-variation prox."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import matrix, numeric, pointer, samples_of
from ._graph import adopt_graph, graph_handle
from ._native import call, create, lib
from ._options import Options

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def similarity_graph(X: ArrayLike, n_similar: int | None = None, **options: Any) -> csr_array:
    """Joins the rows of `X` that are each among the other's `n_similar` nearest.

    Returns the symmetric matrix of weights, which fall with distance. The options are `metric`,
    `standardize`, `bandwidth`, `neighbors`, `threads` and `progress`.
    """
    return _weight_graph(lib.repsel_similarity_graph, X, {"n_similar": n_similar, **options})


def dissimilarity_graph(X: ArrayLike, n_dissimilar: int | None = None, **options: Any) -> csr_array:
    """Joins the rows of `X` that are each among the other's `n_dissimilar` farthest.

    Returns the symmetric matrix of weights. The options are those of `similarity_graph`.
    """
    options["n_dissimilar"] = n_dissimilar
    return _weight_graph(lib.repsel_dissimilarity_graph, X, options)


def _weight_graph(verb: Callable[..., int], X: ArrayLike, options: dict[str, Any]) -> csr_array:
    with Options(options) as settings:
        return adopt_graph(
            create("repsel_graph", verb, samples_of(X, options), settings)
        ).to_sparse()


def prox_tv(z: ArrayLike, graph: Any, weight: float = 1.0, **options: Any) -> NDArray[np.float64]:
    """The exact minimiser q of ½‖q − z‖² + weight · Σ w_ij |q_i − q_j|, each edge counted once.

    `z` has one value a node, or is a matrix with one such vector a row. `graph` is a `Graph`, or a
    square matrix of weights, sparse or dense, symmetric or triangular. The options are `threads`
    and `progress`.
    """
    values = numeric(z, "z")
    if values.ndim not in (1, 2):
        raise ValueError(f"z must be a vector or a matrix of rows, not of shape {values.shape}")
    rows = matrix(np.atleast_2d(values), "z")
    q = np.empty(values.shape)
    with Options(options) as settings:
        call(lib.repsel_prox_tv, rows, graph_handle(graph), weight, settings, pointer(q), q.size)
    return q
