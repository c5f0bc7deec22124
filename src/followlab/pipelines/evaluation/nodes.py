"""The leaderboard, the folds' table, and the differences between the models in each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from followlab.pipelines.training.scoring_nodes import labelled
from followlab.pipelines.wiring import available

if TYPE_CHECKING:
    import pandas as pd

    from followlab.sources.settings import SourceSettings


def compare_scores(
    source: SourceSettings, pairs: str, warmup_s: float, folds: int, *event_scores: Any
) -> list[pd.DataFrame]:
    """A report with folds compares the models twice, so each time gets half the risk of a false lead."""
    import pandas as pd

    from followlab.core.intervals import ALPHA
    from followlab.scoring.leaderboard import score_tables

    tables = score_tables(pd.concat(available(event_scores)), ALPHA / 2 if folds else ALPHA)
    return [labelled(table, source, pairs, warmup_s) for table in tables]


def compare_drivers(
    source: SourceSettings, pairs: str, warmup_s: float, folds: int, *tables: Any
) -> list[pd.DataFrame]:
    """`tables` holds each model's per-event scores and then its training table."""
    import pandas as pd

    scores, differences = compare_scores(source, pairs, warmup_s, folds, *tables[::2])
    training = pd.concat(available(tables[1::2]))
    cost = training.groupby(["model", "group"], as_index=False).agg(
        training_events=("training_events", "first"),
        training_s=("training_s", "mean"),
        trained_on=("trained_on", "first"),
    )
    return [scores.merge(cost, on=["model", "group"]), differences]
