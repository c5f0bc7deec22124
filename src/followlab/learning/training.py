"""Trains a model on a table of events, without a project."""

from typing import Any

import pandas as pd

from followlab.events.checks import checked, typed
from followlab.events.groups import ALL
from followlab.learning.jobs import Job, run, task_of
from followlab.learning.registry import ALGORITHMS
from followlab.learning.task import Trained


def train(
    model: str,
    events: pd.DataFrame,
    *,
    group: str = ALL,
    seed: int = 0,
    warmup_s: float = 0.0,
    check_units: bool = True,
    **settings: Any,
) -> Trained:
    """Train the algorithm `model` on a table of events, leaving out any whose split is `test`."""
    algorithm = ALGORITHMS[model]
    job = Job(model, algorithm.learn, algorithm.settings(**settings), group, seed, warmup_s)
    if "split" in (events := typed(events)):
        events = events[events["split"] != "test"].fillna({"split": "train"})
    return run(job, task_of(job, checked(events, check_units=check_units)))
