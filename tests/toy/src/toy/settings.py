from typing import Literal

from pydantic import PositiveFloat

from followlab.core.settings import Settings
from followlab.workflow.config import ConfigLoader
from followlab.workflow.context import Context
from followlab.workflow.parameters import BaseParameters


class Learner(Settings):
    rate: PositiveFloat = 1.0


class Parameters(BaseParameters):
    seed: int = 0
    title: str = ""
    pairs: Literal["human", "av"] = "human"
    drivers_from: str | None = None
    idm: Learner = Learner()
    lstm: Learner = Learner()


class Loader(ConfigLoader):
    model = Parameters


CONTEXT_CLASS = Context
CONFIG_LOADER_CLASS = Loader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "demo", "merge_strategy": {"parameters": "soft"}}
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
