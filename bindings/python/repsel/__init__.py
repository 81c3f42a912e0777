"""Which of these samples matter?

Finds representatives of a collection, keyframes of a video, and the instances that explain a
bag's label. Samples are rows. Every call takes `threads` and `progress`, releases the GIL, and
stops on Ctrl-C.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._bags import *  # noqa: F403
from ._blocks import dissimilarity_graph as dissimilarity_graph
from ._blocks import prox_tv as prox_tv
from ._blocks import similarity_graph as similarity_graph
from ._graph import Graph as Graph
from ._native import ConvergenceWarning as ConvergenceWarning
from ._native import __version__ as __version__
from ._prototypes import *  # noqa: F403
from ._select import Selection as Selection
from ._select import outlier_scores as outlier_scores
from ._select import select as select
from ._sheet import contact_sheet as contact_sheet
from ._video import *  # noqa: F403

if _TYPE_CHECKING:
    from . import dask as dask
else:

    def __getattr__(name: str) -> object:
        if name == "dask":  # Optional, and slow to import.
            return _import_module(".dask", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
