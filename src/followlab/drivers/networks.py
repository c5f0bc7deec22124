"""The parts that all neural drivers and their critics share."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, silu

from followlab.simulation.kinematics import SMALLEST_GAP

FEATURES = 4


def features(gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
    """Log gap, speed, closing speed, and the log of a headway that stays finite at rest."""
    gap = gap.clamp(min=SMALLEST_GAP)
    return torch.stack([gap.log(), speed, speed - leader_speed, (gap / (speed + 2)).log()], dim=-1)


class Scaler(nn.Module):
    """Standardises inputs by the training events' mean and standard deviation, saved with the driver."""

    mean: Tensor
    std: Tensor

    def __init__(self, size: int = FEATURES) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("std", torch.ones(size))

    def fit(self, samples: Tensor) -> None:
        self.mean.copy_(samples.mean(0))
        self.std.copy_(samples.std(0, correction=0).clamp(min=0.05))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.std


class MLP(nn.Module):
    """Two SiLU layers; it starts with outputs near zero."""

    def __init__(self, inputs: int, width: int, outputs: int = 1) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.second = nn.Linear(width, width)
        self.last = nn.Linear(width, outputs)
        with torch.no_grad():
            self.last.weight.mul_(0.1)
            self.last.bias.zero_()

    def forward(self, values: Tensor) -> Tensor:
        # At this size, calling the layers as modules would add a tenth to the time.
        first, second, last = self.first, self.second, self.last
        values = silu(linear(values, first.weight, first.bias))
        values = silu(linear(values, second.weight, second.bias))
        return linear(values, last.weight, last.bias).squeeze(-1)


class ActionValue(nn.Module):
    """A number for a scaled state and an acceleration."""

    def __init__(self, width: int, inputs: int = FEATURES) -> None:
        super().__init__()
        self.network = MLP(inputs + 1, width)

    def forward(self, state: Tensor, action: Tensor) -> Tensor:
        return self.network(torch.cat([state, action.unsqueeze(-1)], dim=-1))
