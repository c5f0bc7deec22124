"""A user's own model, named in the parameters under `custom`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from followlab.core.imports import resolve
from followlab.learning.settings import LearnerSettings

if TYPE_CHECKING:
    from followlab.drivers.base import Driver
    from followlab.learning.task import Task, Trained

ImportPath = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]


class CustomModel(LearnerSettings):
    """A `driver` that needs no training, or a `learner` that makes one."""

    driver: ImportPath | None = None
    learner: ImportPath | None = None
    settings: dict[str, Any] = {}

    @property
    def driver_code(self) -> str:
        """The import path that brings in its driver's class, which loading a file never imports."""
        return str(self.driver or self.learner)

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.driver is None) == (self.learner is None):
            raise ValueError("give either `driver` or `learner`, as package.module:name")
        return self


def learn(task: Task, model: CustomModel) -> Trained | Driver:
    from followlab.learning.task import Trained

    if model.learner:
        return resolve(model.learner)(task, model.settings)
    return Trained(resolve(str(model.driver))(**model.settings), used_events=False)
