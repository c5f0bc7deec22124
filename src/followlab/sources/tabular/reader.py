"""A user's own CSV or Parquet table of tracks or of leader-follower pairs, described in YAML."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from followlab.core.columns import constant
from followlab.core.errors import InputError
from followlab.core.units import FOOT
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.tabular.cells import BadCell, Converter, keywords, labels, names, numbers, seconds
from followlab.sources.tabular.pairs import to_pairs
from followlab.sources.tabular.settings import Constant, TableSettings
from followlab.sources.tabular.table_file import open_table, titles
from followlab.tracks.schema import KINDS, SPLITS, STYLES, Recording

METRES = {"m": 1.0, "ft": FOOT}
METRES_PER_SECOND = {"m/s": 1.0, "ft/s": FOOT, "km/h": 1 / 3.6, "mph": 0.44704}
TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
DISTANCES = ("x", "y", "z", "leader_x", "spacing", "length", "leader_length", "width")
SPEEDS = ("speed", "leader_speed")
LANE_WIDTH = 3.5  # m


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    """One recording per file."""
    settings = source.table
    if settings is None:
        raise InputError("The `table` source needs a description under source.table; see docs/data.md.")
    described = _columns(settings)
    columns = {
        name: (title, convert) for name, (title, convert) in described.items() if isinstance(title, str)
    }
    table = open_table(file.path, titles(columns), decimal=settings.decimal)
    if table is None:
        return
    rows = table.read(columns)
    for name, (given, convert) in described.items():
        if isinstance(given, Constant):
            rows[name] = _constant(name, given, convert).repeat(len(rows))
    rows = _in_si_units(rows, settings)
    parts = [rows.pop(name) for name in described if name.startswith("scene")]
    rows["scene"] = _scenes(file.name, parts, len(rows))
    own_ids = "follower" in columns or "track" in columns
    if settings.layout == "pairs":
        yield Recording(file.name, to_pairs(rows, settings), ready_made=True, own_ids=own_ids)
    else:
        position = settings.position or "centre"
        yield Recording(file.name, _to_tracks(rows, settings), position=position, own_ids=own_ids)


def _constant(name: str, given: Constant, convert: Converter) -> Any:
    """The value, read as a cell would be, as a column of one row."""
    try:
        return convert(pa.array([str(given.value)]), ".").to_pandas().array
    except BadCell as fault:
        raise InputError(f"source.table.columns.{name}: {fault}.") from None


def _columns(settings: TableSettings) -> dict[str, tuple[str | Constant, Converter]]:
    kinds = keywords({kind: kind for kind in KINDS} | settings.kinds, "; add it to source.table.kinds")
    marks = keywords(
        {"unknown": "unknown"}
        | _marks(settings.human_values, "no")
        | _marks(settings.automated_values, "yes"),
        "; add it to source.table.automated_values or human_values",
    )
    converters: dict[str, Converter] = {
        **dict.fromkeys((*DISTANCES, *SPEEDS, "frame"), numbers),
        **dict.fromkeys(("kind", "leader_kind"), kinds),
        **dict.fromkeys(("automated", "leader_automated"), marks),
        **dict.fromkeys(("track", "follower", "leader", "driver"), labels),
        "time": seconds(TICKS_PER_SECOND[settings.time_unit]),
        "split": keywords({split: split for split in SPLITS}),
        "style": keywords({style: style for style in STYLES}),
    }
    named = {name: given for name, given in settings.columns if given is not None}
    scene = named.pop("scene", [])
    named |= {f"scene{i}": title for i, title in enumerate(scene if isinstance(scene, list) else [scene])}
    return {name: (title, converters.get(name, names)) for name, title in named.items()}


def _marks(values: list[bool | str], meaning: str) -> dict[str, str]:
    """YAML reads a bare yes or no as a boolean, so a boolean stands for both of its spellings."""
    spellings = {True: ["true", "yes"], False: ["false", "no"]}
    words = (spellings[value] if isinstance(value, bool) else [value] for value in values)
    return {word: meaning for group in words for word in group}


def _in_si_units(rows: pd.DataFrame, settings: TableSettings) -> pd.DataFrame:
    speed_unit = METRES_PER_SECOND[settings.speed_unit or f"{settings.length_unit}/s"]
    factors = dict.fromkeys(DISTANCES, METRES[settings.length_unit]) | dict.fromkeys(SPEEDS, speed_unit)
    for name in rows.columns.intersection(list(factors)):
        rows[name] = rows[name] * factors[name]
    if (usual := settings.vehicle_length) is not None:
        for name in ("length", "leader_length") if settings.layout == "pairs" else ("length",):
            rows[name] = rows[name].fillna(usual) if name in rows else usual
    if "frame" in rows:
        rows["time"] = rows.pop("frame") / settings.rate
    return rows


def _scenes(file_name: str, parts: list[pd.Series], rows: int) -> pd.Categorical:
    """The file's name and the values of the scene columns; missing where one of those is."""
    if not parts:
        return constant(file_name, rows)
    groups = parts[0].groupby(parts, observed=True)
    keys = groups.size().index.to_frame(index=False).astype(str).itertuples(index=False)
    scenes = ["/".join([file_name, *(part.replace("/", "%2F") for part in key)]) for key in keys]
    return pd.Categorical.from_codes(groups.ngroup().fillna(-1).astype(int), scenes)


def _to_tracks(rows: pd.DataFrame, settings: TableSettings) -> pd.DataFrame:
    if "speed" in rows:  # a velocity along x is negative for the traffic that drives the other way
        rows["speed"] = rows["speed"].abs()
    if "y" not in rows:
        return _on_a_straight_road(rows)
    if settings.y_axis == "down":
        rows["y"] = -rows["y"]
    return rows


def _on_a_straight_road(rows: pd.DataFrame) -> pd.DataFrame:
    """With no lateral position, lanes lie side by side in the order of their ids."""
    lanes = rows["lane"].cat.categories
    numbered = pd.to_numeric(lanes, errors="coerce")
    order = numbered if numbered.notna().all() else lanes
    offsets = np.append(pd.Series(order).rank().to_numpy() * LANE_WIDTH, np.nan)
    by_track = rows.sort_values("time").groupby(["scene", "track"], observed=True)["x"]
    backwards = by_track.transform("last") < by_track.transform("first") - 1.0
    return rows.assign(y=offsets[rows["lane"].cat.codes], heading=backwards * np.pi)


READER = Reader(
    patterns=("*.csv", "*.tsv", "*.txt", "*.parquet", "*.pq"),
    read=read,
    how_to_get="Pass raw=<file or folder> and describe it in conf/table/parameters.yml; see docs/data.md.",
)
