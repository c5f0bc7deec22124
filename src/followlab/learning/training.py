"""Trains a model on a table of events, without a project."""

from typing import Any

import pandas as pd

from followlab.core.errors import InputError, nearest
from followlab.core.mistakes import validated
from followlab.events.checks import checked, typed
from followlab.events.groups import ALL
from followlab.learning.algorithm import Algorithm
from followlab.learning.jobs import Job, run, task_of
from followlab.learning.registry import ALGORITHMS
from followlab.learning.task import Trained


def train(
    model: str | Algorithm,
    events: pd.DataFrame,
    *,
    group: str = ALL,
    seed: int = 0,
    warmup_s: float = 0.0,
    check_units: bool = True,
    **settings: Any,
) -> Trained:
    """Train a model, as its pipeline `train_<model>` would for one group and seed.

    Args:
        model: A built-in model's name, such as `iqlearn`, or an `Algorithm` of your own.
        events: A table of events. Those marked `test` are left out.
        group: `all`, or the style whose events count.
        seed: The same seed and events give the same driver.
        warmup_s: Seconds of the recorded follower that the model may watch before it drives.
        check_units: False skips the checks of units.
        **settings: The keys of the model's parameter block, such as `rounds=50`.

    Returns:
        The `driver`, its learning `curve`, any `notes`, and the `reward` if the model recovers one.
    """
    job = job_of(model, group, seed, warmup_s, settings)
    if (events := without_test(typed(events))).empty:
        raise InputError("Every event is marked `test`, so none is left to learn from.")
    check_group(events, group)
    return run(job, task_of(job, checked(events, check_units=check_units)))


def job_of(model: str | Algorithm, group: str, seed: int, warmup_s: float, settings: dict[str, Any]) -> Job:
    if isinstance(model, Algorithm):
        name, algorithm = model.label or model.learn.__name__, model
    elif isinstance(model, str) and model in ALGORITHMS:
        name, algorithm = model, ALGORITHMS[model]
    else:
        shown = model if isinstance(model, str) else type(model).__name__
        raise InputError(f"There is no model '{shown}'. {nearest(shown, ALGORITHMS)}")
    if seed < 0:
        raise InputError("seed cannot be negative.")
    return Job(name, algorithm.learn, validated(algorithm.settings, settings), group, seed, warmup_s)


def without_test(events: pd.DataFrame) -> pd.DataFrame:
    """Of typed events; those with no mark are for training."""
    return events[events["split"] != "test"].fillna({"split": "train"}) if "split" in events else events


def check_group(events: pd.DataFrame, group: str) -> None:
    groups = [ALL, *map(str, events.reindex(columns=["style"])["style"].dropna().unique())]
    if group not in groups:
        raise InputError(f"These events have no group '{group}'. {nearest(str(group), groups)}")
