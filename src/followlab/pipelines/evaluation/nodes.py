"""The leaderboard, the folds' table, and the differences between the models in each."""

from typing import Any

import pandas as pd

from followlab.core.intervals import ALPHA
from followlab.pipelines.model_inputs import made
from followlab.scoring.leaderboard import score_tables


def labelled(table: pd.DataFrame, label: str, pairs: str, warmup_s: float) -> pd.DataFrame:
    """A score table that says what it covers."""
    table.insert(2, "warmup_s", warmup_s)
    return table.assign(data=label, pairs=pairs)


def compare_scores(
    event_scores: list[pd.DataFrame], label: str, pairs: str, warmup_s: float, folds: int
) -> list[pd.DataFrame]:
    """A report with folds compares the models twice, so each time gets half the risk of a false lead."""
    tables = score_tables(pd.concat(event_scores), ALPHA / 2 if folds else ALPHA)
    return [labelled(table, label, pairs, warmup_s) for table in tables]


def compare_drivers(label: str, pairs: str, warmup_s: float, folds: int, **models: Any) -> list[pd.DataFrame]:
    """The leaderboard on test events, and the difference between every two models."""
    scores, differences = compare_scores(made(models, "event_scores"), label, pairs, warmup_s, folds)
    return [scores.merge(pd.concat(made(models, "training_cost")), on=["model", "group"]), differences]


def compare_across_folds(
    label: str, pairs: str, warmup_s: float, folds: int, **models: Any
) -> list[pd.DataFrame]:
    """The same two tables from cross-validation."""
    return compare_scores(made(models, "fold_scores"), label, pairs, warmup_s, folds)
