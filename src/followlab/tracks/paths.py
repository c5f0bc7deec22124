"""Each vehicle's path in road terms: how far it has gone along the road, and how far it has moved across it.

There is no map. The road's direction at a place is the median direction of the traffic that passes there
on about the same course, so a lane change shows as movement across the road and a bend does not.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.core.columns import codes, starts_of
from followlab.tracks.cleaning import group_order
from followlab.tracks.kernels import inlined, kernel, read_only
from followlab.tracks.kinematics import chords
from followlab.tracks.lanes import Lanes, read_lanes

X, Y, COS, SIN, ALONG, ACROSS, Z, HALF_LENGTH = range(8)  # columns of `Paths.points`

_CHORD_M = 2.5
_CELL_M = 6.0
_COURSE_CHORDS = 4  # a course is taken over this many chords each way, which evens out a lane change
_SAME_COURSE_RAD = np.radians(17)
_LEAST_SUPPORT = 6  # chords in a cell: about three vehicles


class Paths(NamedTuple):
    """All paths of a partition, in the arrays that the numba kernels take."""

    points: np.ndarray  # a row per step; one cache line holds what the search needs of it
    starts: np.ndarray  # row bounds of the tracks
    track: np.ndarray
    metre_starts: np.ndarray  # bounds of each track in `row_at_metre`
    row_at_metre: np.ndarray


def trace_paths(
    tracks: pd.DataFrame, starts: np.ndarray, use_lanes: bool, lane_width_m: float
) -> tuple[Paths, Lanes]:
    """Lay out the paths of tracks that have centre positions, headings and lengths."""
    x, y, heading = (read_only(tracks[name].to_numpy()) for name in ("x", "y", "heading"))
    scene = codes(tracks["scene"])
    points, turn = _to_own_axes(x, y, heading, starts, starts_of(scene[starts[:-1]]))
    track = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
    supported = _set_road_directions(points, starts, track, scene, heading, turn)
    points[:, Z] = tracks["z"].to_numpy() if "z" in tracks else 0
    points[:, HALF_LENGTH] = tracks["length"].to_numpy() / 2
    new_metres = np.empty(len(tracks), np.int64)
    _measure(points, starts, new_metres)
    metre_starts = np.append(0, np.cumsum(np.add.reduceat(new_metres, starts[:-1])))
    row_at_metre = np.repeat(np.arange(len(tracks), dtype=np.int32), new_metres)

    has_lanes = use_lanes and "lane" in tracks
    lane = codes(tracks["lane"]).astype(np.int32) if has_lanes else np.full(len(tracks), -1, np.int32)
    flat = bool(has_lanes and min(np.ptp(x), np.ptp(y)) < 1e-6)
    across = points[:, ACROSS] / lane_width_m
    lanes = read_lanes(lane, scene, starts, points[:, : Y + 1], across, supported, flat)
    return Paths(points, starts, track, metre_starts, row_at_metre), lanes


@kernel
def _to_own_axes(
    x: np.ndarray, y: np.ndarray, heading: np.ndarray, starts: np.ndarray, scenes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Put each scene's longest journey on the x axis, so that its grid turns and moves with the data.

    Returns the points, with X and Y filled, and the angle by which each track was turned.
    """
    points, turn = np.empty((len(x), 8)), np.empty(len(starts) - 1)
    for scene in range(len(scenes) - 1):
        origin = starts[scenes[scene]]
        longest, angle = 1.0, heading[origin]
        for track in range(scenes[scene], scenes[scene + 1]):
            first, last = starts[track], starts[track + 1] - 1
            dx, dy = x[last] - x[first], y[last] - y[first]
            if np.hypot(dx, dy) > longest + 1e-3:
                origin, longest, angle = first, np.hypot(dx, dy), np.arctan2(dy, dx)
        for track in range(scenes[scene], scenes[scene + 1]):
            turn[track] = angle
        cos, sin = np.cos(angle), np.sin(angle)
        for row in range(starts[scenes[scene]], starts[scenes[scene + 1]]):
            dx, dy = x[row] - x[origin], y[row] - y[origin]
            points[row, X], points[row, Y] = dx * cos + dy * sin, dy * cos - dx * sin
    return points, turn


