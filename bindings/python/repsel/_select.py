"""Representatives and outlier scores."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import optional_count, pointer, samples_of
from ._native import Pointer, call, create, ffi, lib, read_array, read_report
from ._options import Options

_SHOWN = 10  # Picks in a repr.


def select(X: ArrayLike, k: SupportsIndex | None = None, **options: Any) -> Selection:
    """Picks the rows of `X` that span it, rare kinds included.

    To choose typical samples to label or train on, use `prototypes` instead.

    Parameters
    ----------
    X : array, data frame or sparse matrix, one sample a row
        Floats, and integers of 8 or 16 bits, are read in place, in any layout.
    k : int, optional
        Pick exactly this many. Without it, the count is what `alpha` gives on this data, or
        the number of separate groups if that is more.
    method : {"ssds", "sds", "smrs"}
        SSDS adds diversity and locality to SDS; SMRS makes each sample's coefficients sum to 1.
    alpha : float
        Larger gives a larger support. `lambda1`, `lambda2` and `lambda3` set the weights of
        sparsity, diversity and locality directly.
    metric : {"euclidean", "cosine", "precomputed"}
        With "precomputed", `X` holds the distances: square, or as SciPy's `pdist` gives them.
    standardize : bool
        Give each feature a mean of 0 and a variance of 1 first, as a table of mixed units needs.
    center : bool
        Subtract the mean sample first.
    n_similar, n_dissimilar, bandwidth, neighbors
        Shape the two weight graphs; see `similarity_graph` and `dissimilarity_graph`.
    similarity, dissimilarity : Graph or square matrix
        Your own graphs, in place of those.
    kernel : {"linear", "rbf", "chi2", "precomputed"}
        With "precomputed", `X` is the kernel matrix. `gamma` scales "rbf" and "chi2", and
        `landmarks` samples span their space.
    weights : array
        How many samples each one counts for.
    ranking : {"coverage", "norm", "ratio", "residual"}
        "coverage" picks rows that rebuild the data, show every separate group, and pass over
        junk. The others order the support; "norm" and "ratio" are the paper's.
    prune, reject_outliers : bool
        Pass over near-duplicates of better picks (see also `prune_radius`); leave outliers out.
    outlier_rule : {"auto", "strict"}
        With "strict", a distant cluster or a long tail counts as outliers too.
    include, exclude : indices
        Samples that must be picked; samples that must not.
    solver, tol, max_iter
        "auto" or "fista"; the relative duality gap to stop at; the most steps to take.
    threads : int
        The most threads to use; by default one a core, or `OMP_NUM_THREADS` if that is fewer.
    progress : callable or bool
        `progress(stage, fraction)` hears how far the call has got, and cancels it by raising.
        By default a long call shows a bar if the session is interactive.

    Examples
    --------
    >>> X = np.repeat(np.eye(3), [50, 50, 1], axis=0)  # The third kind has one sample.
    >>> sorted(X[select(X, 3).indices].argmax(axis=1).tolist())
    [0, 1, 2]
    """
    samples = samples_of(X, options)
    with Options(options, X) as settings:
        arguments = samples, optional_count(k, "k"), settings
        handle = create("repsel_selection", lib.repsel_select, *arguments)
    report = read_report(lib.repsel_selection_report, handle)
    report.warn_unless_converged()
    lambda1, approximate = ffi.new("double*"), ffi.new("bool*")
    call(lib.repsel_selection_problem, handle, lambda1, approximate)
    return Selection(
        indices=read_array("size_t", lib.repsel_selection_indices, handle),
        scores=read_array("double", lib.repsel_selection_scores, handle),
        explained=read_array("double", lib.repsel_selection_explained, handle),
        assignments=read_array("size_t", lib.repsel_selection_assignments, handle),
        support=read_array("size_t", lib.repsel_selection_support, handle),
        lambda1=lambda1[0],
        approximate=approximate[0],
        _source=_Source(handle, samples, options.get("threads")),
        **report._asdict(),
    )


def outlier_scores(X: ArrayLike, **options: Any) -> NDArray[np.float64]:
    """How far each row of `X` lies outside the rest, in robust standard deviations.

    A typical sample scores near 0. The options are those of `select`.
    """
    samples = samples_of(X, options)
    scores = np.empty(samples.rows)
    with Options(options, X) as settings:
        call(lib.repsel_outlier_scores, samples, settings, pointer(scores), len(scores))
    return scores


class _Source(NamedTuple):
    """What a selection needs to compute its attributes later."""

    handle: Pointer
    samples: Pointer
    threads: int | None


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The result of `select`.

    `coefficients` and `outlier_scores` are computed from `X` when first read, so read them before
    changing `X`. A pickle or copy leaves `X` out, and keeps those two only if they have been read.
    """

    indices: NDArray[np.intp]
    """The picked rows, best first."""
    scores: NDArray[np.float64]
    """The score by which each pick was ranked."""
    assignments: NDArray[np.intp]
    """Each sample's nearest pick, as a position in `indices`."""
    support: NDArray[np.intp]
    """Every row that the optimum uses, best first."""
    objective: float
    """The objective at the returned point."""
    gap: float
    """The relative duality gap: the objective is within this share of the optimum."""
    iterations: int
    """The steps taken."""
    converged: bool
    """Whether the gap reached `tol`."""
    lambda1: float
    """The weight of sparsity that was used."""
    approximate: bool
    """Whether the graphs or the kernel were approximated; `gap` is that of the problem solved."""
    explained: NDArray[np.float64]
    """Entry j is the share of the variance that picks 0 to j rebuild."""
    _source: _Source | None = None

    @cached_property
    def coefficients(self) -> NDArray[np.float64]:
        """Entry (s, j) is how much sample `support[s]` contributes to sample j."""
        return self._compute("coefficients", len(self.support), len(self.assignments))

    @cached_property
    def outlier_scores(self) -> NDArray[np.float64]:
        """How far each sample lies outside the rest, in robust standard deviations."""
        return self._compute("outlier_scores", len(self.assignments))

    def _compute(self, name: str, *shape: int) -> NDArray[np.float64]:
        if self._source is None:
            raise AttributeError(f"a pickled or copied selection lacks X; read .{name} first")
        handle, samples, threads = self._source
        out, function = np.empty(shape), getattr(lib, f"repsel_selection_{name}")
        with Options({"threads": threads}) as settings:
            call(function, handle, samples, settings, pointer(out), out.size)
        return out

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_source": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle lacks `explained`, and the X to compute it from.
        vars(self).update({"explained": np.full(len(state["indices"]), np.nan), **state})

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        picks = ", ".join(map(str, self.indices[:_SHOWN])) + ", ..." * (len(self) > _SHOWN)
        outcome = "converged" if self.converged else "not converged"
        return (
            f"Selection({len(self)} of {len(self.assignments)} samples, "
            f"indices=[{picks}], gap={self.gap:.1e}, {outcome})"
        )
