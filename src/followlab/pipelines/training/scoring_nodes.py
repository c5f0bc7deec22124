"""The nodes of the template that score."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from followlab.core.columns import join_tables
from followlab.drivers.base import Driver
from followlab.drivers.store import describe
from followlab.learning.custom import CustomModel
from followlab.learning.saved_drivers import for_each_driver
from followlab.pipelines.evaluation.nodes import labelled
from followlab.scoring.leaderboard import score_table
from followlab.scoring.metrics import score_events
from followlab.simulation.rollout import simulate


def score_drivers(
    drivers: dict[str, bytes],
    events: pd.DataFrame,
    label: str,
    pairs: str,
    warmup_s: float,
    driver_code: Sequence[str],
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Drives each driver behind the test events' leaders: its rollouts, and scores per event and group."""
    rollouts, scores = zip(*for_each_driver(_score, drivers, driver_code, events, warmup_s), strict=True)
    event_scores = pd.concat(scores, ignore_index=True)
    trained_on = describe(next(iter(drivers.values()))).get("trained_on", label)  # only borrowed files say
    table = labelled(score_table(event_scores), label, pairs, warmup_s).assign(trained_on=trained_on)
    return join_tables(list(rollouts)), event_scores, table


def score_custom_drivers(
    custom: Mapping[str, CustomModel], **inputs: Any
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """`score_drivers`, for the models whose code the parameters name."""
    return score_drivers(driver_code=[model.driver_code for model in custom.values()], **inputs)


def _score(
    driver: Driver, events: pd.DataFrame, warmup_s: float, identity: dict[str, Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    driven = simulate(driver, events, warmup_s)
    rollout = driven.assign(**identity).astype({"model": "category", "group": "category"})
    return rollout, score_events(driven, events).assign(**identity)


def score_folds(fold_scores: pd.DataFrame, label: str, pairs: str, warmup_s: float) -> pd.DataFrame:
    return labelled(score_table(fold_scores), label, pairs, warmup_s)
