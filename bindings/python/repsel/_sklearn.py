"""What the estimators do for scikit-learn, which they never import unless it calls them."""

from __future__ import annotations

import functools
import sys
import traceback
from typing import Any, TypeVar

_Raised = TypeVar("_Raised", bound=Exception)


def joined(own: type[_Raised]) -> type[_Raised]:
    """`own`, as a subclass too of scikit-learn's class of that name, if that has been imported.

    Code that catches or filters scikit-learn's class has imported it.
    """
    key: type = own
    theirs = getattr(sys.modules.get("sklearn.exceptions"), own.__name__, None)
    return own if theirs is None else _subclass(key, theirs)


@functools.cache
def _subclass(own: type, theirs: type) -> Any:
    # A worker process sends an exception back by pickle, which cannot find this class by name.
    def reduce(error: Exception) -> tuple[Any, ...]:
        return _rebuilt, (own, *error.args)

    return type(own.__name__, (own, theirs), {"__module__": own.__module__, "__reduce__": reduce})


def _rebuilt(own: type[Exception], *arguments: object) -> Exception:
    return joined(own)(*arguments)


def request_for_ids(owner: str) -> Any:
    from sklearn.utils.metadata_routing import MetadataRequest

    request = MetadataRequest(owner=owner)
    for method in (request.fit, request.score):
        method.add_request(param="bag_ids", alias=True)
    return request


def require_ids_for_scoring() -> None:
    """Fails in a search that gives `bag_ids` to `fit`, but will not give them to `score`.

    The search would turn the error of each `score` into NaN, and return its first candidate.
    """
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "_fit_and_score":
            fitting, scoring = (frame.f_locals.get(f"{step}_params") for step in ("fit", "score"))
            if any(name.endswith("bag_ids") for name in fitting or ()) and not scoring:
                raise ValueError(
                    "scikit-learn would score the held-out rows without their bag_ids. Give it a "
                    "list of bags, or call sklearn.set_config(enable_metadata_routing=True) and "
                    "leave scoring at its default"
                )
