"""The reward that IQ-Learn recovers from its critic."""

import torch
from torch import Tensor

from followlab.drivers.base import Reward
from followlab.drivers.networks import FEATURES, ActionValue
from followlab.drivers.policy import SquashedPolicy
from followlab.simulation.kinematics import step

QUADRATURE = 9  # evenly likely actions over which a soft value is averaged


class IQReward(Reward):
    """Eq. 14 at the policy's mean action, behind a leader that keeps its speed."""

    def __init__(
        self, width: int, critic_width: int, noise: float, temperature: float, discount: float, hold_s: float
    ) -> None:
        super().__init__(
            width=width,
            critic_width=critic_width,
            noise=noise,
            temperature=temperature,
            discount=discount,
            hold_s=hold_s,
        )
        self.temperature, self.discount, self.hold_s = temperature, discount, hold_s
        self.policy = SquashedPolicy(width, noise)
        self.critic = ActionValue(critic_width)

    def soft_value(self, state: Tensor) -> Tensor:
        quantiles = torch.special.ndtri((torch.arange(QUADRATURE) + 0.5) / QUADRATURE)
        states = state.unsqueeze(-2).expand(*state.shape[:-1], QUADRATURE, FEATURES)
        action, log_density = self.policy.sample(states, quantiles)
        return (self.critic(states, action) - self.temperature * log_density).mean(-1)

    def forward(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        state = self.policy.observe(gap, speed, leader_speed)
        action = self.policy.mean_action(state)
        reached = step(gap, speed, action, leader_speed * self.hold_s, self.hold_s)
        next_value = self.soft_value(self.policy.observe(*reached, leader_speed))
        return self.critic(state, action) - self.discount * next_value
