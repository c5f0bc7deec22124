"""The one-constant baseline."""

from torch import Tensor

from followlab.drivers.base import Driver


class SpeedMatch(Driver):
    """Takes on the leader's speed, and so keeps roughly the gap that it starts with."""

    def __init__(self, gain: float) -> None:
        super().__init__(gain=gain)
        self.gain = gain

    def accelerate(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return self.gain * (leader_speed - speed)
