"""Gaps and speeds from a user's table of leader-follower pairs."""

import numpy as np
import pandas as pd

from followlab.sources.tabular.settings import TableSettings

# The share of the leader's length, and so also of the follower's, that lies between the two positions.
LEADER_SHARE = {"front": 1.0, "centre": 0.5, "rear": 0.0}
STANDING = 0.1  # m/s; a mean speed within this of 0 may be noise


def to_pairs(rows: pd.DataFrame, settings: TableSettings) -> pd.DataFrame:
    """Rows in SI units as ready-made pairs, with a net `gap` and both speeds."""
    keys = [name for name in ("scene", "follower", "leader") if name in rows]
    rows = rows.sort_values([*keys, "time"], kind="stable", ignore_index=True)
    pair = rows.groupby(keys, observed=True, dropna=False).ngroup()
    rows["gap"] = _gap(rows, pair, settings)
    for speed, x in (("speed", "x"), ("leader_speed", "leader_x")):
        if speed in rows:  # a velocity along x is negative for the pairs that drive the other way
            rows[speed] *= np.where(rows[speed].groupby(pair).transform("mean") < -STANDING, -1, 1)
        else:
            once = rows.drop_duplicates([*keys, "time"])
            rows[speed] = _speed(once[x], once["time"], pair[once.index]).reindex(rows.index, method="ffill")
    return rows.drop(columns=["x", "leader_x", "spacing", "length"], errors="ignore")


def _gap(rows: pd.DataFrame, pair: pd.Series, settings: TableSettings) -> pd.Series:
    if "spacing" in rows:
        return rows["spacing"] - (rows["leader_length"] if settings.spacing == "gross" else 0.0)
    ahead = rows["leader_x"] - rows["x"]
    share = LEADER_SHARE[settings.position or "front"]
    between = share * rows["leader_length"] if share else 0.0
    if share < 1:
        between = between + (1 - share) * rows["length"]
    return ahead * np.sign(ahead.groupby(pair).transform("median")) - between


def _speed(x: pd.Series, time: pd.Series, pair: pd.Series) -> pd.Series:
    """The mean of the slopes before and after each row, along the pair's direction of travel."""
    before = x.groupby(pair).diff() / time.groupby(pair).diff()
    slope = pd.concat([before, before.groupby(pair).shift(-1)], axis=1).mean(axis=1)
    return (slope * np.sign(slope.groupby(pair).transform("mean"))).clip(lower=0)
