"""Proximal policy optimisation (Schulman et al., 2017). GAIL and AIRL hand it their own rewards."""

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from followlab.drivers.networks import MLP
from followlab.learning.rl.clipped import discounted_sums, improve, minibatches, start_course
from followlab.learning.rl.experience import TRACKING_INPUTS, Experience
from followlab.learning.rl.rewards import reward_of
from followlab.learning.settings import ActorCriticSettings, PPOSettings
from followlab.learning.task import Task, Trained


def generalised_advantage(
    reward: Tensor, value: Tensor, alive: Tensor, crashed: Tensor, discount: float, gae_lambda: float
) -> Tensor:
    """`value` has one row more, so the last step of a recording is credited with what would have followed."""
    surprise = reward + discount * torch.where(crashed, 0, value[1:]) - value[:-1]
    return discounted_sums(surprise, alive, discount * gae_lambda)


class PPO:
    def __init__(self, task: Task, settings: ActorCriticSettings, critic_inputs: int) -> None:
        self.settings = settings
        self.course, self.policy = start_course(task, settings)
        self.critic = MLP(critic_inputs, settings.width)
        self.policy_optimiser = self.course.optimiser(
            self.policy, settings.learning_rate, settings.weight_decay
        )
        self.critic_optimiser = self.course.optimiser(self.critic, settings.critic_learning_rate)

    def update(self, experience: Experience, state: Tensor, reward: Tensor) -> None:
        settings = self.settings
        reward = reward * (1 - settings.discount)  # keeps values the size of one reward
        with torch.no_grad():
            value = self.critic.forward(state)
        advantage = generalised_advantage(
            reward, value, experience.alive, experience.crashed, settings.discount, settings.gae_lambda
        )
        improve(self.policy, self.policy_optimiser, experience, advantage, settings)
        for states, returns in minibatches(experience.alive, settings, state[:-1], value[:-1] + advantage):
            self.critic_optimiser.descend(smooth_l1_loss(self.critic.forward(states), returns))


def learn(task: Task, settings: PPOSettings) -> Trained:
    ppo = PPO(task, settings, TRACKING_INPUTS)
    for _ in ppo.course.rounds():
        experience = ppo.course.explore()
        ppo.update(
            experience, experience.tracking_state(), reward_of(experience, settings.reward, settings.discount)
        )
    return ppo.course.result()
