"""Speeds of a platoon along one shared line, so that they add up to its gaps on a winding road.

A car on the inside of a bend drives less far than the one ahead without falling back. Over one lap of
a test track that is several metres, which a car-following model would be blamed for.
"""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from followlab.core.columns import starts_of
from followlab.core.units import DT, RATE
from followlab.tracks.kinematics import chords, derivative, heading_and_speed, smooth
from followlab.tracks.settings import TrackSettings

SMOOTHING_S = TrackSettings().smoothing_s
LINE_STEP_M = 1.0
TANGENT_M = 5.0
FURTHEST_ASIDE_M = 10.0
GREATEST_CORRECTION = 0.2  # of the speed; more means that the car is not on this line
LAP_PENALTY = 0.05  # m for each second between two passes, which keeps a car on its own lap of the line


def speeds_along_line(rows: pd.DataFrame) -> np.ndarray:
    """Each row's speed along the line of the best-recorded vehicle; NaN for an empty, repeated or lone row.

    `rows` has `track, time, x, y`, sorted by track and time.
    """
    speeds = np.full(len(rows), np.nan)
    usable, starts = _unbroken(rows)
    if not len(usable):
        return speeds
    track, time = (rows[name].to_numpy()[usable] for name in ("track", "time"))
    x, y = (smooth(rows[name].to_numpy()[usable], starts, SMOOTHING_S) for name in "xy")
    own = heading_and_speed(x, y, starts)[1]
    guide = track == np.bincount(track).argmax()
    along = _distance_along(np.column_stack([x, y, time * LAP_PENALTY]), guide)
    correction = derivative(along, starts) - own
    correction[~(np.abs(correction) < GREATEST_CORRECTION * own)] = 0
    speeds[usable] = np.maximum(own + smooth(correction, starts, SMOOTHING_S), 0)
    return speeds


def _unbroken(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The rows that lie in runs of over a second at 10 Hz, and where those runs start among them."""
    filled = np.flatnonzero(
        np.isfinite(rows[["time", "x", "y"]]).all(axis=1) & ~rows.duplicated(["track", "time"])
    )
    steps = rows[["track", "time"]].iloc[filled].diff()
    run = ((steps["track"] != 0) | ((steps["time"] - DT).abs() > DT / 10)).cumsum().to_numpy(int)
    long = np.bincount(run)[run] > RATE
    return filled[long], starts_of(run[long])


def _distance_along(points: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """How far along the guide's line each point lies; NaN where it is not beside that line."""
    x, y = (points[guide, axis] for axis in (0, 1))
    corners = points[guide][chords(x, y, np.array([0, len(x)]), LINE_STEP_M)[0]]
    if len(corners) * LINE_STEP_M <= 2 * TANGENT_M:
        return np.full(len(points), np.nan)
    reached = np.append(0, np.cumsum(np.hypot(*np.diff(corners[:, :2], axis=0).T)))

    def line_at(distance: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(distance, reached, corners[:, axis]) for axis in (0, 1)])

    along = reached[KDTree(corners).query(points)[1]]
    for _ in range(3):  # slide from the nearest corner to the foot of the perpendicular
        tangent = line_at(along + TANGENT_M) - line_at(along - TANGENT_M)
        offset = points[:, :2] - line_at(along)
        along = np.clip(along + (offset * tangent).sum(axis=1) / np.hypot(*tangent.T), 0, reached[-1])
    beside = (np.hypot(*offset.T) < FURTHEST_ASIDE_M) & (along > 0) & (along < reached[-1])
    return np.where(beside, along, np.nan)
