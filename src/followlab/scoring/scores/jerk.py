"""Comfort: the mean absolute jerk."""

import numpy as np
import pandas as pd

from followlab.core.units import DT
from followlab.scoring.scores.base import Score


def jerk_steps(driven: pd.DataFrame) -> pd.Series:
    return driven["event"] == driven["event"].shift(2)


def jerk_sum(driven: pd.DataFrame) -> pd.Series:
    return jerk_steps(driven) * np.abs(np.diff(driven["speed"], 2, prepend=[0, 0])) / DT**2


JERK = Score("jerk", "Jerk", "m/s³", jerk_sum, jerk_steps, intervals=False)
