"""NGSIM's two clocks. In each period, Global_Time is a straight line over Frame_ID."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.core.units import RATE

MS_PER_FRAME = 1000 / RATE  # as published; a thinned copy may number its frames anew
MAX_PERIODS = 20  # per site; NGSIM has three at most

_FRAME_MS = (10, 10_000)  # outside this, Global_Time is in some other unit
_UNITS_MS = (1, 1e3, 1e-3, 1e-6)  # a copy may hold seconds, or the ticks of a date-time
_SAMPLED_VEHICLES = 50
_NEAR_FRAMES = 20  # periods start further apart than this
_NEXT_POINTS = 60


class Period(NamedTuple):
    start_ms: float  # Global_Time at frame 0
    frame_ms: float

    def off_ms(self, frame: np.ndarray, clock: np.ndarray) -> np.ndarray:
        return np.abs(clock - self.start_ms - self.frame_ms * frame)

    def holds(self, frame: np.ndarray, clock: np.ndarray) -> np.ndarray:
        return self.off_ms(frame, clock) <= self.frame_ms / 2


def clock_in_ms(track: np.ndarray, frame: np.ndarray, clock: np.ndarray) -> np.ndarray | None:
    """Global_Time in milliseconds; None if it tells no time, as when a spreadsheet has rounded it."""
    sampled = np.isin(track, pd.unique(track)[:_SAMPLED_VEHICLES])
    rows = pd.DataFrame({"track": track[sampled], "clock": clock[sampled], "frame": frame[sampled]}).dropna()
    steps = rows.drop_duplicates().sort_values(["track", "clock", "frame"]).diff()
    steps = steps[(steps["track"] == 0) & steps["frame"].between(1, _NEAR_FRAMES)]
    if steps.empty:
        return clock if np.isfinite(clock).any() else None
    if (steps["clock"] == 0).mean() > 0.25:
        return None
    per_frame = (steps["clock"] / steps["frame"]).median()
    for unit_ms in _UNITS_MS:
        if _FRAME_MS[0] <= per_frame * unit_ms < _FRAME_MS[1]:
            return clock if unit_ms == 1 else np.round(clock * unit_ms)
    return None


def find_periods(frame: np.ndarray, clock: np.ndarray) -> list[Period]:
    """The lines on which all rows lie, earliest first; none if the frames do not keep to the clock."""
    points = pd.DataFrame({"frame": frame, "clock": clock}, copy=False).drop_duplicates()
    frame, clock = points[np.isfinite(points).all(axis=1)].sort_values(["frame", "clock"]).to_numpy().T
    periods: list[Period] = []
    while len(frame):
        if len(periods) == MAX_PERIODS:
            return []
        later = np.flatnonzero(frame > frame[0])[:_NEXT_POINTS]
        slopes = (clock[later] - clock[0]) / (frame[later] - frame[0])
        slopes = pd.unique(slopes[(slopes >= _FRAME_MS[0]) & (slopes < _FRAME_MS[1])])
        lines = [Period(clock[0] - slope * frame[0], slope) for slope in (MS_PER_FRAME, *slopes)]
        periods.append(max(lines, key=lambda line: line.holds(frame, clock).sum()))
        left = ~periods[-1].holds(frame, clock)
        frame, clock = frame[left], clock[left]
    return sorted(periods)


def counts_per_vehicle(track: np.ndarray, frame: np.ndarray, owner: np.ndarray) -> bool:
    """Whether frames were numbered anew along each vehicle, so that the lines are vehicles and no periods."""
    rows = pd.DataFrame({"owner": owner, "track": track, "frame": frame}, copy=False)
    first = rows.groupby(["owner", "track"], as_index=False)["frame"].min()
    starts = first.groupby("owner")["frame"].nunique()
    return len(starts) > 1 and first["track"].is_unique and bool((starts == 1).all())


def nearest_period(periods: list[Period], frame: np.ndarray, clock: np.ndarray) -> np.ndarray:
    """Each row's place in `periods`. A row without a clock goes with the first, to be dropped and counted."""
    owner, least = np.zeros(len(frame), np.uint8), np.full(len(frame), np.inf)
    for number, period in enumerate(periods):
        off = period.off_ms(frame, clock)
        owner[off < least] = number
        np.fmin(least, off, out=least)
    return owner
