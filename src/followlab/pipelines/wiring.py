"""What several stages need to make their nodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from followlab.core.errors import NOT_AMONG_MODELS, Unavailable, Unsupported
from followlab.core.imports import resolve

LABEL = "params:source.label"  # all that most nodes need of the source


@dataclass(frozen=True)
class _Target:
    content_id: str  # the function's import path

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        return resolve(self.content_id)


def node_function(path: str, /, **arguments: Any) -> Callable[..., Any]:
    """`lazy_function` for `followlab.pipelines.<path>`."""
    return lazy_function(f"followlab.pipelines.{path}", **arguments)


def lazy_function(path: str, /, **arguments: Any) -> Callable[..., Any]:
    """The function at `package.module:name` with `arguments` bound, imported when its node runs.

    Importing torch and scikit-learn for every node would cost each `kedro` command three seconds.
    """
    target = _Target(path)

    def call(*inputs: Any, **named_inputs: Any) -> Any:
        return target.__wrapped__(*inputs, **named_inputs, **arguments)

    call.__module__, _, call.__name__ = target.content_id.partition(":")
    call.__qualname__ = call.__name__
    call.__wrapped__ = target  # type: ignore[attr-defined]  # kedro-viz follows this to the code
    return call


def available(inputs: Sequence[Any]) -> list[Any]:
    """Those of a node's inputs that were made. With none, it has no result, for the first's reason."""
    if not (made := [value for value in inputs if not isinstance(value, Unavailable)]):
        raise Unsupported(min(inputs, key=lambda value: value == NOT_AMONG_MODELS).reason)
    return made
