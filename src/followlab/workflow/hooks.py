"""The refresh as Kedro hooks, so that every kind of session and runner gets it."""

from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Pipeline
from pluggy import PluginManager

from followlab.core.errors import InputError
from followlab.workflow import VersionedDataset
from followlab.workflow.config import ConfigLoader
from followlab.workflow.console.errors import as_input_errors
from followlab.workflow.runs.runner import Run


class RefreshHooks:
    """A hook can neither skip a node nor choose the runner, so these do the run and leave the runner none."""

    def __init__(self, config: ConfigLoader, project: Path, manager: PluginManager) -> None:
        self._config, self._project, self._manager = config, project, manager

    @hook_impl(trylast=True)
    def before_pipeline_run(self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any) -> None:
        try:
            if any(isinstance(catalog[name], VersionedDataset) for name in run_params["load_versions"] or ()):
                raise InputError(
                    "--load-versions would mix results of different runs. Give the old parameters instead, "
                    "which reuses what is stored, or see `followlab runs repeat`."
                )
            with as_input_errors():
                run = Run(self._config, self._project, self._manager, run_params["pipeline_names"] or [])
                run.refresh(pipeline, catalog, run_params["run_id"])
        except Exception as error:
            self._manager.hook.on_pipeline_error(
                error=error, run_params=run_params, pipeline=pipeline, catalog=catalog
            )
            raise
        # The session filtered this pipeline for this run alone, so the registry's stays whole.
        self._order = pipeline.nodes, pipeline.grouped_nodes, pipeline.node_dependencies
        pipeline.nodes, pipeline.grouped_nodes, pipeline.node_dependencies = [], [], {}

    @hook_impl(tryfirst=True)
    def after_pipeline_run(self, pipeline: Pipeline) -> None:
        pipeline.nodes, pipeline.grouped_nodes, pipeline.node_dependencies = self._order
