"""A working folder from Python: load what a run has stored."""

from pathlib import Path
from typing import Any

from kedro.framework.project import settings
from kedro.framework.startup import bootstrap_project
from kedro.io.core import is_parameter
from kedro.utils import find_kedro_project

from followlab.core.errors import InputError
from followlab.workflow.cache.fingerprint import flatten
from followlab.workflow.config import BaseParameters, Context, Whereabouts
from followlab.workflow.datasets.versioned import Stored, versions_in
from followlab.workflow.runs.history import find_run
from followlab.workflow.runs.loading import Latest
from followlab.workflow.runs.records import Records, RunRecord
from followlab.workflow.session import RefreshSession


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
    """A stored dataset: the newest, unless a later run has replaced something that it was made from.

    `version` names a run, by any part of its id or as `last`, and gives the dataset as that run had it.
    `out=` and `name=` say where to look. Other `parameters` leave out the runs that had other values.
    """
    with open_session(env, **parameters) as session:
        context = session.load_context()
        if parameters.keys() <= BaseParameters.model_fields.keys() and not is_parameter(dataset):
            context.config_loader.parameters = context.config_loader.checked(Whereabouts)
        catalog = context.catalog
        if dataset not in catalog:
            raise InputError(f"The catalog has no dataset '{dataset}'.")
        stored = catalog.get(dataset)
        if not isinstance(stored, Stored) or version in versions_in(stored.root):
            return catalog.load(dataset, version)

        where = context.config_loader.parameters
        records = Records(context.located(where.out), where.name)
        if version is not None:
            run = find_run(records.out, str(version), records.name if env or "name" in parameters else None)
            return _as_of(run, dataset, stored, records.out)
        wanted = _wanted_values(context, parameters)
        runs = map(records.run, reversed(records.run_ids()))
        if latest := Latest(run for run in runs if _had(run, wanted)).run_for(dataset):
            return _as_of(latest, dataset, stored, records.out)
        if wanted or not set(versions_in(stored.root)[:1]) - set(records.run_ids()):
            values = "".join(f" with {key}={value}" for key, value in wanted.items())
            command = f"kedro run{f' --env={env}' if env else ''} --to-outputs={dataset}"
            raise InputError(f"No run has stored '{dataset}'{values} yet: `{command}` makes it.")
        return stored.load()  # the outputs were copied here without the records of their runs


def _wanted_values(context: Context, given: dict[str, Any]) -> dict[str, Any]:
    """The checked values of those given parameters that results depend on."""
    keys = flatten({key: value for key, value in given.items() if key not in BaseParameters.model_fields})
    return {key: value for key, value in flatten(context.config_loader["parameters"]).items() if key in keys}


def _had(run: RunRecord, wanted: dict[str, Any]) -> bool:
    values = flatten(run.parameters)
    return all(values.get(key) == value for key, value in wanted.items())


def _as_of(run: RunRecord, dataset: str, stored: Stored, out: Path) -> Any:
    if (entry := run.datasets.get(dataset)) is None:
        raise InputError(
            f"Run {run.id} ({run.title} of {run.name}, {run.status}) neither made nor used '{dataset}'. "
            "`followlab runs` lists the runs."
        )
    if entry["version"] not in versions_in(out / entry["path"]):
        raise InputError(
            f"The '{dataset}' of run {run.id} was pruned or deleted. Run again with that run's parameters, "
            f"which `followlab runs show {run.id}` prints."
        )
    return stored.at(out / entry["path"], entry["version"]).load()
