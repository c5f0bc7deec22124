"""Simulated pairs as a user's files, read by the functions that the pipeline's nodes call."""

import numpy as np
import pandas as pd

from followlab.core.errors import Unavailable, Unsupported
from followlab.events.index import labelled_steps
from followlab.events.settings import ExtractionSettings
from followlab.pipelines.clustering.nodes import split_events
from followlab.pipelines.events.nodes import extract, gather_events
from followlab.pipelines.ingestion.nodes import ingest
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings

STATES = ["gap", "speed", "leader_speed"]
COLUMNS = {"scene": "site", "follower": "id", "time": "time", "spacing": "gap"}
COLUMNS |= {"speed": "speed", "leader_speed": "leader_speed"}


def pairs(count=30, seconds=30, seed=0, rate=10):
    """Gaps and speeds that wander, and agree."""
    rng, time, tables = np.random.default_rng(seed), np.arange(seconds * rate + 1) / rate, []
    for number in range(count):
        rates, phases = rng.uniform(0.2, 0.7, (2, 2, 1)), rng.uniform(0, 7, (2, 2, 1))
        angles = rates * time + phases
        speed = rng.uniform(8, 13) + np.sin(angles[0]).sum(0)
        gap = rng.uniform(15, 30) + 3 * np.sin(angles[1]).sum(0)
        opening = 3 * (rates[1] * np.cos(angles[1])).sum(0)
        states = {"gap": gap, "speed": speed, "leader_speed": speed + opening}
        tables.append(pd.DataFrame({"site": "a", "id": 1000 * seed + number, "time": time, **states}))
    return pd.concat(tables, ignore_index=True)


def write(folder, files):
    for name, table in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_parquet(folder / name) if name.endswith(".parquet") else table.to_csv(folder / name)
    return folder


def description(columns=None, **settings):
    columns = {name: title for name, title in (COLUMNS | (columns or {})).items() if title}
    return {"layout": "pairs", "length_unit": "m", "spacing": "net", "columns": columns, **settings}


class Read:
    """Raw files to events with their `driver` and `split`."""

    def __init__(self, raw, table=None, source=None, **rules):
        source = source or SourceSettings(format="table", table=table or description())
        tracks = ingest(raw, source, source.label, TrackSettings())[0]
        settings = ExtractionSettings(**rules)
        self.events, self.funnel, self.left_out = gather_events(*extract(tracks, settings), settings, "")
        if isinstance(self.events, Unavailable):
            raise Unsupported(self.events.reason)

    def split(self, split_seed=0):
        indexes = split_events(self.events, self.left_out, "all", split_seed, "")[:2]
        return labelled_steps(self.events, pd.concat(indexes)[["event", "driver", "split"]])


def split_of_states(events):
    """Each step's split, by its content alone."""
    return events.set_index(STATES)["split"].astype(str)
