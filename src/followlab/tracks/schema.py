"""The one track table: what a reader hands over, and what preparation makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from pandera.pandas import Check, Column, DataFrameSchema

from followlab.core.columns import codes, starts_of

# Length and width in metres, for a source that gives none.
USUAL_SIZE = {
    "car": (4.6, 1.8),
    "truck": (12.0, 2.5),
    "bus": (12.0, 2.5),
    "motorcycle": (2.2, 0.8),
    "bicycle": (1.8, 0.6),
    "pedestrian": (0.5, 0.5),
    "other": (1.0, 1.0),
}
KINDS = tuple(USUAL_SIZE)
MOTOR_VEHICLES = ("car", "truck", "bus", "motorcycle")
AUTOMATED = ("yes", "no", "unknown")
SPLITS = ("train", "validation", "test", "extra")
STYLES = ("non_aggressive", "aggressive")
STATES = ["gap", "speed", "leader_speed"]
FINITE = Check(lambda column: bool(np.isfinite(column.to_numpy()).all()), name="finite")


@dataclass(frozen=True)
class Recording:
    """One partition as a reader gives it: SI units, the source's own rate, any row order.

    Tracks need `scene, track, time, x, y`; ready-made pairs need `scene, time, gap, speed, leader_speed`.
    docs/events.md lists the optional columns.
    """

    name: str
    rows: pd.DataFrame
    dropped: Mapping[str, int] = field(default_factory=dict)  # rows that the reader left out, by reason
    position: Literal["centre", "front", "rear"] = "centre"  # the point of the box that x and y give
    ready_made: bool = False
    interpolated: int = 0  # rows that the reader added to those of the file
    own_ids: bool = False  # the ids, with what a scene's name adds to `name`, tell many vehicles apart
    lasting_ids: Mapping[str, str] = field(default_factory=dict)  # by track, where all files name it alike


def is_ready_made(tracks: pd.DataFrame) -> bool:
    """Whether these are two-vehicle scenes laid out from pairs, with no real positions or surroundings."""
    return "ready_made" in tracks


def track_starts(tracks: pd.DataFrame) -> np.ndarray:
    """Track i is rows `starts[i]:starts[i + 1]`."""
    return starts_of(codes(tracks["scene"]), codes(tracks["track"]))


def leader_rows(tracks: pd.DataFrame) -> np.ndarray:
    """For each row, the position of its leader's row at the same frame; -1 if there is none."""
    starts = track_starts(tracks)
    first, frame = starts[:-1], tracks["frame"].to_numpy()
    scene, track = codes(tracks["scene"]), tracks["track"].astype("category").array
    leader = pd.Categorical(tracks["leader"]).set_categories(track.categories).codes
    runs = starts_of(scene, leader)
    known = pd.MultiIndex.from_arrays([scene[first], track.codes[first]])
    found = known.get_indexer(pd.MultiIndex.from_arrays([scene[runs[:-1]], leader[runs[:-1]]]))
    index = np.repeat(found, np.diff(runs))
    row = (first - frame[first])[index] + frame
    return np.where((index >= 0) & (row >= first[index]) & (row < starts[1:][index]), row, -1)


def _in_order_without_holes(tracks: pd.DataFrame) -> bool:
    starts = track_starts(tracks)
    steps = np.diff(tracks["frame"].to_numpy())
    steps[starts[1:-1] - 1] = 1
    return bool((steps == 1).all()) and not tracks[["scene", "track"]].iloc[starts[:-1]].duplicated().any()


def _one_of(values: tuple[str, ...]) -> Check:
    return Check(lambda column: set(column.dropna().unique()) <= set(values), name=f"one of {values}")


def check_tracks(tracks: pd.DataFrame) -> pd.DataFrame:
    """Return prepared tracks if they meet the schema; raise pandera's SchemaError if not."""
    return DataFrameSchema(
        {
            **{name: Column() for name in ("scene", "track", "vehicle")},
            "frame": Column(int),
            **{name: Column(float, FINITE) for name in ("x", "y", "length", "width", "heading", "speed")},
            "kind": Column(checks=_one_of(KINDS)),
            "automated": Column(checks=_one_of(AUTOMATED)),
            "leader": Column(nullable=True),
            "gap": Column(float, nullable=True),
            "leader_speed": Column(float, nullable=True),
            "changing_lane": Column(bool),
            "split": Column(checks=_one_of(SPLITS), nullable=True, required=False),
            "style": Column(checks=_one_of(STYLES), nullable=True, required=False),
        },
        checks=Check(_in_order_without_holes, name="each track is one block of consecutive frames"),
        name="tracks",
    ).validate(tracks, inplace=True)
