"""A long platoon behind one slowdown, and single followers behind leaders whose speed oscillates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from torch import Tensor

from followlab.core.units import DT, RATE
from followlab.simulation.batch import steps_in
from followlab.simulation.conditions import Conditions
from followlab.simulation.convoy import drive_convoy
from followlab.simulation.equilibrium import steady_state
from followlab.simulation.kinematics import is_crash
from followlab.simulation.rollout import Follower
from followlab.simulation.stress_settings import StressSettings

ONSET_S, LOW_S = 5.0, 5.0  # when the first car starts to slow down, and how long it stays slow
RAMP = 1.0  # m/s², down and up again
MEASURED_S = 120  # the end of the run, over which amplitudes are compared; it holds whole periods
PERIODS_S = MEASURED_S / np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30])
AMPLITUDE = 0.1  # m/s; small, so that the gain is that of the linearised driver
WAVE_THRESHOLD = 0.05  # of the first car's slowdown
SHOWN_CARS, SHOWN_TIMES = 50, 150


@dataclass(frozen=True)
class Platoon:
    crashes: int  # cars that hit the one ahead
    wave_growth: float  # the deepest drop in speed of any follower, over the first car's
    cars_reached: int  # how far back the wave has come by the end
    gains: pd.DataFrame
    trajectories: pd.DataFrame


def slowdown(time: np.ndarray, speed: float, drop: float) -> np.ndarray:
    corners = ONSET_S + np.cumsum([0, drop / RAMP, LOW_S, drop / RAMP])
    return speed - np.interp(time, corners, [0, drop, drop, 0])


def drive_platoon(
    driver: Follower,
    memory: Tensor,
    speed: float,
    gap: float,
    conditions: Conditions,
    settings: StressSettings,
) -> Platoon:
    """Every car starts with this one `memory`, `speed` and `gap`. The oscillating pairs share their batch."""
    cars, pairs, drop = settings.cars, len(PERIODS_S), speed * settings.slowdown
    time = np.arange(steps_in(settings.duration_s) + 1) * DT
    oscillations = speed + AMPLITUDE * np.sin(2 * np.pi * time[:, None] / PERIODS_S)
    first_car = slowdown(time, speed, drop)
    ahead = np.r_[: pairs + 1, 2 * pairs + 1 : 2 * pairs + cars]
    start = np.full(pairs + cars, speed)
    _, memory = steady_state(driver, memory, np.array([gap]), np.array([speed]))
    memory = memory.repeat_interleave(len(start), 0)
    gaps, speeds = drive_convoy(
        driver, memory, np.full_like(start, gap), start, np.column_stack([oscillations, first_car]), ahead
    )
    crashed = np.logical_or.accumulate(is_crash(gaps))
    measured = slice(-steps_in(MEASURED_S), None)
    gain = speeds[measured, :pairs].astype(float).std(0) / oscillations[measured].std(0)
    dips = (speed - speeds[:, pairs:].min(0)) / drop
    return Platoon(
        int(crashed[-1, pairs:].sum()),
        float(dips.max()),
        int(np.flatnonzero(np.r_[True, dips > WAVE_THRESHOLD])[-1]),
        pd.DataFrame({"period_s": PERIODS_S, "gain": np.where(crashed[-1, :pairs], np.nan, gain)}),
        _thin(first_car, gaps[:, pairs:], speeds[:, pairs:], crashed[:, pairs:], conditions.length),
    )


def _thin(
    first_car: np.ndarray, gaps: np.ndarray, speeds: np.ndarray, crashed: np.ndarray, length: float
) -> pd.DataFrame:
    """Enough cars and moments for a time-space diagram. Car 0 is the scripted one."""
    rows = np.arange(0, len(gaps), len(gaps) // SHOWN_TIMES)
    cars = np.arange(0, gaps.shape[1] + 1, max(1, gaps.shape[1] // SHOWN_CARS))
    front = ((first_car.cumsum() - (first_car + first_car[0]) / 2) * DT)[rows]
    columns = {
        "position": (front, front[:, None] - (gaps[rows] + length).cumsum(1)),
        "speed": (first_car[rows], speeds[rows]),
        "gap": (np.full(len(rows), np.nan), gaps[rows]),
        "crashed": (np.zeros(len(rows), bool), crashed[rows]),
    }
    return pd.DataFrame(
        {"car": cars.repeat(len(rows)), "time": np.tile(rows / RATE, len(cars))}
        | {name: np.column_stack(parts)[:, cars].T.ravel() for name, parts in columns.items()}
    )
