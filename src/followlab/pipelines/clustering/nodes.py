"""Select, split and style the events."""

import logging
from typing import Any

import pandas as pd

from followlab.events.index import held_out, index_events, steps_of
from followlab.events.splits import summarise_splits
from followlab.events.style_settings import StyleSettings
from followlab.events.styling import Styling, fit_styling, style_points, style_summary, style_table

logger = logging.getLogger(__name__)


def split_events(
    events: pd.DataFrame, left_out: pd.DataFrame, pairs: str, split_seed: int, label: str
) -> tuple[pd.DataFrame, ...]:
    """The event index of the training and of the test events, the test drivers, and the splits' sizes."""
    event_index = index_events(events, pairs, split_seed)
    summary = summarise_splits(event_index).assign(pairs=pairs, data=label)
    for note in filter(None, summary["note"]):
        logger.warning(note)
    is_test = event_index["split"] == "test"
    training, test = (event_index[rows].reset_index(drop=True) for rows in (~is_test, is_test))
    return training, test, held_out(test, left_out), summary


def fit_styles(training_index: pd.DataFrame, settings: StyleSettings, split_seed: int) -> dict[str, Any]:
    """Cluster the training events, and measure how stable the clusters are."""
    styling = fit_styling(training_index, settings, split_seed)
    if styling.labels == "none":
        logger.warning("No styles, so the only group is `all`. %s", styling.reason)
    if styling.verdict:
        logger.warning(styling.verdict)
    return styling.model_dump()


def label_events(
    events: pd.DataFrame, event_index: pd.DataFrame, style_model: dict[str, Any]
) -> pd.DataFrame:
    """The steps of the indexed events, with their driver, split and style."""
    return steps_of(events, event_index, Styling(**style_model).label(event_index))


def describe_styles(
    training_index: pd.DataFrame,
    test_index: pd.DataFrame,
    style_model: dict[str, Any],
    pairs: str,
    label: str,
) -> tuple[pd.DataFrame, dict[str, Any], pd.DataFrame]:
    """Table I, the summary, and each event as a point."""
    styling = Styling(**style_model)
    points = style_points(pd.concat([training_index, test_index]), styling)
    about = {"pairs": pairs, "data": label}
    return style_table(points).assign(**about), style_summary(points, styling) | about, points.assign(**about)
