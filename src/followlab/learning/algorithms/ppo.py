"""Proximal policy optimisation (Schulman et al., 2017) on the tracking reward."""

from pydantic import NonNegativeFloat, PositiveInt

from followlab.learning.algorithm import Algorithm
from followlab.learning.rl.settings import ActorCriticSettings
from followlab.learning.settings import Share
from followlab.learning.task import Task, Trained
from followlab.simulation.reward_settings import RewardSettings


class PPOSettings(ActorCriticSettings):
    weight_decay: NonNegativeFloat = 3.0
    decay_events: PositiveInt | None = 250
    ease_in: Share = 0.4
    reward: RewardSettings = RewardSettings()


def learn(task: Task, settings: PPOSettings) -> Trained:
    from followlab.learning.rl.actor_critic import PPO
    from followlab.learning.rl.experience import TRACKING_INPUTS

    ppo = PPO(task, settings, TRACKING_INPUTS)
    for _ in ppo.rounds():
        experience = ppo.explore()
        reward = experience.reward(settings.reward, settings.discount)
        ppo.update(experience, experience.tracking_state(), reward)
    return ppo.result()


ALGORITHM = Algorithm(
    learn,
    PPOSettings,
    label="PPO",
    colour="#CC79A7",
    driver="followlab.drivers.policy:GaussianPolicy",
)
