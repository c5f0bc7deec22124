"""The paper's five metrics at every ego timestep, and any that a user adds."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from followlab.core.errors import InputError
from followlab.core.imports import resolve
from followlab.core.units import RATE
from followlab.pareto.encounters.delay import DelayModel
from followlab.pareto.risk.tail import Tail
from followlab.pareto.settings import FollowerSettings, HeadwaySettings, ParetoSettings

MetricFunction = Callable[[pd.DataFrame, pd.DataFrame], Any]
IDENTITY = ["scene", "ego", "time", "driver", "role", "context"]
SUSTAINED_FRAMES = 3


def measure(
    steps: pd.DataFrame,
    pairs: pd.DataFrame,
    risk: np.ndarray,
    tail: Tail,
    delay: DelayModel,
    settings: ParetoSettings,
    functions: Mapping[str, MetricFunction] | None = None,
) -> pd.DataFrame:
    """`steps` with a column for each metric, NaN where it has no value, and a flag for each that has one."""
    highest = np.full(len(steps), np.nan)
    np.fmax.at(highest, pairs["step"].to_numpy(), risk)
    delays = delay.predict(steps, settings.follower)
    table = steps.assign(
        risk=highest,
        headway=time_headway(steps, settings.headway),
        delay=delays,
        gain=string_gain(steps, delays, settings.follower),
        deceleration=np.maximum(-steps["acceleration"], 0) + 0.0,
    )
    if tail.shape is not None:
        table["tail_probability"] = tail.probability(highest)
    for name, metric in settings.metrics.items():
        if metric.function:
            function = (functions or {}).get(name) or _load(name, metric.function)
            table[name] = _checked(name, function(table.copy(deep=False), pairs.assign(risk=risk)), table)
        if metric.flag is not None:
            flagged = table[name] > metric.flag if metric.better == "lower" else table[name] < metric.flag
            sustained = name == "deceleration"
            table[f"{name}_flag"] = _sustained(flagged.to_numpy(), steps) if sustained else flagged
    return table


def time_headway(steps: pd.DataFrame, rules: HeadwaySettings) -> pd.Series:
    """Distance to the leader over speed, where the pair meets the Ultra-AV criteria."""
    valid = (
        (steps["speed"] > rules.min_speed)
        & (steps["leader_distance"] < rules.max_distance_m)
        & (steps["acceleration"].abs() < rules.max_acceleration)
        & (steps["speed_mismatch"] <= rules.max_speed_mismatch)
    )
    return steps["leader_distance"] / steps["speed"].where(valid)


def string_gain(steps: pd.DataFrame, delays: np.ndarray, rules: FollowerSettings) -> np.ndarray:
    """The follower's acceleration now over the ego's one delay earlier, each as an RMS over the window."""
    lag = np.round(delays * RATE)
    rows = np.flatnonzero(lag <= steps["stretch_step"].to_numpy())
    cause = np.full(len(steps), np.nan)
    cause[rows] = steps["acceleration_rms"].to_numpy()[rows - lag[rows].astype(int)]
    return steps["follower_acceleration_rms"].to_numpy() / np.where(
        cause >= rules.min_acceleration, cause, np.nan
    )


def _sustained(flagged: np.ndarray, steps: pd.DataFrame) -> np.ndarray:
    run = np.cumsum((flagged != np.roll(flagged, 1)) | (steps["stretch_step"].to_numpy() == 0))
    return flagged & (np.bincount(run)[run] >= SUSTAINED_FRAMES)


def _load(name: str, path: str) -> MetricFunction:
    try:
        return resolve(path)
    except ModuleNotFoundError as error:
        raise InputError(
            f"Metric '{name}' names {path}. {error}: put the file in src/ or on PYTHONPATH."
        ) from error


def _checked(name: str, result: Any, steps: pd.DataFrame) -> np.ndarray:
    # A Series is matched to the steps by its index, so a groupby over `pairs.step` can be returned as it is.
    if isinstance(result, pd.Series) and result.index.is_unique and result.index.isin(steps.index).all():
        result = result.reindex(steps.index)
    values = np.asarray(result)
    if values.shape != (len(steps),) or values.dtype.kind not in "fiub":
        raise InputError(
            f"The function of metric '{name}' must return one number for each of the {len(steps)} steps, "
            f"but gave {values.dtype} of shape {values.shape}."
        )
    if np.isinf(values).any():
        raise InputError(
            f"Metric '{name}' is infinite at some steps. Cap it, or return NaN where it has no value."
        )
    return values.astype(float)
