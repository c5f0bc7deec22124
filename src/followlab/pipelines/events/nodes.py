"""Partitioned tracks to one table of events."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from followlab.events.settings import ExtractionSettings
    from followlab.sources.settings import SourceSettings
    from followlab.workflow.datasets.partitions import Partition, Partitions


def extract(
    tracks: Partitions, settings: ExtractionSettings, source: SourceSettings
) -> tuple[Partitions, pd.DataFrame, pd.DataFrame]:
    """Apply the rules to each partition, then check all events. The funnel is kept even if none is left."""
    import pandas as pd

    from followlab.events.extraction import finish_events
    from followlab.events.schema import join_events
    from followlab.events.screening import tell_left_out
    from followlab.workflow.datasets.partitions import Partitions, map_partitions

    parts = map_partitions(
        partial(_extract_one, settings=settings), tracks, "Extracting events", little=tracks.little
    )
    shares = {name: part.load() for name, part in parts["funnel"].items()}
    for name, share in shares.items():
        share["longest_in"] = (share["longest_in"] + f" of {name}").where(share["steps_left"] > 0, "")
    found = {name: part.load() for name, part in parts["events"].items()}
    file_of = {scene: name for name, table in found.items() for scene in table["scene"].unique()}
    events = join_events(list(found.values()))
    del found
    events, funnel, left_out = finish_events(events, pd.concat(shares.values(), ignore_index=True), settings)
    left_out.insert(0, "file", left_out["scene"].map(file_of).astype("str"))
    tell_left_out(left_out, by="file")
    for table in (funnel, left_out):
        table.insert(0, "data", source.label)
    return Partitions.of({"events": events}), funnel, left_out


def _extract_one(partition: Partition, settings: ExtractionSettings) -> dict[str, pd.DataFrame]:
    from followlab.events.extraction import TRACK_COLUMNS, extract_partition

    events, funnel = extract_partition(partition.load(TRACK_COLUMNS), settings)
    return {"events": events, "funnel": funnel}


def gather_events(parts: Partitions, funnel: pd.DataFrame) -> pd.DataFrame:
    """The events, sorted by event and time; or the rule that left none."""
    from followlab.events.funnel import refuse_empty
    from followlab.events.schema import check_events

    refuse_empty(funnel)
    return check_events(parts["events"].load())


def assess_quality(track_quality: pd.DataFrame, events: pd.DataFrame, left_out: pd.DataFrame) -> pd.DataFrame:
    """Add the events, those left out, and the replay error to the account of the rows."""
    import pandas as pd

    from followlab.scoring.replay import replay_error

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
