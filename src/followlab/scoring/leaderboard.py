"""Score tables: means over seeds, intervals, and paired differences from the baselines."""

import numpy as np
import pandas as pd

from followlab.core.intervals import interval
from followlab.scoring.metrics import summarise
from followlab.scoring.resampling import resample

ERRORS = ("rmspe_gap", "rmspe_speed", "mse_gap", "mse_speed")
COMPARED = ("rmspe_gap", "mse_gap")
BASELINES = ("idm", "speed_match")
BEST = "best"  # the first of a group


def _row(scores: pd.DataFrame, resamples: pd.DataFrame) -> dict:
    by_seed = pd.DataFrame([summarise(table) for _, table in scores.groupby("seed")])
    once = scores.drop_duplicates("event")
    row = {"events": len(once), "drivers": once["driver"].nunique(), "seeds": len(by_seed)}
    for name in ERRORS:
        row |= {name: by_seed[name].mean(skipna=False), **interval(name, resamples[name])}
        row[f"{name}_sd"] = by_seed[name].std()
    return (
        row
        | by_seed[["jerk", "ttc", "crashes"]].mean().to_dict()
        | {
            "recorded_jerk": once["recorded_jerk_sum"].sum() / once["jerk_steps"].sum(),
            "recorded_ttc": once["recorded_ttc"].dropna().median(),
        }
    )


def score_table(event_scores: pd.DataFrame) -> pd.DataFrame:
    """A row per model and group (and setting, in cross-validation), best first within each group.

    `x_sd` is the spread over seeds. `x_vs_idm` is the model less IDM, so negative is better,
    and `x_vs_best` the model less the first of its group.
    """
    keys = [key for key in ("model", "group", "setting") if key in event_scores]
    entries = []
    for labels, scores in event_scores.groupby(keys, sort=False):
        resamples = resample(scores)
        entries.append((dict(zip(keys, labels, strict=True)) | _row(scores, resamples), resamples))
    entries.sort(
        key=lambda entry: (
            entry[0]["group"] != "all",
            entry[0]["group"],
            np.nan_to_num(entry[0]["mse_gap"], nan=np.inf),
        )
    )

    for rival_name in (BEST, *BASELINES) if event_scores["model"].nunique() > 1 else ():
        # Reversed, so that the best of those that have the name stands.
        rivals = {
            row["group"]: (row, draws)
            for row, draws in reversed(entries)
            if rival_name in (row["model"], BEST)
        }
        for row, resamples in entries:
            rival, rival_resamples = rivals.get(row["group"], (row, resamples))
            for name in COMPARED if rival is not row else ():
                column = f"{name}_vs_{rival_name}"
                row |= {
                    column: row[name] - rival[name],
                    **interval(column, resamples[name] - rival_resamples[name]),
                }
    return pd.DataFrame([row for row, _ in entries])
