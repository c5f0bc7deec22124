"""Following an AV against following a human."""

import pandas as pd

from followlab.core.imports import resolve
from followlab.leader_comparison.following import compare_following, matched_steps
from followlab.leader_comparison.rewards import compare_rewards
from followlab.leader_comparison.settings import LeaderSettings
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.algorithms.iqlearn import IQLearnSettings
from followlab.parallel.threads import one_thread
from followlab.sources.registry import READERS
from followlab.sources.settings import SourceSettings

OBSERVED = (
    "Matched on speed only: roads and drivers also differ, so a difference need not be the AV's effect."
)
SIMULATED = "These drivers are simulated, so this says nothing about people."


def caveats(source: SourceSettings, simulated: bool) -> str:
    """A built-in format keeps its caveat when the user reads it with a reader of her own."""
    reader = resolve(READERS.get(source.format, source.reader))
    return " ".join(filter(None, (OBSERVED, SIMULATED if simulated else "", reader.leader_caveat)))


def compare_leaders(
    events: pd.DataFrame,
    settings: LeaderSettings,
    bounds: IDMSettings,
    seed: int,
    label: str,
    source: SourceSettings,
    simulated: bool,
) -> list[pd.DataFrame]:
    with one_thread():
        tables = compare_following(events, settings, bounds, seed)
    return [table.assign(data=label, note=caveats(source, simulated)) for table in tables]


def compare_leader_rewards(
    events: pd.DataFrame,
    settings: LeaderSettings,
    learner: IQLearnSettings,
    seed: int,
    label: str,
    source: SourceSettings,
    simulated: bool,
) -> pd.DataFrame:
    matched = events[events["event"].isin(matched_steps(events, settings)["event"].unique())]
    maps = compare_rewards(matched, settings, learner, seed)
    return maps.assign(data=label, note=caveats(source, simulated))
