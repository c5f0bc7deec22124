"""Nodes from tracks to the metrics of each ego timestep."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from followlab.pareto.encounters.egos import Egos
    from followlab.pareto.settings import ParetoSettings, SpacingSettings
    from followlab.sources.settings import SourceSettings
    from followlab.workflow.datasets.partitions import Partition, Partitions


def choose_egos(
    tracks: Partitions, egos: Egos, max_steps: int, compared_steps: int, seed: int
) -> pd.DataFrame:
    """The vehicles to analyse, and the other kind of driver to compare them with."""
    from followlab.parallel.tasks import parallel_map
    from followlab.pareto.encounters.egos import choose_egos

    vehicles = parallel_map(_list_vehicles, tracks.items(), "Listing vehicles", little=tracks.little)
    return choose_egos(vehicles, egos, max_steps, compared_steps, seed)


def _list_vehicles(named: tuple[str, Partition]) -> pd.DataFrame:
    from followlab.pareto.encounters.egos import list_vehicles

    name, partition = named
    columns = ["scene", "track", "vehicle", "kind", "automated", "speed", "ready_made"]
    return list_vehicles(partition.load(columns)).assign(partition=name)


def find_pairs(
    tracks: Partitions, chosen: pd.DataFrame, settings: ParetoSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each ego timestep with its leader and follower, and every agent in its detection zones."""
    from followlab.parallel.tasks import parallel_map
    from followlab.pareto.encounters.egos import analysed
    from followlab.pareto.encounters.tables import join_encounters

    tasks = [(tracks[name], vehicles) for name, vehicles in analysed(chosen).groupby("partition")]
    find = partial(_find_pairs, settings=settings)
    return join_encounters(parallel_map(find, tasks, "Finding pairs", little=tracks.little))


def _find_pairs(
    task: tuple[Partition, pd.DataFrame], settings: ParetoSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    from followlab.pareto.encounters.tables import OPTIONAL_COLUMNS, TRACK_COLUMNS, find_encounters

    partition, vehicles = task
    return find_encounters(partition.load(TRACK_COLUMNS + OPTIONAL_COLUMNS), vehicles, settings)


def name_traffic(tracks: Partitions, chosen: pd.DataFrame) -> pd.DataFrame:
    """The driver of every vehicle in the analysed scenes, so that a reward can be fitted without some."""
    import pandas as pd

    from followlab.pareto.encounters.egos import analysed

    tables = []
    for name, vehicles in analysed(chosen).groupby("partition"):
        everyone = tracks[name].load(["scene", "vehicle", "driver"]).drop_duplicates()
        tables.append(everyone[everyone["scene"].isin(vehicles["scene"])].astype(str))
    return pd.concat(tables, ignore_index=True)


def fit_spacing(steps: pd.DataFrame, pairs: pd.DataFrame, settings: SpacingSettings, seed: int) -> bytes:
    """Train the spacing network and its residual correction."""
    from followlab.pareto.risk.spacing_fit import fit_spacing

    return fit_spacing(steps, pairs, settings, seed).to_bytes()


def score_risk(steps: pd.DataFrame, pairs: pd.DataFrame, spacing: bytes) -> pd.DataFrame:
    """Eq. 2 for every pair, row for row."""
    from followlab.pareto.risk.spacing import SpacingModel

    return pairs[["step", "agent"]].assign(risk=SpacingModel.from_bytes(spacing).risk(steps, pairs))


def fit_tail(
    steps: pd.DataFrame, risk: pd.DataFrame, settings: ParetoSettings, seed: int, source: SourceSettings
) -> tuple[bytes, pd.DataFrame]:
    """The risk's upper tail, and its stability over thresholds."""
    from followlab.pareto.risk.tail import fit_tail

    tail, stability = fit_tail(steps, risk, risk["risk"].to_numpy(), settings, seed)
    return tail.to_bytes(), labelled(stability, source)


def fit_delay(steps: pd.DataFrame) -> bytes:
    """The additive model of the followers' reaction delay."""
    from followlab.pareto.encounters.delay import fit_delay

    return fit_delay(steps).to_bytes()


def measure_steps(
    steps: pd.DataFrame,
    pairs: pd.DataFrame,
    risk: pd.DataFrame,
    tail: bytes,
    delay: bytes,
    settings: ParetoSettings,
) -> pd.DataFrame:
    """Risk, headway, gain, jerk, deceleration and the user's own metrics."""
    from followlab.pareto.encounters.delay import DelayModel
    from followlab.pareto.metrics import measure
    from followlab.pareto.risk.tail import Tail

    return measure(
        steps, pairs, risk["risk"].to_numpy(), Tail.from_bytes(tail), DelayModel.from_bytes(delay), settings
    )


def labelled(table: pd.DataFrame, source: SourceSettings) -> pd.DataFrame:
    return table.assign(data=source.label)[["data", *table.columns]].reset_index(drop=True)
