"""The difference between every two models of a group, with intervals that hold all at once."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.scoring.intervals import FEWEST_DRIVERS, ratio_limits
from followlab.scoring.registry import SCORES

# Each is a power of the summed gap error over what all models share, so one test serves both.
COMPARED = ("rmspe_gap", "mse_gap")
ENDS = ("", "_low", "_high")
WEIGHT_OF_ALL = 3  # group `all` has the predictive scores, so it gets this many times a style's alpha


class Entry(NamedTuple):
    """A model's row of a score table, and what comparing it needs."""

    row: dict
    gap_errors: np.ndarray  # summed, by seed (row) and driver
    events: frozenset


def split_alpha(groups: Mapping[str, Sequence[Entry]], alpha: float) -> dict[str, float]:
    """Each group's part of the family-wise error rate. A group in which nothing can be tested takes none."""
    weights = {
        name: (WEIGHT_OF_ALL if name == "all" else 1) * _comparable(entries)[1:].any()
        for name, entries in groups.items()
    }
    return {name: alpha * weight / max(1, sum(weights.values())) for name, weight in weights.items()}


def _comparable(entries: Sequence[Entry]) -> np.ndarray:
    """Which have a score, from the same events as the first and of enough drivers."""
    return np.array(
        [
            np.isfinite(row["mse_gap"]) and events == entries[0].events and row["drivers"] >= FEWEST_DRIVERS
            for row, _, events in entries
        ]
    )


def differences_within(entries: Sequence[Entry], alpha: float) -> pd.DataFrame:
    """Each entry less each earlier one, its `rival`. The index holds the places of the two."""
    rival, model = np.triu_indices(len(entries), 1)
    table = pd.DataFrame(entry.row for entry in entries)
    own, other = (table.iloc[places].set_index([model, rival]) for places in (model, rival))

    factors = np.full((2, len(model)), np.nan)
    comparable = _comparable(entries)
    if (tested := comparable[model] & comparable[rival]).any():
        errors = [entry.gap_errors for entry in compress(entries, comparable)]
        among = comparable.cumsum() - 1
        factors[:, tested] = ratio_limits(
            errors, among[model[tested]], among[rival[tested]], alpha, jointly=True
        )

    pairs = own.filter(["model", "group", "setting"]).join(
        other.filter(["model", "setting"]).add_prefix("rival_")
    )
    pairs = pairs.rename(columns={"rival_model": "rival"}).assign(drivers=own["drivers"])
    for name in COMPARED:
        own_score, other_score = (side[[name + end for end in ENDS]].to_numpy().T for side in (own, other))
        limits = _difference_limits(own_score, other_score, factors ** SCORES[name].power)
        pairs[[f"{name}_difference{end}" for end in ENDS]] = limits.T
    ratio = own["mse_gap"] / other["mse_gap"]
    return pairs.assign(
        mse_gap_ratio=ratio,
        mse_gap_ratio_low=ratio * factors[0],
        mse_gap_ratio_high=ratio * factors[1],
        real=pairs["mse_gap_difference_low"] > 0,
    )


def _difference_limits(own: np.ndarray, other: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """A difference and its limits, from two scores with theirs (rows as ENDS) and those of their ratio.

    The difference is the scores' sum times a contrast that only their ratio sets. The two margins add in
    squares, the sum's taken at the contrast's limit. So the interval excludes 0 just when the ratio's
    excludes 1.
    """
    with np.errstate(invalid="ignore"):  # two perfect scores, or two infinite ones
        difference, (total, *total_limits) = own[0] - other[0], own + other
        contrasts = (own[0] * factors - other[0]) / (own[0] * factors + other[0])
        by_total = np.sort(contrasts[:, None] * (total_limits - total), axis=1)
        low, high = (np.hypot(contrasts[end] * total - difference, by_total[end, end]) for end in (0, 1))
        # No score is negative, which bounds the difference where one's margin is vast.
        return np.stack([difference, *np.clip([difference - low, difference + high], -other[2], own[2])])
