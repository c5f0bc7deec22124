"""Partitioned tracks to one table of events."""

from __future__ import annotations

import logging
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from followlab.events.settings import ExtractionSettings
    from followlab.sources.settings import SourceSettings
    from followlab.storage.partitions import Partition, Partitions

HIGHEST_REPLAY_ERROR = 1.0  # m²


def extract(
    tracks: Partitions, settings: ExtractionSettings, source: SourceSettings
) -> tuple[Partitions, pd.DataFrame]:
    """Apply the rules to each partition. The funnel is kept even if no event is left."""
    import pandas as pd

    from followlab.events.funnel import finish_funnel
    from followlab.storage.partitions import map_partitions

    parts = map_partitions(
        partial(_extract_one, settings=settings), tracks, "Extracting events", little=tracks.little
    )
    shares = {name: part.load() for name, part in parts["funnel"].items()}
    for name, share in shares.items():
        share["longest_in"] = (share["longest_in"] + f" of {name}").where(share["steps_left"] > 0, "")
    funnel = finish_funnel(pd.concat(shares.values(), ignore_index=True))
    funnel.insert(0, "data", source.label)
    return parts["events"], funnel


def _extract_one(partition: Partition, settings: ExtractionSettings) -> dict[str, pd.DataFrame]:
    from followlab.events.extraction import TRACK_COLUMNS, extract_partition

    events, funnel = extract_partition(partition.load(TRACK_COLUMNS), settings)
    return {"events": events, "funnel": funnel}


def gather_events(parts: Partitions, funnel: pd.DataFrame) -> pd.DataFrame:
    """All partitions' events, sorted by event and time."""
    from followlab.events.funnel import refuse_empty
    from followlab.events.schema import check_events, join_events

    refuse_empty(funnel)
    return check_events(join_events([part.load() for part in parts.values() if part.rows]))


def assess_quality(track_quality: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Add the events and their replay error to the account of the rows."""
    import pandas as pd

    from followlab.scoring.replay import replay_error

    error = replay_error(events)
    if error > HIGHEST_REPLAY_ERROR:
        logging.getLogger(__name__).warning(
            "This source's speeds and gaps disagree: replaying the recorded followers misses their gaps by "
            "%.1f m², and no model can score better. Check the units of both, and the rate.",
            error,
        )
    measures = {
        "events": events["event"].nunique(),
        "steps in events": len(events),
        "replay error, m²": float(f"{error:.3g}"),
    }
    added = pd.DataFrame(
        {"measure": list(measures), "value": pd.Series(list(measures.values()), dtype=object)}
    )
    return pd.concat([track_quality, added.assign(data=track_quality["data"].iloc[0])], ignore_index=True)
