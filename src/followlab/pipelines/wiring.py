"""What several stages need to make their nodes."""

from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from typing import Any

from followlab.core.errors import Unavailable, Unsupported


def bound(function: Callable[..., Any], **arguments: Any) -> Callable[..., Any]:
    return update_wrapper(partial(function, **arguments), function)


def available(inputs: Sequence[Any]) -> list[Any]:
    """Those of a node's inputs that were made. With none, it has no result, for the first's reason."""
    if not (made := [value for value in inputs if not isinstance(value, Unavailable)]):
        raise Unsupported(inputs[0].reason)
    return made
