"""AIRL's discriminator, and the reward that it recovers."""

import torch
from torch import Tensor

from followlab.drivers.base import Reward
from followlab.drivers.networks import FEATURES, MLP, ActionValue
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.adversarial import Discriminator
from followlab.learning.rl.experience import Transitions
from followlab.learning.rl.settings import AdversarialSettings


class AIRLReward(Reward):
    """The unshaped reward g of a state, at the policy's mean action."""

    def __init__(self, width: int, noise: float) -> None:
        super().__init__(width=width, noise=noise)
        self.policy = GaussianPolicy(width, noise)
        self.unshaped = ActionValue(width)

    def forward(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        state = self.policy.observe(gap, speed, leader_speed)
        return self.unshaped(state, self.policy.mean_action(state))


class AIRLDiscriminator(Discriminator):
    def __init__(self, settings: AdversarialSettings) -> None:
        super().__init__()
        self.settings = settings
        self.unshaped = ActionValue(settings.width)
        self.potential = MLP(FEATURES, settings.width)

    def recovered(self, policy: GaussianPolicy) -> AIRLReward:
        reward = AIRLReward(self.settings.width, self.settings.noise)
        reward.policy, reward.unshaped = policy, self.unshaped
        return reward

    def shaped(self, transitions: Transitions) -> Tensor:
        """f = g(s, a) + discount h(s') - h(s), with no h after a crash."""
        here, there = self.potential(torch.stack([transitions.state, transitions.next_state]))
        shaping = self.settings.discount * torch.where(transitions.crashed, 0, there) - here
        return self.unshaped(transitions.state, transitions.action) + shaping

    def logit(self, transitions: Transitions, policy: GaussianPolicy) -> Tensor:
        with torch.no_grad():
            log_probability = policy.log_probability(transitions.state, transitions.action)
        return self.shaped(transitions) - log_probability

    def reward(self, logit: Tensor) -> Tensor:
        """log D - log (1 - D)."""
        return logit
