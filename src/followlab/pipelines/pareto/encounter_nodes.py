"""Nodes from tracks to ego timesteps and pairs. Workers import this module, so it loads no model."""

from functools import partial

import pandas as pd

from followlab.parallel.tasks import parallel_map
from followlab.pareto.encounters import egos
from followlab.pareto.encounters.exclusions import Encounters
from followlab.pareto.encounters.tables import (
    OPTIONAL_COLUMNS,
    TRACK_COLUMNS,
    find_encounters,
    join_encounters,
)
from followlab.pareto.settings import ParetoSettings
from followlab.workflow.datasets.partitions import Partition, Partitions


def choose_egos(
    tracks: Partitions, wanted: egos.Egos, max_steps: int, compared_steps: int, seed: int
) -> pd.DataFrame:
    """The vehicles to analyse, and the other kind of driver to compare them with."""
    vehicles = parallel_map(_list_vehicles, tracks.items(), "Listing vehicles", little=tracks.little)
    return egos.choose_egos(vehicles, wanted, max_steps, compared_steps, seed)


def _list_vehicles(named: tuple[str, Partition]) -> pd.DataFrame:
    name, partition = named
    columns = ["scene", "track", "vehicle", "kind", "automated", "speed", "ready_made"]
    return egos.list_vehicles(partition.load(columns)).assign(partition=name)


def find_pairs(tracks: Partitions, chosen: pd.DataFrame, settings: ParetoSettings) -> Encounters:
    """Each ego timestep with its leader and follower, and every agent in its detection zones."""
    tasks = [(tracks[name], vehicles) for name, vehicles in egos.analysed(chosen).groupby("partition")]
    find = partial(_find_pairs, settings=settings)
    return join_encounters(parallel_map(find, tasks, "Finding pairs", little=tracks.little))


def _find_pairs(task: tuple[Partition, pd.DataFrame], settings: ParetoSettings) -> Encounters:
    partition, vehicles = task
    return find_encounters(partition.load(TRACK_COLUMNS + OPTIONAL_COLUMNS), vehicles, settings)


def name_traffic(tracks: Partitions, chosen: pd.DataFrame) -> pd.DataFrame:
    """The driver of every vehicle in the analysed scenes, so that a reward can be fitted without some."""
    tables = []
    for name, vehicles in egos.analysed(chosen).groupby("partition"):
        everyone = tracks[name].load(["scene", "vehicle", "driver"]).drop_duplicates()
        tables.append(everyone[everyone["scene"].isin(vehicles["scene"])].astype(str))
    return pd.concat(tables, ignore_index=True)
