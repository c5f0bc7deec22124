"""What a policy observes in the Gymnasium environment, and what its action means."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from followlab.core.units import MIN_ACCELERATION

LONGEST_GAP, TOP_SPEED = 1000.0, 100.0  # m, m/s; Gymnasium asks for finite bounds
ACTION_UNIT = -MIN_ACCELERATION  # m/s²; one linear scale, so that noise about 0 has no bias
# Observations on which a converted policy is held to its original
EXAMPLES = [[3.0, 1, 0.5], [12, 9, -1], [20, 14, 0], [18, 20, 4], [45, 28, -2], [90, 33, 1.5]]


def observe(gap: Any, speed: Any, leader_speed: Any) -> tuple[Any, Any, Any]:
    """The columns of the observation, for arrays or tensors: gap, speed and closing speed."""
    closing_speed = speed - leader_speed
    return gap.clip(0.0, LONGEST_GAP), speed.clip(0.0, TOP_SPEED), closing_speed.clip(-TOP_SPEED, TOP_SPEED)


def observation_space() -> Box:
    bounds = np.array([[0, 0, -TOP_SPEED], [LONGEST_GAP, TOP_SPEED, TOP_SPEED]], np.float32)
    return Box(bounds[0], bounds[1])


def action_space() -> Box:
    return Box(-1.0, 1.0, (1,))
