"""Proximal policy optimisation (Schulman et al., 2017) on the tracking reward."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import NonNegativeFloat, PositiveInt

from followlab.learning.algorithm import Algorithm
from followlab.learning.rl.settings import ActorCriticSettings
from followlab.learning.settings import Share
from followlab.simulation.reward_settings import RewardSettings

if TYPE_CHECKING:
    from followlab.learning.task import Task, Trained


class PPOSettings(ActorCriticSettings):
    weight_decay: NonNegativeFloat = 3.0
    decay_events: PositiveInt | None = 250
    ease_in: Share = 0.4
    reward: RewardSettings = RewardSettings()


def learn(task: Task, settings: PPOSettings) -> Trained:
    from followlab.learning.rl.actor_critic import PPO
    from followlab.learning.rl.experience import TRACKING_INPUTS
    from followlab.learning.rl.rewards import reward_of

    ppo = PPO(task, settings, TRACKING_INPUTS)
    for _ in ppo.trainer.rounds():
        experience = ppo.trainer.explore()
        ppo.update(
            experience, experience.tracking_state(), reward_of(experience, settings.reward, settings.discount)
        )
    return ppo.trainer.result()


ALGORITHM = Algorithm(
    learn,
    PPOSettings,
    label="PPO",
    colour="#CC79A7",
    driver="followlab.drivers.policy:GaussianPolicy",
)
