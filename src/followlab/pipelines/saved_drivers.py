"""What every node needs that loads saved drivers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from followlab.core.imports import resolve
from followlab.pipelines.wiring import available

if TYPE_CHECKING:
    from collections.abc import Sequence

    from followlab.learning.custom import CustomModel


def saved_drivers(folders: Sequence[Any]) -> dict[str, bytes]:
    """The files of all models that have any."""
    return {name: data for folder in available(folders) for name, data in folder.items()}


def import_drivers(custom: dict[str, CustomModel]) -> None:
    """A file only names its class, so the refresh learns from these imports whose code will drive.

    Otherwise an edit to a driver that leaves its weights as they were would leave its results stale.
    """
    from followlab.drivers import adaptive, idm, lstm, policy  # noqa: F401
    from followlab.drivers.classic import speed_match  # noqa: F401

    import_custom(custom)


def import_custom(custom: dict[str, CustomModel]) -> None:
    """Loading a driver never imports a user's module."""
    for model in custom.values():
        resolve(str(model.learner or model.driver))
