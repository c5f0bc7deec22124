"""The error in the follower's speed."""

import pandas as pd

from followlab.scoring.scores.base import Score, steps


def speed_error(driven: pd.DataFrame) -> pd.Series:
    return (driven["speed"] - driven["recorded_speed"]) ** 2


def speed_square(driven: pd.DataFrame) -> pd.Series:
    return driven["recorded_speed"] ** 2


RMSPE = Score("rmspe_speed", "Speed RMSPE", "", speed_error, speed_square, power=0.5)
MSE = Score("mse_speed", "Speed MSE", "m²/s²", speed_error, steps)
