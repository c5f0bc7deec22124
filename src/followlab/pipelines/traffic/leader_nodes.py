"""Following an AV against following a human."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from followlab.leader_comparison.settings import LeaderSettings
    from followlab.learning.algorithms.idm import IDMSettings
    from followlab.learning.algorithms.iqlearn import IQLearnSettings
    from followlab.sources.settings import SourceSettings

OBSERVED = (
    "Matched on speed only: roads and drivers also differ, so a difference need not be the AV's effect."
)
SIMULATED = "These drivers are simulated, so this says nothing about people."
WAYMO = "Waymo does not record whether its car was driving itself, so 'behind an AV' means behind that car."
PUBLISHED = (
    "The published events are selected clusters of drivers, and their vehicle lengths are assumed, "
    "so read the time gap in place of the headway."
)


def caveats(source: SourceSettings) -> str:
    applies = {
        OBSERVED: True,
        SIMULATED: source.simulated,
        WAYMO: source.format.startswith("waymo"),
        PUBLISHED: source.format == "waymo_events",
    }
    return " ".join(text for text, holds in applies.items() if holds)


def choose_events(events: pd.DataFrame, pairs: str, split_seed: int) -> pd.DataFrame:
    """From all events, since `pairs` may have left a kind out of the training events."""
    from followlab.leader_comparison.following import comparable_events

    return comparable_events(events, pairs, split_seed)


def compare_leaders(
    events: pd.DataFrame, settings: LeaderSettings, bounds: IDMSettings, seed: int, source: SourceSettings
) -> list[pd.DataFrame]:
    from followlab.leader_comparison.following import compare_following
    from followlab.parallel.threads import one_thread

    with one_thread():
        tables = compare_following(events, settings, bounds, seed)
    return [table.assign(data=source.label, note=caveats(source)) for table in tables]


def compare_leader_rewards(
    events: pd.DataFrame,
    settings: LeaderSettings,
    learner: IQLearnSettings,
    seed: int,
    source: SourceSettings,
) -> pd.DataFrame:
    from followlab.leader_comparison.following import matched_steps
    from followlab.leader_comparison.rewards import compare_rewards

    matched = events[events["event"].isin(matched_steps(events, settings)["event"].unique())]
    maps = compare_rewards(matched, settings, learner, seed)
    return maps.assign(data=source.label, note=caveats(source))
