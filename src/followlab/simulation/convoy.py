"""Closed-loop driving in which a vehicle's leader is a script, another driven vehicle, or no one."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from followlab.core.units import DT
from followlab.simulation.batch import History
from followlab.simulation.kinematics import step
from followlab.simulation.rollout import Follower

FREE_GAP = 500.0  # m; an empty road is shown to a driver as a leader this far off, at the driver's own speed
WARMUP_STEPS = 30


def as_tensor(values: Any) -> Tensor:
    return torch.tensor(np.asarray(values, np.float32))


def begin_steady(driver: Follower, gap: np.ndarray, speed: np.ndarray) -> Tensor:
    """The memory of drivers who have been keeping `gap` behind a leader of their own `speed`."""
    gaps, speeds = (as_tensor(values).expand(WARMUP_STEPS + 1, -1) for values in (gap, speed))
    return driver.begin(History(gaps, speeds, speeds))


def drive_convoy(
    driver: Follower,
    memory: Tensor,
    first_gap: np.ndarray,
    first_speed: np.ndarray,
    scripts: np.ndarray,
    ahead: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The (time, vehicle) gaps and speeds.

    `scripts` holds (time, script) speeds. `ahead` gives each vehicle's leader as a position among the
    scripts and then the vehicles. A vehicle that is its own leader has an empty road.
    """
    scripted, leader = as_tensor(scripts), torch.tensor(ahead)
    gap, speed = as_tensor(first_gap), as_tensor(first_speed)
    leader_speed = torch.cat([scripted[0], speed]).index_select(0, leader)
    gaps, speeds = [gap], [speed]
    for next_scripted in scripted[1:]:
        action, memory = driver.forward(gap, speed, leader_speed, memory)
        # A driven leader's travel is known only after its own step, so it is added afterwards.
        gap, speed = step(gap, speed, action, 0.0, DT)
        before, leader_speed = leader_speed, torch.cat([next_scripted, speed]).index_select(0, leader)
        gap = gap.add(before + leader_speed, alpha=DT / 2)
        gaps.append(gap)
        speeds.append(speed)
    return torch.stack(gaps).numpy(), torch.stack(speeds).numpy()
