"""The speeds and gaps of recorded traffic, at which drivers are put to the test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from followlab.events.checks import checked
from followlab.tracks.schema import USUAL_SIZE

SPEED_QUANTILES = (0.05, 0.5, 0.95)
BANDS = 10
MOVING = 2.0  # m/s; slower steps are a queue, in which no wave can be measured
SLOWEST_TEST = 3.0


@dataclass(frozen=True)
class Conditions:
    speeds: tuple[float, ...]  # slow, median and fast, among the steps in motion
    band_speeds: tuple[float, ...]  # the medians within equally full bands of speed
    band_gaps: tuple[float, ...]
    length: float

    @classmethod
    def of(cls, events: pd.DataFrame, *, check_units: bool = True) -> "Conditions":
        """Those of any table of events, after a pipeline's checks."""
        return cls.of_checked(checked(events, check_units=check_units))

    @classmethod
    def of_checked(cls, events: pd.DataFrame) -> "Conditions":
        speed = events["speed"]
        bands = events[["speed", "gap"]].groupby((speed.rank(pct=True) * BANDS).clip(upper=BANDS - 1) // 1)
        medians = bands.median()
        moving = speed[speed >= MOVING] if (speed >= MOVING).any() else speed
        return cls(
            tuple(moving.quantile(SPEED_QUANTILES).clip(lower=SLOWEST_TEST).round(1)),
            tuple(medians["speed"]),
            tuple(medians["gap"]),
            float(events["leader_length"].median()) if "leader_length" in events else USUAL_SIZE["car"][0],
        )

    def usual_gap(self, speed: np.ndarray) -> np.ndarray:
        """The recorded median gap; beyond the recorded speeds, the nearest band's headway."""
        speeds, gaps = np.array(self.band_speeds), np.array(self.band_gaps)
        return np.interp(speed, speeds, gaps / (speeds + MOVING)) * (speed + MOVING)

    def covers(self, speed: np.ndarray) -> np.ndarray:
        return (min(self.band_speeds[0], self.speeds[0]) <= speed) & (speed <= self.speeds[-1])
