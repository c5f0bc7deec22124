"""Partitioned tracks to one table of events."""

from functools import partial

import pandas as pd

from followlab.core.errors import Unavailable, Unsupported
from followlab.events.extraction import TRACK_COLUMNS, extract_partition, finish_events
from followlab.events.funnel import refuse_empty
from followlab.events.schema import check_events, join_events
from followlab.events.screening import replay_error, tell_left_out
from followlab.events.settings import ExtractionSettings
from followlab.workflow.cache.tasks import map_partitions
from followlab.workflow.datasets.partitions import Partition, Partitions


def extract(tracks: Partitions, settings: ExtractionSettings) -> tuple[Partitions, Partitions]:
    """Apply the rules to each partition: its events, and its share of the funnel."""
    parts = map_partitions(
        partial(_extract_one, settings=settings), tracks, "Extracting events", little=tracks.little
    )
    return parts["events"], parts["funnel"]


def _extract_one(partition: Partition, settings: ExtractionSettings) -> dict[str, pd.DataFrame]:
    events, funnel = extract_partition(partition.load(TRACK_COLUMNS), settings)
    return {"events": events, "funnel": funnel}


def gather_events(
    event_parts: Partitions, funnel_parts: Partitions, settings: ExtractionSettings, label: str
) -> tuple[pd.DataFrame | Unavailable, pd.DataFrame, pd.DataFrame]:
    """Check all events together. The funnel and the list of those left out are kept even if none is left."""
    shares = {name: part.load() for name, part in funnel_parts.items()}
    for name, share in shares.items():
        share["longest_in"] = (share["longest_in"] + f" of {name}").where(share["steps_left"] > 0, "")
    found = {name: part.load() for name, part in event_parts.items()}
    file_of = {scene: name for name, table in found.items() for scene in table["scene"].unique()}
    events = join_events(list(found.values()))
    del found
    events, funnel, left_out = finish_events(events, pd.concat(shares.values(), ignore_index=True), settings)
    left_out.insert(0, "file", left_out["scene"].map(file_of).astype("str"))
    tell_left_out(left_out, by="file")
    for table in (funnel, left_out):
        table.insert(0, "data", label)
    try:
        refuse_empty(funnel)
    except Unsupported as reason:
        return Unavailable(str(reason)), funnel, left_out
    return check_events(events), funnel, left_out


def assess_quality(track_quality: pd.DataFrame, events: pd.DataFrame, left_out: pd.DataFrame) -> pd.DataFrame:
    """Add the events, those left out, and the replay error to the row counts."""
    measures = {
        **{
            f"events left out, {reason}": count for reason, count in left_out["reason"].value_counts().items()
        },
        "events": events["event"].nunique(),
        "steps in events": len(events),
        "replay error, m²": float(f"{replay_error(events):.3g}"),
    }
    added = pd.DataFrame(
        {"measure": list(measures), "value": pd.Series(list(measures.values()), dtype=object)}
    )
    return pd.concat([track_quality, added.assign(data=track_quality["data"].iloc[0])], ignore_index=True)
