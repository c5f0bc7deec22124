"""Following an AV against following a human."""

import pandas as pd

from followlab.leader_comparison.following import comparable_events, compare_following, matched_steps
from followlab.leader_comparison.rewards import compare_rewards
from followlab.leader_comparison.settings import LeaderSettings
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.algorithms.iqlearn import IQLearnSettings
from followlab.parallel.threads import one_thread

OBSERVED = (
    "Matched on speed only: roads and drivers also differ, so a difference need not be the AV's effect."
)
SIMULATED = "These drivers are simulated, so this says nothing about people."
WAYMO = "Waymo does not record whether its car was driving itself, so 'behind an AV' means behind that car."
PUBLISHED = (
    "The published events are selected clusters of drivers, and their vehicle lengths are assumed, "
    "so read the time gap in place of the headway."
)


def caveats(source_format: str, simulated: bool) -> str:
    applies = {
        OBSERVED: True,
        SIMULATED: simulated,
        WAYMO: source_format.startswith("waymo"),
        PUBLISHED: source_format == "waymo_events",
    }
    return " ".join(text for text, holds in applies.items() if holds)


def choose_events(events: pd.DataFrame, pairs: str, split_seed: int) -> pd.DataFrame:
    """From all events, since `pairs` may have left a kind out of the training events."""
    return comparable_events(events, pairs, split_seed)


def compare_leaders(
    events: pd.DataFrame,
    settings: LeaderSettings,
    bounds: IDMSettings,
    seed: int,
    label: str,
    source_format: str,
    simulated: bool,
) -> list[pd.DataFrame]:
    with one_thread():
        tables = compare_following(events, settings, bounds, seed)
    return [table.assign(data=label, note=caveats(source_format, simulated)) for table in tables]


def compare_leader_rewards(
    events: pd.DataFrame,
    settings: LeaderSettings,
    learner: IQLearnSettings,
    seed: int,
    label: str,
    source_format: str,
    simulated: bool,
) -> pd.DataFrame:
    matched = events[events["event"].isin(matched_steps(events, settings)["event"].unique())]
    maps = compare_rewards(matched, settings, learner, seed)
    return maps.assign(data=label, note=caveats(source_format, simulated))
