"""The Kedro session: it checks what was asked for, and turns a user's mistake into one message."""

import warnings
from typing import Any, Self

import click
from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io import DatasetError
from kedro.pipeline import Pipeline

from followlab.core.errors import InputError, nearest
from followlab.workflow.config import Context
from followlab.workflow.console.terminal import printable
from followlab.workflow.runs.records import Records
from followlab.workflow.runs.runner import RefreshRunner

DEFAULT = "__default__"

# A user can do nothing about these: our documented option, our namespaced datasets, Kedro's use of omegaconf.
warnings.filterwarnings("ignore", "Option '--pipeline' is deprecated")
warnings.filterwarnings("ignore", "One or more dataset names contain '.'")
warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")


class RefreshSession(KedroSession):
    shows_results = True

    def run(self, pipeline_name: str | None = None, pipeline_names: Any = None, **options: Any) -> Any:  # type: ignore[override]
        """Kedro's `run`, for stale nodes only. Its own runners and `only_missing_outputs` have no effect."""
        try:
            return self._refresh(sorted([pipeline_name] if pipeline_name else pipeline_names or []), options)
        except (InputError, DatasetError, OSError) as error:
            message = _for_the_user(error)
            if message is None:
                raise
            if click.get_current_context(silent=True):
                raise click.ClickException(printable(message)) from None
            raise InputError(message) from error

    def __enter__(self) -> Self:
        return self

    def load_context(self) -> Any:
        # Kedro asks again when it starts the run; both must see one reading of the configuration.
        if not hasattr(self, "_context"):
            self._context = super().load_context()
        return self._context

    def _refresh(self, names: list[str], options: dict[str, Any]) -> dict[str, Any]:
        if options.get("load_versions"):
            raise InputError(
                "--load-versions would mix results of different runs. Give the old parameters instead, which "
                "reuses what is stored, or see `followlab runs repeat`."
            )
        context = self.load_context()
        _check_lenders(context)
        pipelines.set_requested(names or None)
        for name in names:
            if name not in pipelines:
                raise InputError(
                    f"There is no pipeline '{name}'. {nearest(name, set(pipelines) - {DEFAULT})}"
                )
        asked = {name: pipelines[name] for name in names or [DEFAULT]}
        _check_slice(_joined(list(asked.values())), options)
        runner = RefreshRunner(context, _joined(list(pipelines.values())), asked, self.store.get("git"))
        runner.shows_results = self.shows_results
        options.update(runner=runner, only_missing_outputs=False)
        return super().run(pipeline_names=names, **options)


def _joined(parts: list[Pipeline]) -> Pipeline:
    return Pipeline({node for part in parts for node in part.nodes})


def _check_slice(pipeline: Pipeline, options: dict[str, Any]) -> None:
    nodes = {node.name for node in pipeline.nodes}
    valid = {
        "node_names": ("node", nodes),
        "from_nodes": ("node", nodes),
        "to_nodes": ("node", nodes),
        "from_inputs": ("dataset", pipeline.datasets()),
        "to_outputs": ("dataset", pipeline.all_outputs()),
        "tags": ("tag", {tag for node in pipeline.nodes for tag in node.tags}),
        "namespaces": ("namespace", {node.namespace for node in pipeline.nodes if node.namespace}),
    }
    for option, (kind, names) in valid.items():
        for name in options.get(option) or ():
            if name not in names:
                raise InputError(f"This pipeline has no {kind} '{name}'. {nearest(name, names)}")
    chosen = {option: options.get(option) for option in valid}
    try:
        pipeline.filter(node_namespaces=chosen.pop("namespaces"), **chosen)
    except ValueError as error:
        raise InputError(str(error)) from error


def _check_lenders(context: Context) -> None:
    """A parameter such as `drivers_from` must name something that has been run."""
    settings = context.config_loader.parameters
    names = [records.name for records in Records.all_in(context.located(settings.out))]
    for key, lender in settings:
        if key.endswith("_from") and lender == settings.name:
            raise InputError(f"{key}={lender} is this run's own name. Give this run another with name=.")
        if key.endswith("_from") and lender and lender not in names:
            raise InputError(
                f"{key}={lender}: {settings.out} has no outputs of that name. {nearest(lender, names)}"
            )


def _for_the_user(error: BaseException) -> str | None:
    """The message for an error that the user can mend, which Kedro may have wrapped; None for a bug."""
    while isinstance(error, DatasetError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, OSError):
        return f"{error}. What was finished is kept; run again once this is mended."
    return str(error) if isinstance(error, InputError) else None
