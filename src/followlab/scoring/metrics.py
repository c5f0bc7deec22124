"""Scores of simulated against recorded driving. Each is built from per-event sums, which can be resampled."""

import pandas as pd

from followlab.core.errors import InputError
from followlab.events.digests import refuse_learned
from followlab.scoring.registry import SCORES, terms
from followlab.simulation.kinematics import is_crash

_STATES = ["gap", "speed", "leader_speed", "recorded_gap", "recorded_speed"]


def event_sums(driven: pd.DataFrame) -> pd.DataFrame:
    """Per event of a table from `drive`: the sums, the least TTC while closing, and whether it crashed."""
    driven = driven.astype(dict.fromkeys(_STATES, float)).reset_index(drop=True)
    closing_speed, summed = driven["speed"] - driven["leader_speed"], terms()
    steps = pd.DataFrame(
        {
            **{name: term(driven) for name, term in summed.items()},
            "ttc": driven["gap"].clip(0) / closing_speed.where(closing_speed > 0),
            "crashed": is_crash(driven["gap"].to_numpy()),
        }
    ).groupby(driven["event"])
    sums = steps[list(summed)].sum(skipna=False)
    return sums.assign(ttc=steps["ttc"].min(), crashed=steps["crashed"].any()).reset_index()


def ratios(totals: pd.DataFrame | pd.Series) -> dict:
    """The registered scores, from their sums."""
    return {name: each.of(totals) for name, each in SCORES.items()}


def summarise(sums: pd.DataFrame) -> dict[str, float]:
    """All metrics over the events of a table from `event_sums`."""
    counts = {"events": len(sums), "crashes": int(sums["crashed"].sum())}
    return counts | ratios(sums[list(terms())].sum(skipna=False)) | {"ttc": sums["ttc"].dropna().median()}


def _refuse_learned_in(driven: pd.DataFrame) -> None:
    if "learned" in driven:
        refuse_learned(driven.loc[driven["learned"].eq(True), "event"].nunique(), driven["event"].nunique())


def score(driven: pd.DataFrame, *, in_sample: bool = False) -> dict[str, float]:
    """How closely a driver repeated the recordings, and how safely and smoothly it drove.

    Args:
        driven: A table from `drive`.
        in_sample: Allows events that the model learned from, and so gives its training error.

    Returns:
        Each score by its name, such as `mse_gap` and `crashes`.
    """
    if "recorded_gap" not in driven:
        raise InputError("`score` takes the table that `drive(driver, events)` returns.")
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
