"""Feed-forward drivers with a distribution over actions. They drive by its centre."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from followlab.core.units import MAX_ACCELERATION, MIN_ACCELERATION
from followlab.drivers.base import Driver
from followlab.drivers.networks import FEATURES, MLP, Scaler, features

HALF_RANGE = (MAX_ACCELERATION - MIN_ACCELERATION) / 2
MIDDLE = (MAX_ACCELERATION + MIN_ACCELERATION) / 2
COASTING = math.atanh(-MIDDLE / HALF_RANGE)  # squashes to no acceleration
SLOPE = HALF_RANGE * (1 - math.tanh(COASTING) ** 2)  # of the squashing there


def normal_log_density(standard_score: Tensor, log_spread: Tensor) -> Tensor:
    return -0.5 * standard_score.square() - log_spread - 0.5 * math.log(2 * math.pi)


class Policy(Driver):
    def __init__(self, width: int, noise: float) -> None:
        super().__init__(width=width, noise=noise)
        self.scaler = Scaler()

    def observe(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return self.scaler.forward(features(gap, speed, leader_speed))

    def accelerate(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return self.centre(self.observe(gap, speed, leader_speed))

    def centre(self, observation: Tensor) -> Tensor:
        raise NotImplementedError

    def explore(self, observation: Tensor) -> Tensor:
        raise NotImplementedError


class GaussianPolicy(Policy):
    """For PPO and GRPO: one learned spread for all states."""

    def __init__(self, width: int, noise: float) -> None:
        super().__init__(width, noise)
        self.network = MLP(FEATURES, width)
        self.log_spread = nn.Parameter(torch.tensor(math.log(noise)))

    def centre(self, observation: Tensor) -> Tensor:
        return self.network.forward(observation)

    def explore(self, observation: Tensor) -> Tensor:
        centre = self.centre(observation)
        return centre.addcmul(torch.randn_like(centre), self.log_spread.exp())

    def log_probability(self, observation: Tensor, action: Tensor) -> Tensor:
        standard_score = (action - self.centre(observation)) / self.log_spread.exp()
        return normal_log_density(standard_score, self.log_spread)


class SquashedPolicy(Policy):
    """For SAC and IQ-Learn: a Gaussian squashed into the acceleration limits, in m/s² near zero."""

    def __init__(self, width: int, noise: float) -> None:
        super().__init__(width, noise)
        self.network = MLP(FEATURES, width, 2)
        self.log_noise = math.log(noise)

    def centre(self, observation: Tensor) -> Tensor:
        return MIDDLE + HALF_RANGE * torch.tanh(COASTING + self.network.forward(observation)[..., 0] / SLOPE)

    def explore(self, observation: Tensor) -> Tensor:
        return self.sample(observation)[0]

    def sample(self, observation: Tensor, noise: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """An action, made from standard normal `noise`, and its log-density."""
        centre, log_spread = self.network.forward(observation).unbind(-1)
        log_spread = (log_spread + self.log_noise).clamp(-5, 1)
        if noise is None:
            noise = torch.randn_like(centre)
        unsquashed = COASTING + centre.addcmul(noise, log_spread.exp()) / SLOPE
        # log(1 - tanh²), in a form that does not underflow
        log_slope = 2 * (math.log(2) - unsquashed - softplus(-2 * unsquashed)) + math.log(HALF_RANGE / SLOPE)
        return MIDDLE + HALF_RANGE * unsquashed.tanh(), normal_log_density(noise, log_spread) - log_slope
