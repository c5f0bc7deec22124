"""The parameter block of each algorithm."""

from math import prod
from typing import Annotated, Any

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from followlab.core.settings import Batch, Few, Repeats, Settings, Width
from followlab.core.units import DT
from followlab.simulation.reward_settings import RewardSettings


def _rising(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the lower bound first")
    return bounds


Bounds = Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_rising)]
Share = Annotated[float, Field(ge=0, lt=1)]
Discount = Annotated[float, Field(gt=0, lt=1)]
ImportPath = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]
Seconds = Annotated[float, Field(ge=0.1, le=600)]
MOST_ACTIVATIONS = 500_000_000  # of one layer in a round: 2 GB


class LearnerSettings(Settings):
    """What every algorithm takes."""

    extra_events: bool | None = None  # for this model alone, in place of the shared parameter
    grid: dict[str, list[Any]] = {}  # settings that `folds=` compares

    def changed(self, changes: dict[str, Any]) -> "LearnerSettings":
        """A validated copy; a dotted name such as `reward.gap` reaches into a nested block."""
        values: dict[str, Any] = self.model_dump() | {"grid": {}}
        for name, value in changes.items():
            block, _, inner = name.partition(".")
            values[block] = {**values.get(block, {}), inner: value} if inner else value
        return type(self)(**values)

    @model_validator(mode="after")
    def _grid_is_valid(self) -> "LearnerSettings":
        for name, values in self.grid.items():
            if not values:
                raise ValueError(f"the grid lists no value for {name}")
            for value in values:
                self.changed({name: value})
        return self


class IDMSettings(LearnerSettings):
    """Bounds of the search, in SI units."""

    acceleration: Bounds = (0.1, 4.0)
    deceleration: Bounds = (0.1, 8.0)
    desired_speed: Bounds = (5.0, 50.0)
    standstill_gap: Bounds = (0.1, 15.0)
    headway: Bounds = (0.05, 5.0)
    generations: Repeats = 150
    event_fits: Annotated[int, Field(ge=0)] = 500  # at most this many events also get a fit of their own


class NeuralSettings(LearnerSettings):
    width: Width = 32
    rounds: Repeats = 100
    checks: Few = 15  # closed-loop scorings, among which the checkpoint is chosen
    learning_rate: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 0.0
    decay_events: PositiveInt | None = None  # with more to learn from, the decay falls in proportion
    ease_in: Share = 0.0  # of the rounds, over which weight decay and jitter rise from nothing
    windows: Batch = 256  # stretches of events driven in a round
    window_s: Seconds = 20.0

    @model_validator(mode="after")
    def _fits_in_memory(self) -> "NeuralSettings":
        given = dict(self)
        factors = [name for name in ("windows", "group_size", "members", "width") if name in given]
        size = prod(given[name] for name in factors) * self.window_s / given.get("hold_s", DT)
        if size > MOST_ACTIVATIONS:
            raise ValueError(
                f"{' x '.join(factors)} x the steps in window_s is {size:,.0f}, and the limit is "
                f"{MOST_ACTIVATIONS:,}; lower one of them"
            )
        return self


class LSTMSettings(NeuralSettings):
    rounds: Repeats = 60
    checks: Few = 10
    windows: Batch = 128
    window_s: Seconds = 25.0
    close_calls: Share = 0.25  # share of windows
    learning_rate: PositiveFloat = 1e-2


class PolicySettings(NeuralSettings):
    hold_s: Seconds = 1.0  # in training; a trained driver acts every 0.1 s
    discount: Discount = 0.9  # per held action
    noise: PositiveFloat = 0.5  # initial spread of actions, m/s²


class ClippedSettings(PolicySettings):
    learning_rate: PositiveFloat = 6e-3
    clip: PositiveFloat = 0.2
    epochs: Few = 2
    minibatches: Few = 4


class ActorCriticSettings(ClippedSettings):
    critic_learning_rate: PositiveFloat = 1e-2
    gae_lambda: Annotated[float, Field(ge=0, le=1)] = 0.8


