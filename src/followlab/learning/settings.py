"""What the parameter blocks of the algorithms share."""

from functools import reduce
from math import prod
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from followlab.core.settings import Batch, Few, Repeats, Settings, Width
from followlab.core.units import DT


def _rising(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the lower bound first")
    return bounds


Bounds = Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_rising)]
Share = Annotated[float, Field(ge=0, lt=1)]
Discount = Annotated[float, Field(gt=0, lt=1)]
Seconds = Annotated[float, Field(ge=0.1, le=600)]
MOST_ACTIVATIONS = 500_000_000  # of one layer in a round: 2 GB


class LearnerSettings(Settings):
    """What every algorithm takes."""

    extra_events: bool | None = None  # for this model alone, in place of the shared parameter
    grid: dict[str, list[Any]] = {}  # settings that `folds=` compares

    @property
    def pools_groups(self) -> bool:
        """Whether one group's model also learns from the events of the other groups."""
        return False

    def changed(self, changes: dict[str, Any]) -> Self:
        """A validated copy; a dotted name such as `reward.gap` reaches into a nested block."""
        values: dict[str, Any] = self.model_dump() | {"grid": {}}
        for name, value in changes.items():
            *blocks, last = name.split(".")
            reduce(lambda outer, block: outer.setdefault(block, {}), blocks, values)[last] = value
        return type(self)(**values)

    @model_validator(mode="after")
    def _grid_is_valid(self) -> Self:
        for name, values in self.grid.items():
            if not values:
                raise ValueError(f"the grid lists no value for {name}")
            for value in values:
                self.changed({name: value})
        return self


class NeuralSettings(LearnerSettings):
    """What the `Trainer` reads."""

    # The settings whose product is the size of a layer's activations in one step
    BATCH_FACTORS: ClassVar[tuple[str, ...]] = ("windows", "width")

    width: Width = 32
    rounds: Repeats = 100
    checks: Few = 15  # closed-loop scorings, among which the checkpoint is chosen
    learning_rate: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 0.0
    decay_events: PositiveInt | None = None  # with more to learn from, the decay falls in proportion
    ease_in: Share = 0.0  # regularisation warm-up: share of rounds in which decay and jitter rise from 0
    windows: Batch = 256  # stretches of events driven in a round
    window_s: Seconds = 20.0

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        given, factors = dict(self), self.BATCH_FACTORS
        size = prod(given[name] for name in factors) * self.window_s / given.get("hold_s", DT)
        if size > MOST_ACTIVATIONS:
            raise ValueError(
                f"{' x '.join(factors)} x the steps in window_s is {size:,.0f}, and the limit is "
                f"{MOST_ACTIVATIONS:,}; lower one of them"
            )
        return self
