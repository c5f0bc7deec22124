"""The one kinematic step, in arithmetic that torch tensors, numpy arrays and numba scalars share."""

from typing import Any

import numpy as np

from followlab.core.units import MAX_ACCELERATION, MIN_ACCELERATION

SMALLEST_GAP = 0.1  # m; what a driver perceives after a crash, so that ratios stay finite
HALF = np.float32(0.5)  # a plain 0.5 would make numba compute in double precision


def clip(values: Any, low: float, high: float) -> Any:
    return values.clip(low, high)


def step(gap: Any, speed: Any, acceleration: Any, leader_travel: Any, dt: Any) -> tuple[Any, Any]:
    """The gap and speed after `dt` seconds, in which the leader covers `leader_travel` metres.

    These are eqs. 1-3 of Wen et al.: both vehicles advance by the trapezoid rule.
    """
    next_speed = clip(speed + clip(acceleration, MIN_ACCELERATION, MAX_ACCELERATION) * dt, 0.0, 1e9)
    return gap + leader_travel - (speed + next_speed) * (dt * HALF), next_speed


def is_crash(gap: Any) -> Any:
    """Where an array or tensor of gaps is 0 or less. A driver that answers NaN has crashed too."""
    return ~(gap > 0)
