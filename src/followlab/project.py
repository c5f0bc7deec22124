"""A project folder from Python: run its pipelines, and load what they have stored."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kedro.io.core import is_parameter
from kedro.utils import find_kedro_project

from followlab.core.errors import InputError
from followlab.core.paths import connect, locate
from followlab.workflow import VersionedDataset
from followlab.workflow.cache.fingerprint import flatten
from followlab.workflow.cache.loaded import forget_edited
from followlab.workflow.datasets.versioned import storage_options, versions_in
from followlab.workflow.parameters import BaseParameters, Location
from followlab.workflow.runs.history import find_run
from followlab.workflow.runs.loading import Latest
from followlab.workflow.runs.records import Records, RunRecord
from followlab.workflow.runs.selection import check_request

if TYPE_CHECKING:  # importing Kedro's framework configures logging, so that waits until a project is opened
    from followlab.workflow.context import Context


def project_folder() -> Path:
    """The working folder: the current one, or the nearest above it, that Kedro knows as a project."""
    if (folder := find_kedro_project(Path.cwd())) is None:
        raise InputError("This is not a followlab working folder. Make one with `followlab init DIR`.")
    return folder


def open_session(env: str | None = None, **parameters: Any) -> Any:
    """A `KedroSession` for the source `env`, with `parameters` as `--params` would give them."""
    from kedro.framework.session import KedroSession
    from kedro.framework.startup import bootstrap_project

    bootstrap_project(folder := project_folder())
    given = {key: str(value) if isinstance(value, Path) else value for key, value in parameters.items()}
    return KedroSession.create(folder, env=env, runtime_params=given)


def run(pipeline: str | Sequence[str] | None = None, env: str | None = None, **parameters: Any) -> None:
    """`kedro run` in the project that holds the current folder. `load` then gives the results.

    Args:
        pipeline: Its name, such as `train_iqlearn`, or several. By default all that the source supports.
        env: The source; `demo` by default.
        **parameters: As `--params` gives them, a block as a dictionary: `seeds=3, iqlearn={"rounds": 30}`.
    """
    names = [pipeline] if isinstance(pipeline, str) else list(pipeline or ())
    forget_edited(project_folder())
    with open_session(env, **parameters) as session:
        from kedro.framework.project import pipelines

        check_request(pipelines, names, {})
        session.run(pipeline_names=names)


def data_root(out: str | None = None) -> Path:
    """Where `out` leads, or else the project's own `out`. Only a URL needs the project's credentials."""
    if out and ("://" not in out or find_kedro_project(Path.cwd()) is None):
        connect(root := locate(out, **storage_options(None)))
        return root
    context = open_session().load_context()
    return context.config_loader.locate("out", context.project_path, out)


def load(dataset: str, env: str | None = None, version: str | None = None, **parameters: Any) -> Any:
    """A stored dataset: the newest, unless a later run has replaced something that it was made from.

    Args:
        dataset: Its name in the catalog, such as `leaderboard` or `iqlearn.drivers`.
        env: The source; `demo` by default.
        version: A run, by any part of its id or as `last`. It gives the dataset as that run had it.
        **parameters: `out` and `name` say where to look. Any other leaves out the runs with another value.

    Returns:
        A DataFrame for a table, a dictionary of name to bytes for a folder, or else what was stored.
    """
    with open_session(env, **parameters) as session:
        context = session.load_context()
        if parameters.keys() <= BaseParameters.model_fields.keys() and not is_parameter(dataset):
            context.config_loader.parameters = context.config_loader.checked(Location)
        catalog = context.catalog
        if dataset not in catalog:
            raise InputError(f"The catalog has no dataset '{dataset}'.")
        stored = catalog.get(dataset)
        if not isinstance(stored, VersionedDataset) or version in versions_in(stored.root):
            return catalog.load(dataset, version)

        config = context.config_loader
        records = Records(config.locate("out", context.project_path), config.parameters.name)
        if version is not None:
            found = find_run(records.out, str(version), records.name if env or "name" in parameters else None)
            return _as_of(found, dataset, stored, records.out)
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


def load_as_of(run: RunRecord, dataset: str, out: Path) -> Any:
    """A Parquet table of a run, with no need of its project."""
    return _as_of(run, dataset, VersionedDataset(dataset, "pandas.ParquetDataset"), out)


def _as_of(run: RunRecord, dataset: str, stored: VersionedDataset, out: Path) -> Any:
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
    return stored.read(out / entry["path"] / entry["version"] / Path(entry["path"]).name)
