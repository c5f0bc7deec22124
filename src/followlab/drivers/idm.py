"""The intelligent driver model (Treiber, Hennecke and Helbing, 2000)."""

from typing import Any

from torch import Tensor

from followlab.drivers.base import Driver
from followlab.simulation.kinematics import SMALLEST_GAP, clip

PARAMETERS = ("acceleration", "deceleration", "desired_speed", "standstill_gap", "headway")


def coefficients(*parameters: Any) -> tuple[Any, ...]:
    """PARAMETERS with the root and the divisions done, so that no step repeats them."""
    acceleration, deceleration, desired_speed, standstill_gap, headway = parameters
    return (
        acceleration,
        0.5 / (acceleration * deceleration) ** 0.5,
        1 / desired_speed,
        standstill_gap,
        headway,
    )


def idm_law(gap: Any, speed: Any, leader_speed: Any, law_coefficients: Any) -> Any:
    """Eqs. 4-5 of Wen et al., with exponent 4."""
    acceleration, braking, inverse_speed, standstill_gap, headway = law_coefficients
    desired_gap = standstill_gap + clip(speed * (headway + (speed - leader_speed) * braking), 0.0, 1e9)
    gap_ratio = desired_gap / clip(gap, SMALLEST_GAP, 1e9)
    speed_ratio_squared = (speed * inverse_speed) * (speed * inverse_speed)
    free_road, interaction = speed_ratio_squared * speed_ratio_squared, gap_ratio * gap_ratio
    return acceleration - acceleration * (free_road + interaction)


class IDM(Driver):
    def __init__(
        self,
        acceleration: float,
        deceleration: float,
        desired_speed: float,
        standstill_gap: float,
        headway: float,
    ) -> None:
        parameters = (acceleration, deceleration, desired_speed, standstill_gap, headway)
        super().__init__(**dict(zip(PARAMETERS, parameters, strict=True)))
        self.coefficients = coefficients(*parameters)

    def accelerate(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return idm_law(gap, speed, leader_speed, self.coefficients)
