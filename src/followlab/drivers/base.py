"""The interface of every driver."""

from typing import Any

import torch
from torch import Tensor, nn

from followlab.events.digests import EventDigests
from followlab.simulation.batch import History


class Model(nn.Module):
    """A module that can be saved.

    A subclass hands its constructor's arguments to `super().__init__` by name. They are saved, as JSON,
    beside its tensors, and that is all that loading needs.
    """

    learned_from: EventDigests | None = None  # training sets it, and it is saved with the model

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        self.arguments = arguments


class Driver(Model):
    """Chooses accelerations for a batch of followers."""

    def begin(self, history: History) -> Tensor:
        """The (vehicle, size) memory with which to start driving, after watching `history`."""
        return torch.zeros_like(history.gap[-1]).unsqueeze(-1)

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The acceleration now and the memory for the next step."""
        return self.accelerate(gap, speed, leader_speed), memory

    def accelerate(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        """All that a driver without memory has to define."""
        raise NotImplementedError(f"{type(self).__name__} defines neither accelerate nor forward")
