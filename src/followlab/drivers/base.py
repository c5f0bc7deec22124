"""The interface of every driver."""

from typing import Any

import numpy as np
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

    def portable(self) -> "Model":
        """The form in which it is saved."""
        return self


class Reward(Model):
    """A learned reward. A subclass defines `forward(gap, speed, leader_speed)` on tensors."""

    def __call__(self, gap: Any, speed: Any, leader_speed: Any) -> Any:
        """The reward of each state, in SI units: a tensor for tensors, else a number or an array."""
        if isinstance(gap, Tensor):
            return super().__call__(gap, speed, leader_speed)
        states = torch.tensor(np.array(np.broadcast_arrays(gap, speed, leader_speed), np.float32))
        with torch.inference_mode():
            values = super().__call__(*states.reshape(3, -1))
        return values.numpy().astype(float).reshape(states.shape[1:])[()]


class Driver(Model):
    """Chooses accelerations for a batch of followers. Its tensors hold a value per vehicle, in SI units.

    A subclass defines `accelerate` or, if it has a memory, `begin` and `forward`. `as_driver` makes one of a
    policy for the Gymnasium environment.

    Args:
        **arguments: Those of the subclass's constructor, by name. They are saved as JSON beside its tensors.
    """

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
