"""Kedro's settings for followlab. A user's project builds on these."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from followlab.core.errors import InputError
from followlab.core.template import TEMPLATE
from followlab.learning.algorithm import Algorithm
from followlab.parameters import parameters_model
from followlab.pipeline_registry import with_built_in
from followlab.pipelines.clustering.hooks import SplitHooks
from followlab.pipelines.models import boxes
from followlab.pipelines.training.catalog import catalog_entries
from followlab.sources.registry import READERS
from followlab.workflow.config import ConfigLoader
from followlab.workflow.context import Context


class ProjectConfigLoader(ConfigLoader):
    """`models` are the project's own. Our datasets come with the package, so a project survives upgrades."""

    built_in_sources = READERS

    def __init__(
        self,
        conf_source: str | Path,
        env: str | None = None,
        models: Mapping[str, Algorithm] | None = None,
        **arguments: Any,
    ) -> None:
        self.algorithms = with_built_in(models)
        self.model = parameters_model(self.algorithms)
        super().__init__(conf_source, env, **arguments)

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | ({"source": {"format": self.source}} if self.source in READERS else {})

    def catalog(self) -> dict[str, Any]:
        own = super().catalog()
        if "'followlab.storage." in repr(own):
            raise InputError(
                f"{self.folder.parent} was made by an older followlab. Run `followlab init --update` there: "
                "it keeps your edits and your results."
            )
        if self.folder == TEMPLATE / "conf":
            shipped = own
        else:
            files = sorted(TEMPLATE.glob("conf/base/catalog*.yml"))
            shipped = {
                name: entry for file in files for name, entry in yaml.safe_load(file.read_bytes()).items()
            }
        # As factories, ours would also take a user's `xgboost.scores`.
        factories = {
            name: own.get(name, entry) for name, entry in shipped.items() if name.startswith("{model}.")
        }
        entries = {
            name.replace("{model}", model): {
                key: value.replace("{model}", model) if isinstance(value, str) else value
                for key, value in entry.items()
            }
            for name, entry in factories.items()
            for model in boxes(self.algorithms)
        }
        entries |= catalog_entries(self.algorithms)
        return entries | {name: entry for name, entry in (shipped | own).items() if name not in factories}


HOOKS = (SplitHooks(),)
CONTEXT_CLASS = Context
CONFIG_LOADER_CLASS = ProjectConfigLoader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "demo", "merge_strategy": {"parameters": "soft"}}

# kedro-viz's hooks take every run for a complete one, and its lineage does not need them.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
