"""Decorators of node functions that tell the refresh how to treat their nodes. Tags are left to stages."""

from collections.abc import Callable
from typing import Any, TypeVar

from kedro.pipeline import Node

Function = TypeVar("Function", bound=Callable[..., Any])


class Flag:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, function: Function) -> Function:
        setattr(function, self.name, True)
        return function

    def marks(self, node: Node) -> bool:
        return hasattr(node.func, self.name)


accepts_unavailable = Flag("accepts_unavailable")  # it runs though some inputs are `Unavailable`
optional = Flag("optional")  # it has no result unless asked, which needs no remark
on_request = Flag("on_request")  # it runs only as a pipeline of its own, as a sweep does
