"""Kedro's settings for this project."""

from followlab.parameters import Parameters
from followlab.pipelines.clustering.hooks import SplitHooks
from followlab.storage.catalog import Catalog
from followlab.storage.config import ConfigLoader, Context
from followlab.storage.session import RefreshSession


class ProjectConfigLoader(ConfigLoader):
    model = Parameters


HOOKS = (SplitHooks(),)
SESSION_CLASS = RefreshSession
CONTEXT_CLASS = Context
DATA_CATALOG_CLASS = Catalog
CONFIG_LOADER_CLASS = ProjectConfigLoader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "demo", "merge_strategy": {"parameters": "soft"}}

# kedro-viz's hooks take every run for a complete one, and its lineage does not need them.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
