"""The event table, and who follows whom in it."""

import numpy as np
import pandas as pd
from pandera.pandas import Check, Column, DataFrameSchema

from followlab.core.columns import as_text, codes, join_tables, ranges, starts_of, without_unused
from followlab.core.errors import InputError
from followlab.core.units import RATE
from followlab.tracks.schema import FINITE, STATES

COLUMNS = (
    "event",
    "scene",
    "follower",
    "leader",
    "time",
    "gap",
    "speed",
    "leader_speed",
    "leader_length",
    "follower_type",
    "leader_type",
    "driver",
    "origin",  # of tracked traffic: a digest of the scene, and the follower's id in it
)
OPTIONAL_COLUMNS = ("road", "split", "style")
TYPES = ("human", "av", "unknown", "truck")

# A vehicle that is not marked as automated counts as human-driven, so the default works on every source.
_HUMAN = ("human", "unknown", "truck")
PAIRS = {
    "human": (_HUMAN, TYPES),
    "human_behind_av": (_HUMAN, ("av",)),
    "human_behind_human": (_HUMAN, _HUMAN),
    "av_behind_human": (("av",), _HUMAN),
    "av": (("av",), TYPES),
    "car": (("human", "unknown"), TYPES),
    "truck": (("truck",), TYPES),
    "all": (TYPES, TYPES),
}


def is_pair(events: pd.DataFrame, pairs: str) -> pd.Series:
    """Which rows belong to the kind of pair that `pairs` names."""
    if pairs not in PAIRS:
        raise InputError(f"pairs={pairs} is not known. Choose from {', '.join(PAIRS)}.")
    followers, leaders = PAIRS[pairs]
    return events["follower_type"].isin(followers) & events["leader_type"].isin(leaders)


def select_pairs(events: pd.DataFrame, pairs: str) -> pd.DataFrame:
    """The events of one kind of pair; an error that lists the kinds present if there is none."""
    chosen = is_pair(events, pairs)
    if not chosen.any():
        firsts = events.drop_duplicates("event")
        counts = {name: int(is_pair(firsts, name).sum()) for name in PAIRS}
        present = ", ".join(f"pairs={name} ({count:,})" for name, count in counts.items() if count)
        raise InputError(f"No event matches pairs={pairs}. This source has events for {present or 'none'}.")
    return events[chosen].reset_index(drop=True)


def join_events(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack tables of whole events, sorted by event and time."""
    events = join_tables(tables)
    if not events["event"].is_monotonic_increasing:
        events = events.take(np.argsort(codes(events["event"]), kind="stable")).reset_index(drop=True)
    return events


def event_starts(events: pd.DataFrame) -> np.ndarray:
    """Event i of a table in order is rows `starts[i]:starts[i + 1]`."""
    return starts_of(codes(events["event"]))


def split_names(names: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The two parts of each event's name: `scene/follower-leader`, and the first frame."""
    parts = names.astype(str).str.rpartition("@")
    return parts[0], parts[2].astype(int)


def regroup(events: pd.DataFrame, labels: pd.DataFrame, rows: np.ndarray, steps: np.ndarray) -> pd.DataFrame:
    """New events from the states in `rows`, so many `steps` each, and with a row of `labels` each."""
    labels = without_unused(labels.assign(event=as_text(labels["event"])))
    table = labels.take(np.repeat(np.arange(len(labels)), steps)).reset_index(drop=True)
    states = {name: events[name].to_numpy()[rows] for name in STATES}
    return join_events([table.assign(time=ranges(steps) / RATE, **states)])


def check_events(events: pd.DataFrame) -> pd.DataFrame:
    """Return events if they meet the schema; raise pandera's SchemaError if not."""
    numbers = ("time", "gap", "speed", "leader_speed", "leader_length")
    schema = DataFrameSchema(
        {
            **{name: Column() for name in ("event", "scene", "follower", "leader")},
            **{name: Column(float, FINITE) for name in numbers},
            **{name: Column(checks=Check.isin(TYPES)) for name in ("follower_type", "leader_type")},
        },
        name="events",
    )
    return schema.validate(events, inplace=True)
