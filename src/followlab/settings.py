"""Kedro's settings for this project."""

from typing import Any

import yaml

from followlab.learning.registry import ALGORITHMS
from followlab.parameters import Parameters
from followlab.pipelines.clustering.hooks import SplitHooks
from followlab.pipelines.training.catalog import catalog_entries
from followlab.starter import TEMPLATE
from followlab.workflow.catalog import Catalog
from followlab.workflow.config import ConfigLoader, Context
from followlab.workflow.session import RefreshSession


class ProjectConfigLoader(ConfigLoader):
    """The pipelines' own datasets come with the package, so a working folder outlives an upgrade."""

    model = Parameters

    def __getitem__(self, key: str) -> dict[str, Any]:
        found = super().__getitem__(key)
        if key != "catalog":
            return found
        files = sorted(TEMPLATE.glob("conf/base/catalog*.yml"))
        shipped = {name: entry for file in files for name, entry in yaml.safe_load(file.read_bytes()).items()}
        shipped |= catalog_entries(ALGORITHMS)
        return {name: self._place(entry) for name, entry in shipped.items()} | found


HOOKS = (SplitHooks(),)
SESSION_CLASS = RefreshSession
CONTEXT_CLASS = Context
DATA_CATALOG_CLASS = Catalog
CONFIG_LOADER_CLASS = ProjectConfigLoader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "demo", "merge_strategy": {"parameters": "soft"}}

# kedro-viz's hooks take every run for a complete one, and its lineage does not need them.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