def _set_road_directions(
    points: np.ndarray,
    starts: np.ndarray,
    track: np.ndarray,
    scene: np.ndarray,
    heading: np.ndarray,
    turn: np.ndarray,
) -> np.ndarray:
    """Fill COS and SIN. Returns where other traffic, and not the vehicle's own path, gave the direction."""
    x, y = points[:, X].copy(), points[:, Y].copy()
    first, last, chord = chords(read_only(x), read_only(y), starts, _CHORD_M)
    supported = np.zeros(len(x), bool)
    if len(first):
        x0, y0, x1, y1 = x[first], y[first], x[last], y[last]
        bounds = starts_of(track[first])
        index, sizes = np.arange(len(first)), np.diff(bounds)
        back = np.maximum(index - _COURSE_CHORDS, np.repeat(bounds[:-1], sizes))
        ahead = np.minimum(index + _COURSE_CHORDS, np.repeat(bounds[1:] - 1, sizes))
        course = np.arctan2(y1[ahead] - y0[back], x1[ahead] - x0[back])
        cell = scene[first].astype(np.int64)
        for middle in ((x0 + x1) / 2, (y0 + y1) / 2):
            # The odd offset keeps round coordinates off the cells' edges.
            cell = (cell << 21) + np.floor(middle / _CELL_M + 0.4321).astype(np.int64)
        road, agreed = np.arctan2(y1 - y0, x1 - x0), np.zeros(len(first), bool)
        by_direction = np.argsort(road)
        order, cells = group_order(pd.factorize(cell)[0][by_direction])
        order = by_direction[order]
        _median_directions(road[order], course[order], order, cells, road, agreed)
        points[:, COS], points[:, SIN], supported = np.cos(road)[chord], np.sin(road)[chord], agreed[chord]
    still = np.flatnonzero(chord < 0)
    own = heading[still] - turn[track[still]]
    points[still, COS], points[still, SIN], supported[still] = np.cos(own), np.sin(own), False
    return supported


@kernel
def _median_directions(
    directions: np.ndarray,
    course: np.ndarray,
    chord: np.ndarray,
    cells: np.ndarray,
    road: np.ndarray,
    agreed: np.ndarray,
) -> None:
    """Set `road` and `agreed` for chords with enough support. `directions` ascend within each cell."""
    for cell in range(len(cells) - 1):
        begin, size = cells[cell], cells[cell + 1] - cells[cell]
        for member in range(begin, begin + size):
            low = _rank(directions, begin, size, course[member] - _SAME_COURSE_RAD)
            high = _rank(directions, begin, size, course[member] + _SAME_COURSE_RAD)
            if high - low >= _LEAST_SUPPORT:
                below = _ranked(directions, begin, size, (low + high - 1) // 2)
                above = _ranked(directions, begin, size, (low + high) // 2)
                road[chord[member]], agreed[chord[member]] = (below + above) / 2, True


@inlined
def _ranked(directions: np.ndarray, begin: int, size: int, rank: int) -> float:
    """A cell's direction of this rank. Ranks outside 0..size go on round the circle, one turn each way."""
    turns = (rank >= size) - (rank < 0)
    return directions[begin + rank - turns * size] + turns * 2 * np.pi


@inlined
def _rank(directions: np.ndarray, begin: int, size: int, direction: float) -> int:
    """The first rank whose direction is at least this one."""
    low, high = -size, 2 * size
    while low < high:
        middle = (low + high) >> 1
        low, high = (
            (middle + 1, high) if _ranked(directions, begin, size, middle) < direction else (low, middle)
        )
    return low


@kernel
def _measure(points: np.ndarray, starts: np.ndarray, new_metres: np.ndarray) -> None:
    """Fill ALONG and ACROSS, and count the whole metres, from 0, that a path first reaches at each row."""
    for track in range(len(starts) - 1):
        along, across, reached = 0.0, 0.0, 0
        for row in range(starts[track], starts[track + 1]):
            if row > starts[track]:
                dx, dy = points[row, X] - points[row - 1, X], points[row, Y] - points[row - 1, Y]
                along += dx * points[row, COS] + dy * points[row, SIN]
                across += dy * points[row, COS] - dx * points[row, SIN]
            points[row, ALONG], points[row, ACROSS] = along, across
            new_metres[row] = int(along) + 1 - reached if along >= reached else 0
            reached += new_metres[row]
