"""The Kedro context: it gives nodes their checked parameters, and its session the refresh."""

from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline
from kedro.validation.parameter_validator import ParameterValidator
from pluggy import PluginManager

from followlab.workflow.config import ConfigLoader
from followlab.workflow.hooks import RefreshHooks
from followlab.workflow.parameters import parameters_taken

PLUGIN = "followlab-refresh"


class Context(KedroContext):
    config_loader: ConfigLoader

    def __init__(self, *, hook_manager: PluginManager, **arguments: Any) -> None:
        super().__init__(hook_manager=hook_manager, **arguments)
        self.hooks = hook_manager
        # Registered here, so that a project that sets `HOOKS` cannot lose its lock and records.
        if hook_manager.has_plugin(PLUGIN):
            hook_manager.unregister(name=PLUGIN)
        hook_manager.register(RefreshHooks(self.config_loader, self.project_path, hook_manager), PLUGIN)

    @property
    def params(self) -> dict[str, Any]:
        if own := self.config_loader.own_parameters:
            # Kedro checks them by the nodes' annotations. Reading those of our nodes would import them all.
            nodes = {node for pipeline in pipelines.values() for node in pipeline.nodes}
            taking = {n.name: Pipeline([n]) for n in nodes if parameters_taken([n]) & own.keys()}
            own = ParameterValidator(taking).validate_raw_params(own)
        return own | self.config_loader.parameters.for_nodes()
