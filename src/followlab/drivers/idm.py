"""The intelligent driver model (Treiber, Hennecke and Helbing, 2000)."""

from typing import Any

from torch import Tensor

from followlab.drivers.base import Driver
from followlab.simulation.kinematics import SMALLEST_GAP, clip

PARAMETERS = ("acceleration", "deceleration", "desired_speed", "standstill_gap", "headway")


def idm_law(gap: Any, speed: Any, leader_speed: Any, parameters: Any) -> Any:
    """Eqs. 4-5 of Wen et al., with exponent 4; `parameters` in the order of PARAMETERS."""
    acceleration, deceleration, desired_speed, standstill_gap, headway = parameters
    braking = 0.5 / (acceleration * deceleration) ** 0.5
    desired_gap = standstill_gap + clip(speed * (headway + (speed - leader_speed) * braking), 0.0, 1e9)
    crowding = desired_gap / clip(gap, SMALLEST_GAP, 1e9)
    haste = speed * (1 / desired_speed)
    return acceleration * (1 - (haste * haste) * (haste * haste) - crowding * crowding)


class IDM(Driver):
    def __init__(
        self,
        acceleration: float,
        deceleration: float,
        desired_speed: float,
        standstill_gap: float,
        headway: float,
    ) -> None:
        self.constants = (acceleration, deceleration, desired_speed, standstill_gap, headway)
        super().__init__(**dict(zip(PARAMETERS, self.constants, strict=True)))

    def accelerate(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return idm_law(gap, speed, leader_speed, self.constants)
