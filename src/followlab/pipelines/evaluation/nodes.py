"""The leaderboard."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from followlab.pipelines.training.scoring_nodes import labelled
from followlab.pipelines.wiring import available

if TYPE_CHECKING:
    import pandas as pd

    from followlab.sources.settings import SourceSettings


def compare_drivers(source: SourceSettings, pairs: str, warmup_s: float, *tables: Any) -> pd.DataFrame:
    """`tables` holds each model's per-event scores and then its training table."""
    import pandas as pd

    from followlab.scoring.leaderboard import score_table

    event_scores, training = pd.concat(available(tables[::2])), pd.concat(available(tables[1::2]))
    cost = training.groupby(["model", "group"], as_index=False).agg(
        training_events=("training_events", "first"),
        training_s=("training_s", "mean"),
        trained_on=("trained_on", "first"),
    )
    return labelled(score_table(event_scores).merge(cost, on=["model", "group"]), source, pairs, warmup_s)
