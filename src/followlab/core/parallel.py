"""The one map that spreads files, groups, seeds and folds over workers."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item], label: str = "") -> list[Result]:
    """Apply `function` to every item and return the results in order."""
    return [function(item) for item in items]