class PPOSettings(ActorCriticSettings):
    weight_decay: NonNegativeFloat = 3.0
    decay_events: PositiveInt | None = 250
    ease_in: Share = 0.4
    reward: RewardSettings = RewardSettings()


class GRPORewardSettings(RewardSettings):
    pareto: NonNegativeFloat = 3.0  # acts only with `surface_from=`


class GRPOSettings(ClippedSettings):
    weight_decay: NonNegativeFloat = 3.0
    decay_events: PositiveInt | None = 250
    ease_in: Share = 0.4
    reward: GRPORewardSettings = GRPORewardSettings()
    windows: Batch = 96
    minibatches: Few = 2
    learning_rate: PositiveFloat = 1e-2
    group_size: Annotated[int, Field(ge=2, le=1000)] = 4
    kl_weight: NonNegativeFloat = 0.01
    pareto_sweep: Annotated[list[NonNegativeFloat], Field(min_length=1)] = [0, 1, 3, 10, 30]


class AdversarialSettings(ActorCriticSettings):
    hold_s: Seconds = 0.5
    discount: Discount = 0.97
    gae_lambda: Annotated[float, Field(ge=0, le=1)] = 0.9
    noise: PositiveFloat = 2.0
    learning_rate: PositiveFloat = 2e-3
    rounds: Repeats = 80
    windows: Batch = 160
    checks: Few = 20
    discriminator_steps: Repeats = 8
    discriminator_batch: Batch = 512
    discriminator_learning_rate: PositiveFloat = 3e-3


class SoftSettings(PolicySettings):
    """The soft actor-critic core."""

    noise: PositiveFloat = 0.3
    learning_rate: PositiveFloat = 1e-3
    windows: Batch = 64
    jitter: NonNegativeFloat = 1.0  # m/s² of noise on top of the policy's, when it gathers transitions
    updates_per_round: Repeats = 20
    batch: Batch = 256
    temperature: PositiveFloat = 0.05
    critic_width: Width = 64
    critic_learning_rate: PositiveFloat = 3e-3
    target_rate: Annotated[float, Field(gt=0, le=1)] = 0.05
    replay_rounds: Few = 20


class SACSettings(SoftSettings):
    weight_decay: NonNegativeFloat = 2.0
    jitter: NonNegativeFloat = 0.4
    decay_events: PositiveInt | None = 250
    ease_in: Share = 0.4
    discount: Discount = 0.8
    temperature: PositiveFloat = 0.005
    learning_rate: PositiveFloat = 2e-3
    windows: Batch = 128
    rounds: Repeats = 80
    batch: Batch = 512
    critic_width: Width = 32
    critic_learning_rate: PositiveFloat = 1e-2
    target_rate: Annotated[float, Field(gt=0, le=1)] = 0.1
    replay_rounds: Few = 5
    reward: RewardSettings = RewardSettings()


class IQLearnSettings(SoftSettings):
    weight_decay: NonNegativeFloat = 2.0
    rounds: Repeats = 60
    checks: Few = 20
    regularisation: PositiveFloat = 0.5


class AdaptiveSettings(NeuralSettings):
    pool_styles: bool = False  # a style's driver also learns from the other events
    members: Annotated[int, Field(ge=1, le=64)] = 4
    windows: Batch = 64  # for each member
    window_s: Seconds = 30.0
    checks: Few = 5
    rounds: Repeats = 100
    learning_rate: PositiveFloat = 1e-2
    weight_decay: NonNegativeFloat = 0.1
    hold_s: Seconds = 0.5
    correction: NonNegativeFloat = 0.5  # bound of the learned correction, m/s²
    every_window: bool = True


class CustomModel(Settings):
    """A user's own model: a `driver` that needs no training, or a `learner` that makes one."""

    driver: ImportPath | None = None
    learner: ImportPath | None = None
    settings: dict[str, Any] = {}
    extra_events: bool | None = None

    @model_validator(mode="after")
    def _names_one(self) -> "CustomModel":
        if (self.driver is None) == (self.learner is None):
            raise ValueError("give either `driver` or `learner`, as package.module:name")
        return self
