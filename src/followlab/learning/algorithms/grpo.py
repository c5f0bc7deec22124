"""Group relative policy optimisation (Liu and He's eq. 5): no critic; rollouts of one window are compared."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from followlab.core.settings import Batch, Few
from followlab.learning.algorithm import Algorithm
from followlab.learning.rl.settings import (
    ClippedSettings,
)
from followlab.learning.settings import Share
from followlab.simulation.reward_settings import RewardSettings

if TYPE_CHECKING:
    from torch import Tensor

    from followlab.learning.task import Task, Trained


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


def learn(task: Task, settings: GRPOSettings, surface: bytes = b"") -> Trained:
    """`surface` is a saved Pareto analysis, which adds its term to the reward."""
    from followlab.drivers.policy import GaussianPolicy
    from followlab.learning.rl.clipped import discounted_sums, update_policy
    from followlab.learning.rl.policy_trainer import PolicyTrainer
    from followlab.learning.rl.rewards import reward_of

    pareto_reward = None
    if surface:
        from followlab.learning.rl.pareto_reward import ParetoReward

        pareto_reward = ParetoReward(surface)
    policy = GaussianPolicy(settings.width, settings.noise)
    trainer = PolicyTrainer(task, settings, policy)
    optimiser = trainer.optimiser(policy, settings.learning_rate, settings.weight_decay)
    for _ in trainer.rounds():
        experience = trainer.explore(copies=settings.group_size)
        reward = reward_of(experience, settings.reward, settings.discount, pareto_reward)
        returns = discounted_sums(reward, experience.alive, settings.discount)
        advantage = group_relative_advantage(returns, experience.alive, settings.group_size)
        update_policy(policy, optimiser, experience, advantage, settings, settings.kl_weight)
    # A checkpoint chosen by gap error would undo the trade-off that the Pareto term asks for.
    return trainer.result(choose=not surface, imitates=not surface)


ALGORITHM = Algorithm(
    learn,
    GRPOSettings,
    label="GRPO",
    colour="#009E73",
    driver="followlab.drivers.policy:GaussianPolicy",
    inputs={"surface": "{model}.surface"},
)
