"""Metrics beyond the paper's, written as a user would write their own."""

import pandas as pd

TTC_CAP = 10.0  # s


def time_to_collision(steps: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    """Seconds until the gap closes at the present speeds; the cap when nothing ahead is being closed on."""
    closing_speed = steps["speed"] - steps["leader_speed"]
    return (steps["gap"] / closing_speed.where(closing_speed > 0)).clip(0, TTC_CAP).fillna(TTC_CAP)
