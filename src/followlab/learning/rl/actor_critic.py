"""PPO's update of a policy and its critic. PPO, GAIL and AIRL each hand it their own rewards."""

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from followlab.drivers.networks import MLP
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.clipped import discounted_sums, minibatches, update_policy
from followlab.learning.rl.experience import Experience
from followlab.learning.rl.policy_trainer import PolicyTrainer
from followlab.learning.rl.settings import ActorCriticSettings
from followlab.learning.task import Task


def generalised_advantage(
    reward: Tensor, value: Tensor, alive: Tensor, crashed: Tensor, discount: float, gae_lambda: float
) -> Tensor:
    """`value` has one row more, so the last step of a recording is credited with what would have followed."""
    td_error = reward + discount * torch.where(crashed, 0, value[1:]) - value[:-1]
    return discounted_sums(td_error, alive, discount * gae_lambda)


class PPO(PolicyTrainer):
    settings: ActorCriticSettings
    policy: GaussianPolicy

    def __init__(self, task: Task, settings: ActorCriticSettings, critic_inputs: int) -> None:
        super().__init__(task, settings, GaussianPolicy(settings.width, settings.noise))
        self.critic = MLP(critic_inputs, settings.width)
        self.policy_optimiser = self.optimiser(self.policy, settings.learning_rate, settings.weight_decay)
        self.critic_optimiser = self.optimiser(self.critic, settings.critic_learning_rate)

    def update(self, experience: Experience, state: Tensor, reward: Tensor) -> None:
        settings = self.settings
        reward = reward * (1 - settings.discount)  # keeps values the size of one reward
        with torch.no_grad():
            value = self.critic(state)
        advantage = generalised_advantage(
            reward, value, experience.alive, experience.crashed, settings.discount, settings.gae_lambda
        )
        update_policy(self.policy, self.policy_optimiser, experience, advantage, settings)
        for states, returns in minibatches(experience.alive, settings, state[:-1], value[:-1] + advantage):
            self.critic_optimiser.step(smooth_l1_loss(self.critic(states), returns))
