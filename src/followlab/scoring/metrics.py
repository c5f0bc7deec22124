"""Scores of simulated against recorded driving. Each is built from per-event sums, which can be resampled."""

import numpy as np
import pandas as pd

from followlab.core.units import DT
from followlab.events.digests import refuse_learned
from followlab.simulation.kinematics import is_crash

# Each is the ratio of two sums over events; an RMSPE is that ratio's root.
RATIOS = {
    "rmspe_gap": ("gap_error", "gap_square"),
    "rmspe_speed": ("speed_error", "speed_square"),
    "mse_gap": ("gap_error", "steps"),
    "mse_speed": ("speed_error", "steps"),
    "jerk": ("jerk_sum", "jerk_steps"),
}
SUMS = sorted({name for pair in RATIOS.values() for name in pair})


def event_sums(driven: pd.DataFrame) -> pd.DataFrame:
    """Per event of a table from `drive`: the sums, the least TTC while closing, and whether it crashed."""
    gap, speed, leader_speed, recorded_gap, recorded_speed = (
        driven[["gap", "speed", "leader_speed", "recorded_gap", "recorded_speed"]].to_numpy(np.float64).T
    )
    has_jerk = (driven["event"] == driven["event"].shift(2)).to_numpy()
    closing_speed = speed - leader_speed
    steps = pd.DataFrame(
        {
            "steps": 1,
            "gap_error": (gap - recorded_gap) ** 2,
            "gap_square": recorded_gap**2,
            "speed_error": (speed - recorded_speed) ** 2,
            "speed_square": recorded_speed**2,
            "jerk_sum": has_jerk * np.abs(np.diff(speed, 2, prepend=[0, 0])) / DT**2,
            "jerk_steps": has_jerk,
            "ttc": gap.clip(0) / np.where(closing_speed > 0, closing_speed, np.nan),
            "crashed": is_crash(gap),
        }
    ).groupby(driven["event"].reset_index(drop=True))
    sums = steps[SUMS].sum(skipna=False).assign(ttc=steps["ttc"].min(), crashed=steps["crashed"].any())
    return sums.rename_axis("event").reset_index()


def ratios(totals: "pd.DataFrame | pd.Series | dict") -> dict:
    """The metrics of RATIOS from summed SUMS."""
    return {
        name: (totals[top] / totals[bottom]) ** (0.5 if name.startswith("rmspe") else 1)
        for name, (top, bottom) in RATIOS.items()
    }


def summarise(sums: pd.DataFrame) -> dict[str, float]:
    """All metrics over the events of a table from `event_sums`."""
    counts = {"events": len(sums), "crashes": int(sums["crashed"].sum())}
    return counts | ratios(sums[SUMS].sum(skipna=False)) | {"ttc": sums["ttc"].dropna().median()}


def _refuse_learned_in(driven: pd.DataFrame) -> None:
    if "learned" in driven:
        refuse_learned(driven.loc[driven["learned"].eq(True), "event"].nunique(), driven["event"].nunique())


def score(driven: pd.DataFrame, *, in_sample: bool = False) -> dict[str, float]:
    """All metrics of a table from `drive`. Events that the model learned from need `in_sample`."""
    if not in_sample:
        _refuse_learned_in(driven)
    return summarise(event_sums(driven))


def score_events(driven: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each event's sums, metrics and driver, and the recorded follower's jerk and TTC on the same steps."""
    _refuse_learned_in(driven)
    sums = event_sums(driven)
    recorded = event_sums(driven.assign(gap=driven["recorded_gap"], speed=driven["recorded_speed"]))
    heads, names = events.drop_duplicates("event"), sums["event"].astype(str)
    driver_of = pd.Series(heads.get("driver", heads["event"]).astype(str).array, heads["event"].astype(str))
    names = names.where(names.isin(driver_of.index), names.str.partition("~")[0])  # a piece that `drive` cut
    return sums.assign(
        **ratios(sums),
        driver=driver_of[names].to_numpy(),
        recorded_jerk_sum=recorded["jerk_sum"],
        recorded_ttc=recorded["ttc"],
    )
