"""A working folder from Python: load what a run has stored."""

from pathlib import Path
from typing import Any

from kedro.framework.project import settings
from kedro.framework.startup import bootstrap_project
from kedro.utils import find_kedro_project

from followlab.core.errors import InputError
from followlab.storage.session import RefreshSession


def project_folder() -> Path:
    """The working folder: the current one, or the nearest above it, that Kedro knows as a project."""
    if (folder := find_kedro_project(Path.cwd())) is None:
        raise InputError("This is not a followlab working folder. Make one with `followlab init DIR`.")
    return folder


def open_session(env: str | None = None, **parameters: Any) -> RefreshSession:
    """A Kedro session for the source `env`, with `parameters` as `--params` would give them."""
    bootstrap_project(folder := project_folder())
    given = {key: str(value) if isinstance(value, Path) else value for key, value in parameters.items()}
    return settings.SESSION_CLASS.create(folder, env=env, runtime_params=given)


def load(dataset: str, env: str | None = None, version: str | None = None, **parameters: Any) -> Any:
    """The newest stored value of `dataset`, or the given version; `out=` and `name=` say where to look."""
    with open_session(env, **parameters) as session:
        catalog = session.load_context().catalog
        if dataset not in catalog:
            raise InputError(f"The catalog has no dataset '{dataset}'.")
        if not catalog.exists(dataset):
            raise InputError(
                f"No run has stored '{dataset}' yet: `kedro run --to-outputs={dataset}` makes it."
            )
        return catalog.load(dataset, version)
