"""Graphs, to and from the forms in which users hold them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import count, floats, integers, matrix, pointer
from ._native import Pointer, call, create, ffi, lib
from ._progress import Watch

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Graph:
    """An undirected graph with edges `(i[e], j[e])` and non-negative weights, 1 by default.

    Self-loops and zero weights are dropped. An edge may be listed in both directions if the
    weights agree. Wherever a graph is taken, a square sparse or dense matrix of weights serves
    too; a `Graph` is checked and prepared once, so it is faster when used again.
    """

    def __init__(
        self, n_nodes: SupportsIndex, i: ArrayLike, j: ArrayLike, weights: ArrayLike | None = None
    ) -> None:
        ends = integers(i, "i"), integers(j, "j")
        values = None if weights is None else floats(weights, "weights")
        if len({len(array) for array in (*ends, values) if array is not None}) > 1:
            raise ValueError("i, j and weights must have the same length")
        edges = *map(pointer, (*ends, values)), len(ends[0])
        self._own(_make(lib.repsel_graph_new_with, count(n_nodes, "n_nodes"), *edges))

    def _own(self, handle: Pointer) -> Graph:
        size = ffi.new("size_t[2]")
        call(lib.repsel_graph_size, handle, size, size + 1)
        self._handle = handle
        self._size: tuple[int, int] = size[0], size[1]
        return self

    @staticmethod
    def from_matrix(weights: Any) -> Graph:
        """The graph of a square matrix, sparse or dense, symmetric or triangular."""
        return adopt_graph(graph_handle(weights))

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self._size[0]

    @property
    def n_edges(self) -> int:
        """The number of edges, each counted once."""
        return self._size[1]

    def edges(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
        """The arrays `i`, `j` and `weights`, with each edge once and `i < j`."""
        size = self.n_edges
        edges = np.empty(size, np.intp), np.empty(size, np.intp), np.empty(size)
        call(lib.repsel_graph_edges, self._handle, *map(pointer, edges), size)
        return edges

    def to_sparse(self) -> csr_array:
        """The symmetric matrix of weights."""
        from scipy.sparse import csr_array  # Slow to import, and most calls do without it.

        i, j, weights = self.edges()
        places = np.concatenate([i, j]), np.concatenate([j, i])
        return csr_array((np.tile(weights, 2), places), shape=(self.n_nodes, self.n_nodes))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.n_nodes, *self.edges())

    def __repr__(self) -> str:
        return f"Graph({self.n_nodes} nodes, {self.n_edges} edges)"


def graph_handle(graph: Any) -> Pointer:
    """The `repsel_graph*` of a `Graph` or a matrix."""
    if isinstance(graph, Graph):
        return graph._handle
    if hasattr(graph, "tocsr"):
        return _from_sparse(graph)
    return _make(lib.repsel_graph_from_matrix_with, matrix(graph, "a graph's matrix"))


def _make(constructor: Any, *arguments: object) -> Pointer:
    """Calls one of the library's constructors, so that Ctrl-C stops it."""
    options, watch = create("repsel_options", lib.repsel_options_new), Watch(progress=False)
    watch.start(options)
    try:
        return create("repsel_graph", constructor, *arguments, options)
    finally:
        watch.stop()


def _from_sparse(weights: Any) -> Pointer:
    if len(weights.shape) != 2 or weights.shape[0] != weights.shape[1]:
        raise ValueError(f"a graph's matrix must be square, not of shape {weights.shape}")
    rows = weights.tocsr()
    if not rows.has_canonical_format:  # SciPy adds up repeated entries.
        rows = rows.copy()
        rows.sum_duplicates()
    indices = np.ascontiguousarray(rows.indices)
    starts = np.ascontiguousarray(rows.indptr, indices.dtype)
    values = floats(rows.data, "a graph's weights")
    if starts[-1] > min(len(indices), len(values)):
        raise ValueError("a graph's sparse matrix has fewer entries than its indptr says")
    layout = ffi.from_buffer(starts), ffi.from_buffer(indices), indices.itemsize, pointer(values)
    return _make(lib.repsel_graph_from_sparse_with, len(starts) - 1, *layout)


def adopt_graph(handle: Pointer) -> Graph:
    """The `Graph` around a handle that the library made."""
    return Graph.__new__(Graph)._own(handle)
