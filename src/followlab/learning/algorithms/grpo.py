"""Group relative policy optimisation (Liu and He's eq. 5): no critic; rollouts of one window are compared."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from followlab.core.settings import Batch, Few
from followlab.learning.algorithm import Algorithm, Output, Step
from followlab.learning.rl.settings import ClippedSettings
from followlab.learning.settings import Share
from followlab.learning.task import Task, Trained
from followlab.simulation.reward_settings import RewardSettings

if TYPE_CHECKING:
    from torch import Tensor


class GRPORewardSettings(RewardSettings):
    pareto: NonNegativeFloat = 3.0  # acts only with `surface_from=`


class GRPOSettings(ClippedSettings):
    BATCH_FACTORS = ("windows", "group_size", "width")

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


def group_relative_advantage(returns: Tensor, alive: Tensor, group_size: int) -> Tensor:
    """The return to go, less its mean over the group's rollouts that are still driving at that step."""
    returns = returns.unflatten(1, (-1, group_size))
    driving = alive.unflatten(1, (-1, group_size)).sum(-1, keepdim=True).clamp(min=1)
    return (returns - returns.sum(-1, keepdim=True) / driving).flatten(1) * alive


def pareto_term(surface: bytes) -> Callable[..., np.ndarray]:
    """The mean of the three objectives, less their mean headroom to the front."""
    from followlab.pareto.analysis import Analysis

    analysis = Analysis.load(surface)
    return lambda *states: np.subtract(*analysis.score_following(*states)).mean(-1)


def learn(task: Task, settings: GRPOSettings, surface: bytes = b"") -> Trained:
    """`surface` is a saved Pareto analysis, which adds its term to the reward."""
    from followlab.drivers.policy import GaussianPolicy
    from followlab.learning.rl.clipped import discounted_sums, update_policy
    from followlab.learning.rl.policy_trainer import PolicyTrainer

    pareto_reward = pareto_term(surface) if surface else None
    policy = GaussianPolicy(settings.width, settings.noise)
    trainer = PolicyTrainer(task, settings, policy)
    optimiser = trainer.optimiser(policy, settings.learning_rate, settings.weight_decay)
    for _ in trainer.rounds():
        experience = trainer.explore(copies=settings.group_size)
        reward = experience.reward(settings.reward, settings.discount, pareto_reward)
        returns = discounted_sums(reward, experience.alive, settings.discount)
        advantage = group_relative_advantage(returns, experience.alive, settings.group_size)
        update_policy(policy, optimiser, experience, advantage, settings, settings.kl_weight)
    # A checkpoint chosen by gap error would undo the trade-off that the Pareto term asks for.
    return trainer.result(choose=not surface, imitates=not surface)


HOLD_OUT_FROM_SURFACE = Step(
    "hold_out_from_surface",
    "followlab.learning.pareto_sweep:hold_out_from_surface",
    {name: f"borrowed_{name}" for name in ("surface", "metrics", "pairs", "traffic")}
    | {"held_out": "held_out", "surface_from": "params:surface_from"},
    (Output("surface", "06_models/{model}/analysis.safetensors"),),
)
PARETO_SWEEP = Step(
    "pareto_sweep",
    "followlab.learning.pareto_sweep:sweep_pareto_weight",
    {
        "events": "training_events",
        "surface": "{model}.surface",
        "settings": "params:{model}",
        "label": "params:source.label",
    }
    | {name: f"params:{name}" for name in ("seed", "seeds", "warmup_s", "device", "extra_events")},
    (
        Output(
            "trade_off",
            "07_model_output/{model}/trade_off.csv",
            show="Validation scores at each weight of the Pareto term",
            columns=(
                "weight",
                "mse_gap",
                "jerk",
                "ttc",
                "crashes",
                "safety",
                "efficiency",
                "interaction",
                "headroom",
            ),
            chart="followlab.report.figures.rewards:trade_off",
        ),
    ),
    on_request=True,
)
ALGORITHM = Algorithm(
    learn,
    GRPOSettings,
    label="GRPO",
    colour="#009E73",
    driver="followlab.drivers.policy:GaussianPolicy",
    inputs={"surface": "{model}.surface"},
    steps=(HOLD_OUT_FROM_SURFACE, PARETO_SWEEP),
)
