"""Which of these samples matter?

Finds representatives of a collection, keyframes of a video, and the instances that explain a
bag's label. Samples are rows. Every call takes `threads` and `progress`, releases the GIL, and
stops on Ctrl-C.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._assign import Assignment, assign
from ._bags import BagClassifier, BagClassifierCV, BagPath, bag_path, cross_validate_bags
from ._blocks import dissimilarity_graph, prox_tv, similarity_graph
from ._deduplicate import Deduplication, deduplicate
from ._graph import Graph
from ._native import ConvergenceWarning
from ._native import __version__ as __version__
from ._prototypes import Prototypes, prototypes
from ._select import Selection, outlier_scores, select
from ._sheet import contact_sheet
from ._video import Keyframes, Summarizer, keyframes

__all__ = [
    "Assignment",
    "BagClassifier",
    "BagClassifierCV",
    "BagPath",
    "ConvergenceWarning",
    "Deduplication",
    "Graph",
    "Keyframes",
    "Prototypes",
    "Selection",
    "Summarizer",
    "assign",
    "bag_path",
    "contact_sheet",
    "cross_validate_bags",
    "deduplicate",
    "dissimilarity_graph",
    "keyframes",
    "outlier_scores",
    "prototypes",
    "prox_tv",
    "select",
    "similarity_graph",
]

if _TYPE_CHECKING:
    from . import dask as dask
else:

    def __getattr__(name: str) -> object:
        if name == "dask":  # Optional, and slow to import.
            return _import_module(".dask", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
