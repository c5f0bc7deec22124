"""The simulator's reward, for a round of experience."""

from torch import Tensor

from followlab.learning.rl.experience import Experience
from followlab.simulation.reward_settings import RewardSettings
from followlab.simulation.rewards import Outcome, SurfaceReward, weighted_terms


def outcome_of(experience: Experience) -> Outcome[Tensor]:
    windows, driven = experience.windows, experience.driven
    acceleration = driven.speed.diff(dim=0) / windows.dt
    jerk = acceleration.diff(dim=0, prepend=acceleration[:1]) / windows.dt
    states = (driven.gap, driven.speed, windows.leader_speed, windows.gap, windows.speed)
    gap, speed, leader_speed, recorded_gap, recorded_speed = (values[1:] for values in states)
    return Outcome(gap, speed, leader_speed, recorded_gap, recorded_speed, acceleration, jerk)


def reward_of(
    experience: Experience, weights: RewardSettings, discount: float, surface: SurfaceReward | None = None
) -> Tensor:
    return experience.charge_crashes(weighted_terms(outcome_of(experience), weights, surface), discount)
