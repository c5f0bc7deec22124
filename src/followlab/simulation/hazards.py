"""Short cases for one car: an emergency stop, a cut-in, a standing queue, a start from rest, a free road."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from followlab.core.units import DT, MIN_ACCELERATION, RATE
from followlab.simulation.batch import History
from followlab.simulation.conditions import Conditions
from followlab.simulation.convoy import FREE_GAP, begin_steady, drive_convoy
from followlab.simulation.kinematics import is_crash
from followlab.simulation.rollout import Follower

DURATION_S = 60
LEADER_BRAKING = (-3.0, -6.0, MIN_ACCELERATION)
CUT_IN_GAPS = (2.0, 5.0, 10.0)
CUT_IN_CLOSING = (0.0, 3.0, 6.0)
CUT_IN_BRAKING = (0.0, -4.0)
QUEUE_SIGHT_S = 6.0  # how far ahead a standing queue comes into view
GAPS_AT_REST = (2.0, 5.0)
PULLING_AWAY = 1.5  # m/s², up to the median speed
MOVED_OFF = 0.5  # m/s


class Case(NamedTuple):
    case: str
    speed: float
    gap: float
    leader_speed: float
    leader_acceleration: float
    warmup_gap: float  # what the driver was keeping before the case began


class FullBraking:
    """The baseline: full braking, from the first step at which it is closing until the end."""

    def begin(self, history: History) -> Tensor:
        return torch.zeros_like(history.gap[-1])

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        action = torch.where(leader_speed < speed, MIN_ACCELERATION, memory)
        return action, action


def list_cases(own_gaps: Mapping[float, float], conditions: Conditions) -> Iterator[Case]:
    """The cases at each speed of `own_gaps`. All but one emergency stop start alike for every driver."""
    for speed, own_gap in own_gaps.items():
        usual = float(conditions.usual_gap(np.array(speed)))
        starts = ((usual / 2, usual / 2), (usual, usual), (own_gap, usual))
        for (gap, warmup_gap), braking in product(starts, LEADER_BRAKING):
            yield Case("emergency_stop", speed, gap, speed, braking, warmup_gap)
        for gap, closing, braking in product(CUT_IN_GAPS, CUT_IN_CLOSING, CUT_IN_BRAKING):
            yield Case("cut_in", speed, gap, max(speed - closing, 0.0), braking, usual)
        yield Case("standing_queue", speed, speed * QUEUE_SIGHT_S, 0.0, 0.0, usual)
    for gap in GAPS_AT_REST:
        yield Case("start_from_rest", 0.0, gap, 0.0, PULLING_AWAY, gap)
    for speed in (0.0, conditions.speeds[1]):
        yield Case("free_road", speed, FREE_GAP, np.nan, np.nan, float(conditions.usual_gap(np.array(speed))))


def _drive(driver: Follower, cases: pd.DataFrame, cruise: float) -> tuple[np.ndarray, np.ndarray]:
    speed, gap, leader_speed, acceleration, warmup_gap = (cases[name].to_numpy() for name in Case._fields[1:])
    time = np.arange(DURATION_S * RATE + 1)[:, None] * DT
    scripts = (leader_speed + acceleration * time).clip(0, np.maximum(leader_speed, cruise))
    ahead = np.arange(len(cases)) + len(cases) * np.isnan(leader_speed)
    return drive_convoy(driver, begin_steady(driver, warmup_gap, speed), gap, speed, scripts, ahead)


def drive_cases(driver: Follower, own_gaps: Mapping[float, float], conditions: Conditions) -> pd.DataFrame:
    """A row per case. `avoidable` says whether full braking gets through it, whatever the driver did."""
    cases = pd.DataFrame(list_cases(own_gaps, conditions))
    gaps, speeds = _drive(driver, cases, conditions.speeds[1])
    moving, free = speeds > MOVED_OFF, cases["case"] == "free_road"
    return cases.drop(columns="warmup_gap").assign(
        gap=cases["gap"].mask(free),
        crashed=is_crash(gaps).any(0),
        avoidable=~is_crash(_drive(FullBraking(), cases, conditions.speeds[1])[0]).any(0),
        min_gap=np.where(free, np.nan, gaps.min(0)),
        hardest_braking=(-np.diff(speeds, axis=0) / DT).max(0).clip(0),
        start_delay_s=np.where(moving.any(0) & ~moving[0], moving.argmax(0) / RATE, np.nan),
        final_speed=speeds[-1],
        final_gap=np.where(free, np.nan, gaps[-1]),
    )
