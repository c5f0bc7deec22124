"""Select, split and style the events."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

    from followlab.events.style_settings import StyleSettings
    from followlab.sources.settings import SourceSettings

logger = logging.getLogger(__name__)


def split_events(
    events: DataFrame, left_out: DataFrame, pairs: str, split_seed: int, source: SourceSettings
) -> tuple[DataFrame, ...]:
    from followlab.events.roster import held_out, roster_of
    from followlab.events.splits import summarise_splits

    roster = roster_of(events, pairs, split_seed)
    summary = summarise_splits(roster).assign(pairs=pairs, data=source.label)
    for note in filter(None, summary["note"]):
        logger.warning(note)
    is_test = roster["split"] == "test"
    training, test = (roster[rows].reset_index(drop=True) for rows in (~is_test, is_test))
    return training, test, held_out(test, left_out), summary


def fit_styles(training_roster: DataFrame, settings: StyleSettings, split_seed: int) -> dict[str, Any]:
    from followlab.events.styling import fit_styling

    styling = fit_styling(training_roster, settings, split_seed)
    if styling.labels == "none":
        logger.warning("No styles, so the only group is `all`. %s", styling.reason)
    if styling.verdict:
        logger.warning(styling.verdict)
    return styling.model_dump()


def label_events(events: DataFrame, roster: DataFrame, style_model: dict[str, Any]) -> DataFrame:
    from followlab.events.roster import steps_of
    from followlab.events.styling import Styling

    return steps_of(events, roster, Styling(**style_model).label(roster))


def describe_styles(
    training_roster: DataFrame,
    test_roster: DataFrame,
    style_model: dict[str, Any],
    pairs: str,
    source: SourceSettings,
) -> tuple[DataFrame, dict[str, Any], DataFrame]:
    import pandas as pd

    from followlab.events.styling import Styling, style_points, style_summary, style_table

    styling = Styling(**style_model)
    points = style_points(pd.concat([training_roster, test_roster]), styling)
    about = {"pairs": pairs, "data": source.label}
    return style_table(points).assign(**about), style_summary(points, styling) | about, points.assign(**about)
