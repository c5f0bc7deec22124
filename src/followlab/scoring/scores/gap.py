"""The error in the follower's gap."""

import pandas as pd

from followlab.scoring.scores.base import Score, steps


def gap_error(driven: pd.DataFrame) -> pd.Series:
    return (driven["gap"] - driven["recorded_gap"]) ** 2


def gap_square(driven: pd.DataFrame) -> pd.Series:
    return driven["recorded_gap"] ** 2


RMSPE = Score("rmspe_gap", "Gap RMSPE", "", gap_error, gap_square, power=0.5)
MSE = Score("mse_gap", "Gap MSE", "m²", gap_error, steps)
