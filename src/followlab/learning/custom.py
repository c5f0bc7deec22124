"""A user's own model, named in the parameters under `custom`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from followlab.core.errors import InputError
from followlab.core.imports import resolve
from followlab.learning.settings import LearnerSettings

if TYPE_CHECKING:
    from followlab.learning.task import Task, Trained

ImportPath = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]


class CustomModel(LearnerSettings):
    """A `driver` that needs no training, or a `learner` that makes one.

    `driver` names a ready driver or policy, or a class or function that builds one from `settings`. `grid`
    varies the keys of `settings`.
    """

    driver: ImportPath | None = None
    learner: ImportPath | None = None
    settings: dict[str, Any] = {}

    @property
    def driver_code(self) -> str:
        """The import path that brings in its driver's class, which loading a file never imports."""
        return str(self.driver or self.learner)

    def changed(self, changes: dict[str, Any]) -> Self:
        for key in (name.partition(".")[0] for name in changes.keys() - {"extra_events"}):
            if key not in self.settings:
                raise ValueError(f"the grid varies '{key}', so give its usual value under `settings`")
        return super().changed(
            {name if name == "extra_events" else f"settings.{name}": value for name, value in changes.items()}
        )

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.driver is None) == (self.learner is None):
            raise ValueError("give either `driver` or `learner`, as package.module:name")
        return self


def learn(task: Task, model: CustomModel) -> Trained:
    from torch.nn import Module

    from followlab.drivers import stable_baselines
    from followlab.drivers.adapters import as_driver
    from followlab.learning.task import Trained

    own = resolve(model.driver_code)
    if model.learner:
        made = own(task, model.settings)
    elif isinstance(own, Module) or stable_baselines.made(own):
        made = as_driver(own, **model.settings)
    else:
        if inspect.isfunction(own) or inspect.isfunction(own.__init__):  # a built-in has no signature
            _check_arguments(own, model)
        made = own(**model.settings)
    trained = made if isinstance(made, Trained) else Trained(made, used_events=bool(model.learner))
    return replace(trained, driver=as_driver(trained.driver))


def _check_arguments(make: Callable[..., Any], model: CustomModel) -> None:
    try:
        inspect.signature(make).bind(**model.settings)
    except TypeError as error:
        hint = " If it is a policy, put `@followlab.as_driver` above it." if inspect.isroutine(make) else ""
        raise InputError(f"The `settings` of {model.driver} do not fit it: {error}.{hint}") from None
