"""Score tables: means over seeds with their intervals, and the difference between every two models."""

import numpy as np
import pandas as pd

from followlab.core.intervals import ALPHA
from followlab.scoring.differences import COMPARED, ENDS, Entry, differences_within, split_alpha
from followlab.scoring.intervals import ratio_limits
from followlab.scoring.metrics import summarise
from followlab.scoring.registry import SCORES, terms

BASELINES = ("idm", "speed_match")
BEST = "best"  # the first of a group


def score_table(event_scores: pd.DataFrame) -> pd.DataFrame:
    """A row per model and group (and setting, in cross-validation), best first within each group.

    `x_sd` is the spread over seeds. `x_vs_idm` is the model less IDM, so negative is better,
    and `x_vs_best` the model less the first of its group; their intervals are those of `score_tables`.
    """
    return score_tables(event_scores)[0]


def score_tables(event_scores: pd.DataFrame, alpha: float = ALPHA) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `score_table`, and a row for every two of its rows in a group: `model` less the better `rival`.

    `alpha` is the chance that any difference, in any group, is wrongly called `real`.
    """
    keys = [key for key in ("model", "group", "setting") if key in event_scores]
    entries = [
        _entry(dict(zip(keys, labels, strict=True)), scores)
        for labels, scores in event_scores.groupby(keys, sort=False)
    ]
    entries.sort(key=lambda entry: np.nan_to_num(entry.row["mse_gap"], nan=np.inf))
    names = sorted({entry.row["group"] for entry in entries}, key=lambda name: (name != "all", name))
    groups = {name: [entry for entry in entries if entry.row["group"] == name] for name in names}

    scores, differences = [], []
    for name, own_alpha in split_alpha(groups, alpha).items():
        table = pd.DataFrame(entry.row for entry in groups[name])
        pairs = differences_within(groups[name], own_alpha)
        scores.append(table.join(_against_rivals(table, pairs)) if len(entries) > 1 else table)
        differences.append(pairs)
    return pd.concat(scores, ignore_index=True), pd.concat(differences, ignore_index=True)


def _entry(labels: dict, scores: pd.DataFrame) -> Entry:
    by_seed = pd.DataFrame([summarise(table) for _, table in scores.groupby("seed")])
    once = scores.drop_duplicates("event")
    by_driver = scores.groupby(["seed", "driver"])[list(terms())].sum(skipna=False).unstack(fill_value=0)
    sums = {name: by_driver[name].to_numpy(float) for name in terms()}

    row = labels | {"events": len(once), "drivers": once["driver"].nunique(), "seeds": len(by_seed)}
    plain = [name for name, score in SCORES.items() if not score.intervals]
    for name in (name for name in SCORES if name not in plain):
        mean = by_seed[name].mean(skipna=False)
        low, high = mean * score_limits(name, sums) if np.isfinite(mean) else (np.nan, np.nan)
        row |= {name: mean, f"{name}_low": low, f"{name}_high": high, f"{name}_sd": by_seed[name].std()}
    row |= by_seed[[*plain, "ttc", "crashes"]].mean().to_dict() | {
        "recorded_jerk": once["recorded_jerk_sum"].sum() / once["jerk_steps"].sum(),
        "recorded_ttc": once["recorded_ttc"].dropna().median(),
    }
    return Entry(row, sums["gap_error"], frozenset(once["event"].tolist()))


def score_limits(name: str, sums: dict[str, np.ndarray]) -> np.ndarray:
    """The 95% interval of a score, as factors of it, from its sums by seed (row) and driver."""
    factors = ratio_limits([sums[part] for part in SCORES[name].sums], np.array([0]), np.array([1]))[:, 0]
    return factors ** SCORES[name].power


def _against_rivals(table: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """A group's `x_vs_*` columns. A baseline with several settings stands by its best."""
    places = {BEST: 0} | {
        name: (table["model"] == name).argmax() for name in BASELINES if (table["model"] == name).any()
    }
    columns = {}
    for rival, place in places.items():
        behind, ahead = (
            pairs[pairs.index.get_level_values(side) == place].droplevel(side) for side in (1, 0)
        )
        for name in COMPARED:
            for end, opposite in zip(ENDS, ("", "_high", "_low"), strict=True):
                both = [behind[f"{name}_difference{end}"], -ahead[f"{name}_difference{opposite}"]]
                columns[f"{name}_vs_{rival}{end}"] = pd.concat(both)
    return pd.DataFrame(columns)
