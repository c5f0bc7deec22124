"""What Waymo's formats share: kinds of road user, road types from the map, and the rows of a recording."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from followlab.sources.waymo.messages import messages
from followlab.sources.waymo.wire import decode_repeated
from followlab.tracks.schema import KINDS, Recording

TRUCK_LENGTH_M = 7.5  # Waymo has a single type for all vehicles
ROADS = ("freeway", "surface_street")  # lane types 1 and 2
_LANE_POINTS = 8  # the field of a lane's centre line
_POINT_STRIDE = 4  # centre lines have a point every 0.5 or 1 m, and lanes are over 3 m apart
_STEP_STRIDE = 10  # a track keeps its road type for a second


@dataclass(frozen=True)
class Scene:
    """The observed states of one scene, as equally long arrays."""

    name: str
    columns: dict[str, np.ndarray]  # track, time, x, y, z, length, width, heading; `kind` and `road` as codes
    is_av: np.ndarray
    dropped: dict[str, int]


def kind_codes(types: np.ndarray, length: np.ndarray, cyclist: int) -> np.ndarray:
    """Positions in KINDS. The type number of a cyclist differs between Motion and Perception."""
    vehicle = types == 1
    tests = {
        "truck": vehicle & (length >= TRUCK_LENGTH_M),
        "car": vehicle,
        "pedestrian": types == 2,
        "bicycle": types == cyclist,
    }
    return np.select(
        list(tests.values()), [np.int8(KINDS.index(kind)) for kind in tests], KINDS.index("other")
    )


def lane_points(map_features: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The points of the lanes' centre lines, and the lane type of each."""
    lanes = [lane for feature in map_features if (lane := feature.lane)]
    types = [messages.Lane.FromString(lane).type for lane in lanes]
    if not {1, 2} <= set(types):  # with a single type of road, one lane of it says all
        one_of_each = dict(zip(types, lanes, strict=True))
        types, lanes = list(one_of_each), list(one_of_each.values())
    points, counts = decode_repeated(lanes, _LANE_POINTS, 3)
    return points[1:].T, np.repeat(types, counts)


def road_codes(columns: dict[str, np.ndarray], points: np.ndarray, types: np.ndarray) -> np.ndarray:
    """The position in ROADS of the nearest motor lane; -1 without a map. Height counts, for bridges."""
    usable = np.flatnonzero(((types == 1) | (types == 2)) & np.isfinite(points).all(axis=1))[::_POINT_STRIDE]
    roads = types[usable].astype(np.int8) - 1
    if len(np.unique(roads)) < 2:
        return np.full(len(columns["x"]), roads[0] if len(roads) else -1, np.int8)
    track = columns["track"]
    asked = np.arange(len(track)) % _STEP_STRIDE == 0
    asked[1:] |= track[1:] != track[:-1]
    places = np.nan_to_num(np.column_stack([columns[axis][asked] for axis in "xyz"]), posinf=0, neginf=0)
    nearest = KDTree(points[usable], balanced_tree=False).query(places)[1]
    return roads[nearest][np.cumsum(asked) - 1]


def join_scenes(name: str, scenes: list[Scene]) -> Recording:
    """One recording. Waymo's stored velocities are left out: speeds from positions agree with the gaps."""
    columns: dict[str, Any] = {
        key: np.concatenate([scene.columns[key] for scene in scenes]) for key in scenes[0].columns
    }
    is_av = np.concatenate([scene.is_av for scene in scenes])
    columns |= {
        "scene": pd.Categorical([scene.name for scene in scenes]).repeat(
            [len(scene.is_av) for scene in scenes]
        ),
        "automated": pd.Categorical.from_codes(is_av.astype(np.int8), ["no", "yes"]),
        "kind": pd.Categorical.from_codes(columns["kind"], KINDS),
        "road": pd.Categorical.from_codes(columns["road"], ROADS),
    }
    dropped = {reason: sum(scene.dropped[reason] for scene in scenes) for reason in scenes[0].dropped}
    return Recording(name, pd.DataFrame(columns, copy=False), dropped)
