"""The reward of PPO, SAC and GRPO: a weighted sum of named terms."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from followlab.learning.rl.experience import Experience
from followlab.learning.settings import RewardSettings
from followlab.learning.task import SurfaceReward

SPEED_ERROR_FLOOR = 0.01  # relative; a perfect match would earn without limit
SLOWEST_DIVISOR = 1.0  # m/s
GAP_UNIT = 5.0  # m; an error of this size costs about 1
SAFE_TTC = 4.0  # s


@dataclass(frozen=True)
class Outcome:
    """Where each held action led."""

    gap: Tensor
    speed: Tensor
    leader_speed: Tensor
    recorded_gap: Tensor
    recorded_speed: Tensor
    acceleration: Tensor
    jerk: Tensor

    @classmethod
    def of(cls, experience: Experience) -> "Outcome":
        windows, driven = experience.windows, experience.driven
        acceleration = driven.speed.diff(dim=0) / windows.dt
        jerk = acceleration.diff(dim=0, prepend=acceleration[:1]) / windows.dt
        states = (driven.gap, driven.speed, windows.leader_speed, windows.gap, windows.speed)
        gap, speed, leader_speed, recorded_gap, recorded_speed = (values[1:] for values in states)
        return cls(gap, speed, leader_speed, recorded_gap, recorded_speed, acceleration, jerk)


def speed_term(outcome: Outcome) -> Tensor:
    """Liu and He's eq. 6 with its sign and absolute value mended."""
    relative = (outcome.speed - outcome.recorded_speed) / outcome.recorded_speed.clamp(min=SLOWEST_DIVISOR)
    return -relative.abs().clamp(min=SPEED_ERROR_FLOOR).log()


def gap_term(outcome: Outcome) -> Tensor:
    """Minus the squared error, linear past two units so that a lost follower does not swamp a batch."""
    return 8 * (1 - (1 + ((outcome.gap - outcome.recorded_gap) / (2 * GAP_UNIT)).square()).sqrt())


def ttc_term(outcome: Outcome) -> Tensor:
    """The log of TTC over SAFE_TTC while it is less than that."""
    ttc = outcome.gap / (outcome.speed - outcome.leader_speed).clamp(min=1e-6)
    return (ttc / SAFE_TTC).clamp(0.01, 1).log()


TERMS: dict[str, Callable[[Outcome], Tensor]] = {
    "speed": speed_term,
    "gap": gap_term,
    "crash": lambda outcome: -(outcome.gap <= 0).float(),
    "jerk": lambda outcome: -outcome.jerk.square(),
    "ttc": ttc_term,
}


def weighted_terms(outcome: Outcome, weights: RewardSettings, surface: SurfaceReward | None = None) -> Tensor:
    reward = torch.zeros_like(outcome.gap)
    for name, weight in weights:
        if weight and name in TERMS:
            reward += weight * TERMS[name](outcome)
        elif weight and surface:
            states = (outcome.gap, outcome.speed, outcome.leader_speed, outcome.acceleration, outcome.jerk)
            values = surface(*(each.flatten().cpu().numpy() for each in states))
            reward += weight * torch.as_tensor(values).to(reward).view_as(reward)
    return reward


def reward_of(
    experience: Experience, weights: RewardSettings, discount: float, surface: SurfaceReward | None = None
) -> Tensor:
    return experience.charge_crashes(weighted_terms(Outcome.of(experience), weights, surface), discount)
