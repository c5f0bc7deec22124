"""The reward of PPO, SAC, GRPO and the Gymnasium environment: a weighted sum of named terms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from followlab.simulation.kinematics import is_crash
from followlab.simulation.reward_settings import RewardSettings

SPEED_ERROR_FLOOR = 0.01  # relative; a perfect match would earn without limit
SLOWEST_DIVISOR = 1.0  # m/s
GAP_UNIT = 5.0  # m; an error of this size costs about 1
SAFE_TTC = 4.0  # s

# (gap, speed, leader speed, acceleration, jerk) -> the Pareto reward of each state
SurfaceReward = Callable[..., np.ndarray]
Array = TypeVar("Array", Tensor, np.ndarray)


@dataclass(frozen=True)
class Outcome(Generic[Array]):
    """Where each held action led."""

    gap: Array
    speed: Array
    leader_speed: Array
    recorded_gap: Array
    recorded_speed: Array
    acceleration: Array
    jerk: Array


def speed_term(outcome: Outcome[Tensor]) -> Tensor:
    """Liu and He's eq. 6 with its sign and absolute value mended."""
    relative = (outcome.speed - outcome.recorded_speed) / outcome.recorded_speed.clamp(min=SLOWEST_DIVISOR)
    return -relative.abs().clamp(min=SPEED_ERROR_FLOOR).log()


def gap_term(outcome: Outcome[Tensor]) -> Tensor:
    """Minus the squared error, linear past two units so that a lost follower does not swamp a batch."""
    return 8 * (1 - (1 + ((outcome.gap - outcome.recorded_gap) / (2 * GAP_UNIT)).square()).sqrt())


def ttc_term(outcome: Outcome[Tensor]) -> Tensor:
    """The log of TTC over SAFE_TTC while it is less than that."""
    ttc = outcome.gap / (outcome.speed - outcome.leader_speed).clamp(min=1e-6)
    return (ttc / SAFE_TTC).clamp(0.01, 1).log()


TERMS: dict[str, Callable[[Outcome[Tensor]], Tensor]] = {
    "speed": speed_term,
    "gap": gap_term,
    "crash": lambda outcome: -is_crash(outcome.gap).float(),
    "jerk": lambda outcome: -outcome.jerk.square(),
    "ttc": ttc_term,
}


def weighted_terms(
    outcome: Outcome[Tensor], weights: RewardSettings, surface: SurfaceReward | None = None
) -> Tensor:
    reward = torch.zeros_like(outcome.gap)
    for name, weight in weights:
        if weight and name in TERMS:
            reward += weight * TERMS[name](outcome)
        elif weight and surface:
            states = (outcome.gap, outcome.speed, outcome.leader_speed, outcome.acceleration, outcome.jerk)
            values = surface(*(each.flatten().cpu().numpy() for each in states))
            reward += weight * torch.as_tensor(values).to(reward).view_as(reward)
    return reward


def charge_crashes(reward: Tensor, crashed: Tensor, discount: float, ceiling: Tensor | float) -> Tensor:
    """A crashed driver goes on earning its last reward for ever, or `ceiling` if that is less.

    Otherwise negative rewards would pay it to end the episode.
    """
    return torch.where(crashed, reward + reward.clamp(max=ceiling) * (discount / (1 - discount)), reward)
