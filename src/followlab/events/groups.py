"""The groups of events that get a driver each: everyone, and each style."""

from collections.abc import Sequence

import pandas as pd

from followlab.core.errors import Unsupported

ALL = "all"
FEWEST_STYLE_EVENTS = 5


def of_group(events: pd.DataFrame, group: str) -> pd.DataFrame:
    return events if group == ALL else events[events["style"] == group]


def trainable_groups(events: pd.DataFrame, wanted: Sequence[str] | None = None) -> list[str]:
    """Group `all`, and each style with enough training events."""
    counts = events[events["split"] == "train"].groupby("style")["event"].nunique()
    groups = [ALL, *sorted(counts.index[counts >= FEWEST_STYLE_EVENTS], reverse=True)]
    if missing := sorted(set(wanted or []) - set(groups)):
        raise Unsupported(
            f"Too few training events for group {', '.join(missing)}; there is {', '.join(groups)}."
        )
    return [group for group in groups if not wanted or group in wanted]
