"""The checks of a pipeline, for a table of events that comes from Python."""

import logging

import numpy as np
import pandas as pd

from followlab.core.columns import as_text, codes, filled_within
from followlab.core.errors import InputError
from followlab.core.units import DT
from followlab.events.extraction import extract_partition
from followlab.events.schema import event_starts, join_events, regroup, split_names
from followlab.events.screening import tell_left_out, without_contradictions, without_standing
from followlab.events.settings import ExtractionSettings
from followlab.tracks import plausibility
from followlab.tracks.prepare import prepare_tracks
from followlab.tracks.schema import SPLITS, STATES, Recording
from followlab.tracks.settings import TrackSettings

NUMBERS = ["time", *STATES]
CLOCK_TOLERANCE_S = 1e-3


def checked(events: pd.DataFrame, *, check_units: bool = True, start_states: bool = False) -> pd.DataFrame:
    """The events in order and at 10 Hz, cut at holes, less those that a pipeline would drop.

    With `start_states`, an event whose gap and speed never change is no recording, but a start from which to
    drive behind its leader.
    """
    events = _cut_at_splits(typed(events).sort_values(["event", "time"], ignore_index=True))
    if not _on_the_clock(events):
        events = _resampled(events)
    starts = event_starts(events)
    gap, speed, leader_speed = (events[name].to_numpy() for name in STATES)
    plausibility.check_gap_rates(gap, speed, leader_speed, starts)
    if check_units:
        plausibility.check_speeds(speed, starts)
        if "leader_length" in events:
            heads = events.iloc[starts[:-1]].reindex(columns=["leader_length", "leader_type"])
            lengths, is_car = heads["leader_length"].to_numpy(float), heads["leader_type"] != "truck"
            plausibility.check_sizes(lengths, np.full(len(heads), np.nan), is_car.to_numpy())

    events, standing = without_standing(events)
    if events.empty:
        raise InputError("No vehicle moves in these events, so there is no driving to learn or to score.")
    recorded = events
    if start_states:
        by_event = events.groupby("event")[["gap", "speed"]]
        recorded = events[(by_event.transform("first") != by_event.transform("last")).any(axis=1)]
    contradictory = without_contradictions(recorded)[1]
    tell_left_out(pd.concat([standing, contradictory]))
    if len(contradictory):
        events = events[~events["event"].astype(str).isin(contradictory["event"])].reset_index(drop=True)
    return events


def typed(events: pd.DataFrame) -> pd.DataFrame:
    """With floats for numbers, and `split` in our own words."""
    if not isinstance(events, pd.DataFrame):
        raise InputError(
            f"Events must be a DataFrame, not a {type(events).__name__}; `read_events` makes one."
        )
    if missing := [name for name in ("event", *NUMBERS) if name not in events]:
        raise InputError(f"A table of events needs the column {' and '.join(missing)}.")
    if events.empty:
        raise InputError("The table holds no event.")
    if other := [name for name in NUMBERS if events[name].dtype.kind not in "fiu"]:
        raise InputError(
            f"{other[0]} must hold numbers, in metres and seconds, not {events[other[0]].dtype}."
        )
    events = events.reset_index(drop=True).astype(dict.fromkeys(NUMBERS, float))
    if "split" not in events:
        return events
    written = as_text(events["split"])
    words = written.categories.str.strip().str.lower()
    if strange := sorted(set(words) - {*SPLITS, ""}):
        raise InputError(f"split is {strange[0]!r}, but must be one of {', '.join(SPLITS)}.")
    split = pd.Series(
        pd.Categorical.from_codes(np.append(pd.Index(SPLITS).get_indexer(words), -1)[written.codes], SPLITS)
    )
    if split.hasnans:  # a mark on some of an event's steps stands for those around them
        order = events.sort_values("time").index
        split = filled_within(split[order], events["event"])
    return events.assign(split=split)


def _cut_at_splits(events: pd.DataFrame) -> pd.DataFrame:
    """The steps of `a` that are marked unlike its first become `a~test` or the like."""
    if "split" not in events:
        return events
    starts, split = event_starts(events), codes(events["split"])
    other = split != np.repeat(split[starts[:-1]], np.diff(starts))
    if not other.any():
        return events
    names = events["event"].astype(str)
    names = names.mask(other, names + "~" + events["split"].astype(str))
    return events.assign(event=names).sort_values(["event", "time"], ignore_index=True)


def _on_the_clock(events: pd.DataFrame) -> bool:
    if events["event"].hasnans or not np.isfinite(events[NUMBERS].to_numpy()).all():
        return False
    steps = np.delete(np.diff(events["time"].to_numpy()), event_starts(events)[1:-1] - 1)
    return bool((np.abs(steps - DT) < CLOCK_TOLERANCE_S).all())


def _resampled(events: pd.DataFrame) -> pd.DataFrame:
    """As a table of pairs would be read. The pieces after a hole in `a` are `a~2` and so on."""
    events = events.assign(event=as_text(events["event"]))
    rows = events[NUMBERS].assign(scene=events["event"])
    tracks, row_counts = prepare_tracks(
        Recording("", rows, ready_made=True), TrackSettings(check_units=False)
    )
    dropped = ", ".join(f"{count:,} ({reason})" for reason, count in row_counts.dropped.items() if count)
    if tracks.empty:
        raise InputError(f"No event is left. Rows dropped: {dropped}.")
    if dropped:
        logging.getLogger(__name__).warning("Rows dropped: %s.", dropped)

    pieces = join_events([extract_partition(tracks, ExtractionSettings())[0]])
    starts = event_starts(pieces)
    heads = pieces.iloc[starts[:-1]].astype({"scene": str})
    number = split_names(heads["event"])[1].groupby(heads["scene"]).rank().astype(int)
    names = heads["scene"].where(number == 1, heads["scene"] + "~" + number.astype(str))
    labels = events.drop_duplicates("event").set_index("event").loc[heads["scene"]].reset_index(drop=True)
    return regroup(pieces, labels.assign(event=names.to_numpy()), np.arange(len(pieces)), np.diff(starts))
