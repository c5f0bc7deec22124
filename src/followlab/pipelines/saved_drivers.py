"""What every node needs that loads saved drivers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from followlab.core.errors import Unsupported
from followlab.core.imports import resolve

if TYPE_CHECKING:
    from collections.abc import Sequence

    from followlab.learning.settings import CustomModel


def saved_drivers(folders: Sequence[Any]) -> dict[str, bytes]:
    """The files of all models that have any."""
    saved = {name: data for folder in folders if isinstance(folder, dict) for name, data in folder.items()}
    if not saved:
        raise Unsupported(folders[0].reason)
    return saved


def import_drivers(custom: dict[str, CustomModel]) -> None:
    """A file only names its class, so the refresh learns from these imports whose code will drive.

    Otherwise an edit to a driver that leaves its weights as they were would leave its results stale.
    """
    from followlab.drivers import adaptive, idm, lstm, policy, speed_match  # noqa: F401

    for model in custom.values():
        resolve(str(model.learner or model.driver))  # loading a driver never imports a user's module
