"""Feed-forward drivers with a distribution over actions. They drive by its mean, squashed if it is."""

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


def normal_log_density(z_score: Tensor, log_std: Tensor) -> Tensor:
    return -0.5 * z_score.square() - log_std - 0.5 * math.log(2 * math.pi)


class Policy(Driver):
    def __init__(self, width: int, noise: float) -> None:
        super().__init__(width=width, noise=noise)
        self.scaler = Scaler()

    def observe(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return self.scaler(features(gap, speed, leader_speed))

    def accelerate(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return self.mean_action(self.observe(gap, speed, leader_speed))

    def mean_action(self, observation: Tensor) -> Tensor:
        raise NotImplementedError

    def explore(self, observation: Tensor) -> Tensor:
        raise NotImplementedError


class GaussianPolicy(Policy):
    """For PPO and GRPO: one learned standard deviation for all states."""

    def __init__(self, width: int, noise: float) -> None:
        super().__init__(width, noise)
        self.network = MLP(FEATURES, width)
        self.log_std = nn.Parameter(torch.tensor(math.log(noise)))

    def mean_action(self, observation: Tensor) -> Tensor:
        return self.network(observation)

    def explore(self, observation: Tensor) -> Tensor:
        mean = self.mean_action(observation)
        return mean.addcmul(torch.randn_like(mean), self.log_std.exp())

    def log_probability(self, observation: Tensor, action: Tensor) -> Tensor:
        z_score = (action - self.mean_action(observation)) / self.log_std.exp()
        return normal_log_density(z_score, self.log_std)


class SquashedPolicy(Policy):
    """For SAC and IQ-Learn: a Gaussian squashed into the acceleration limits, in m/s² near zero."""

    def __init__(self, width: int, noise: float) -> None:
        super().__init__(width, noise)
        self.network = MLP(FEATURES, width, 2)
        self.log_noise = math.log(noise)

    def mean_action(self, observation: Tensor) -> Tensor:
        return MIDDLE + HALF_RANGE * torch.tanh(COASTING + self.network(observation)[..., 0] / SLOPE)

    def explore(self, observation: Tensor) -> Tensor:
        return self.sample(observation)[0]

    def sample(self, observation: Tensor, noise: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """An action, made from standard normal `noise`, and its log-density."""
        mean, log_std = self.network(observation).unbind(-1)
        log_std = (log_std + self.log_noise).clamp(-5, 1)
        if noise is None:
            noise = torch.randn_like(mean)
        unsquashed = COASTING + mean.addcmul(noise, log_std.exp()) / SLOPE
        # log(1 - tanh²), in a form that does not underflow
        log_slope = 2 * (math.log(2) - unsquashed - softplus(-2 * unsquashed)) + math.log(HALF_RANGE / SLOPE)
        return MIDDLE + HALF_RANGE * unsquashed.tanh(), normal_log_density(noise, log_std) - log_slope
