"""Every parameter, with its default and range. Each block is defined beside the code that uses it."""

import re
from collections.abc import Collection, Mapping
from importlib.util import find_spec
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, create_model, field_validator, model_validator

from followlab.core.errors import InputError, nearest
from followlab.events.settings import ExtractionSettings
from followlab.events.style_settings import StyleSettings
from followlab.leader_comparison.settings import LeaderSettings
from followlab.learning.algorithm import Algorithm
from followlab.learning.custom import CustomModel
from followlab.pareto.settings import ParetoSettings
from followlab.report.settings import ReportSettings
from followlab.simulation.stress_settings import StressSettings
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings
from followlab.workflow.cache.fingerprint import IMPORT_PATH
from followlab.workflow.parameters import BaseParameters, Name

Seed = Annotated[int, Field(ge=0, lt=2**31)]
Pairs = Literal[
    "human", "human_behind_av", "human_behind_human", "av_behind_human", "av", "car", "truck", "all"
]
SETS = ("all", "classic")  # what `models` takes besides names
CUSTOM = "custom"
Group = Literal["all", "non_aggressive", "aggressive"]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _is_module(name: str) -> bool:
    try:
        return find_spec(name) is not None
    except ModuleNotFoundError:  # its package is missing too
        return False


class SharedParameters(BaseParameters):
    """All but the algorithms' blocks."""

    algorithms: ClassVar[Mapping[str, Algorithm]] = {}

    seed: Seed = 0
    seeds: int = Field(1, ge=1, le=1000, description="How many seeds to train, counting up from `seed`")
    split_seed: Seed = 0
    folds: int = Field(0, ge=0, le=100, description="Folds of cross-validation; 0 for none")
    warmup_s: float = Field(0.0, ge=0, le=600)
    pairs: Pairs = "human"
    extra_events: bool = Field(False, description="Every model also learns from the source's optional events")
    groups: Annotated[list[Group], Field(min_length=1), BeforeValidator(_as_list)] | None = None
    models: Annotated[list[str], Field(min_length=1), BeforeValidator(_as_list)] = ["all"]
    egos: str | int | list[str | int] = "automated"
    device: str = "cpu"
    drivers_from: Name | None = None
    surface_from: Name | None = None

    source: SourceSettings = SourceSettings()
    tracks: TrackSettings = TrackSettings()
    extraction: ExtractionSettings = ExtractionSettings()
    styles: StyleSettings = StyleSettings()
    pareto: ParetoSettings = ParetoSettings()
    stress: StressSettings = StressSettings()
    leaders: LeaderSettings = LeaderSettings()
    report: ReportSettings = ReportSettings()
    custom: dict[Name, CustomModel] = {}

    def for_nodes(self) -> dict[str, Any]:
        custom = {name: model for name, model in self.custom.items() if name in self.models}
        every = {"all", CUSTOM} & set(self.models)
        return super().for_nodes() | {
            CUSTOM: self.custom if every or not custom else custom,
            "source.label": self.source.label,
            "source.reading": self.source.reading,
        }

    def left_out(self) -> Collection[str]:
        if "all" in self.models:
            return ()
        chosen = {CUSTOM if name in self.custom else name for name in self.models}
        chosen |= {name for name, model in self.algorithms.items() if model.classic and "classic" in chosen}
        return {*self.algorithms, CUSTOM} - chosen

    @model_validator(mode="after")
    def _models_exist(self) -> Self:
        known = [*SETS, *self.algorithms, *self.custom, *([CUSTOM] if self.custom else [])]
        for name in self.models:
            if name not in known:
                raise ValueError(f"`models` names '{name}', which is no model. {nearest(name, known)}")
        return self

    @field_validator("folds")
    @classmethod
    def _not_one_fold(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("give 2 or more, or 0 for no cross-validation")
        return folds

    @field_validator("device")
    @classmethod
    def _is_a_device(cls, device: str) -> str:
        if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", device):
            raise ValueError("choose from cpu, mps, cuda or cuda:<number>")
        return device

    @field_validator("custom")
    @classmethod
    def _can_be_found(cls, models: dict[str, CustomModel]) -> dict[str, CustomModel]:
        for name, model in models.items():
            if name in cls.algorithms or name in SETS:
                raise ValueError(
                    f"'{name}' is a built-in algorithm, or a set of them; give your model another name"
                )
            path = model.driver or model.learner or ""
            if not (parts := IMPORT_PATH.fullmatch(path)):
                raise ValueError(f"'{path}' must have the form package.module:name")
            if not _is_module(parts[1]):
                raise ValueError(f"there is no module '{parts[1]}' beside conf/ or among the installed ones")
        return models


def parameters_model(algorithms: Mapping[str, Algorithm]) -> type[SharedParameters]:
    """The shared parameters, and a block for each algorithm."""
    for name in algorithms:
        if name in (*SharedParameters.model_fields, *SETS) or not re.fullmatch("[a-z][a-z0-9_]*", name):
            raise InputError(
                f"A model cannot be named '{name}'. Use a-z, 0-9 and _, and no parameter's name."
            )
    blocks: dict[str, Any] = {name: (entry.settings, entry.settings()) for name, entry in algorithms.items()}
    model = create_model("Parameters", __base__=SharedParameters, __module__=__name__, **blocks)
    model.algorithms = algorithms
    return model
