"""Each vehicle's leader: the nearest vehicle ahead on the path that it would drive if it kept its lane."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit

from followlab.tracks.cleaning import group_order
from followlab.tracks.paths import ACROSS, ALONG, COS, HALF_LENGTH, SIN, Paths, X, Y, Z
from followlab.tracks.schema import MOTOR_VEHICLES, codes
from followlab.tracks.settings import TrackSettings

_SAME_DIRECTION = np.cos(np.radians(45))
_SAME_LEVEL_M, _STEEPEST_GRADE = 2.5, 0.06
_ABREAST_M = 4.0  # a path point this near along the road needs no further search
_STANDING_M = 2.0  # a vehicle that goes no further than this in its whole track may be parked
_QUEUE_REACH_M = 20.0


class Link(NamedTuple):
    """Where one vehicle is, seen from another's lane."""

    along: float  # centre to centre
    across: float
    reached: int  # the follower's row nearest to the other's place
    joined: int  # the other's row nearest to where the follower's path ends
    unseen: float  # metres between the two that neither path covers


def find_leaders(tracks: pd.DataFrame, paths: Paths, settings: TrackSettings) -> np.ndarray:
    """The row of each row's leader, or -1. Only motor vehicles lead and follow."""
    rows = np.flatnonzero(tracks["kind"].isin(MOTOR_VEHICLES).to_numpy())
    if not len(rows):
        return np.full(len(tracks), -1)
    scene, frame = codes(tracks["scene"])[rows].astype(np.int64), tracks["frame"].to_numpy()[rows]
    order, moments = group_order(pd.factorize((scene << 38) + frame - frame.min(), sort=True)[0])
    reach = settings.leader_range_m + float(tracks["length"].max())
    return _search(paths, rows[order], moments, reach, settings.lane_width_m)


@njit(cache=True)
def measure_gaps(paths: Paths, leader: np.ndarray) -> np.ndarray:
    """Bumper to bumper along the follower's path; NaN where there is no leader."""
    points, track, starts, metre_starts, row_at_metre = paths[0], paths[2], paths[1], paths[3], paths[4]
    gap = np.full(len(leader), np.nan)
    for row in range(len(leader)):
        if leader[row] >= 0:
            link = _link(points, track, starts, metre_starts, row_at_metre, row, leader[row])
            gap[row] = link.along - points[row, HALF_LENGTH] - points[leader[row], HALF_LENGTH]
    return gap


@njit(cache=True, inline="always")
def _ahead(points: np.ndarray, row: int, other: int) -> float:
    dx, dy = points[other, X] - points[row, X], points[other, Y] - points[row, Y]
    return dx * points[row, COS] + dy * points[row, SIN]


@njit(cache=True, inline="always")
def _walk(
    points: np.ndarray, row_at_metre: np.ndarray, row: int, target: int, end: int, low: int, high: int
) -> int:
    """From `row` toward `end` along one path, whose metres are `low:high`, until abreast of `target`."""
    first, last = min(row, end), max(row, end)
    for _ in range(6):
        ahead = _ahead(points, row, target)
        if abs(ahead) < _ABREAST_M:
            break
        metre = low + max(0, int(points[row, ALONG] + ahead))
        moved = min(max(np.int64(row_at_metre[min(metre, high - 1)]), first), last)
        if moved == row:
            break
        row = moved
    return row


@njit(cache=True, inline="always")
def _link(
    points: np.ndarray,
    track: np.ndarray,
    starts: np.ndarray,
    metre_starts: np.ndarray,
    row_at_metre: np.ndarray,
    row: int,
    other: int,
) -> Link:
    """Go forward on the follower's path, back on the other's trail, and join what is left with an arc."""
    own, its = track[row], track[other]
    reached = _walk(
        points, row_at_metre, row, other, starts[own + 1] - 1, metre_starts[own], metre_starts[own + 1]
    )
    joined = other
    if _ahead(points, reached, other) > _ABREAST_M:
        joined = _walk(
            points, row_at_metre, other, reached, starts[its], metre_starts[its], metre_starts[its + 1]
        )
    # An arc's chord points midway between the directions at its ends.
    cos, sin = points[reached, COS] + points[joined, COS], points[reached, SIN] + points[joined, SIN]
    scale = 1 / max(np.sqrt(cos * cos + sin * sin), 1e-9)
    dx, dy = points[joined, X] - points[reached, X], points[joined, Y] - points[reached, Y]
    unseen, aside = (dx * cos + dy * sin) * scale, (dy * cos - dx * sin) * scale
    along = points[reached, ALONG] - points[row, ALONG] + points[other, ALONG] - points[joined, ALONG]
    across = points[reached, ACROSS] - points[row, ACROSS] + points[other, ACROSS] - points[joined, ACROSS]
    return Link(along + unseen, across + aside, reached, joined, abs(unseen))


@njit(cache=True)
def _in_lane(paths: Paths, row: int, other: int, link: Link, width: float) -> bool:
    """Whether the other is in the follower's lane. Ids widen or narrow the half lane that geometry allows."""
    lane, changes, across = paths.lane, paths.lane_changes, abs(link.across) / width
    if lane[row] < 0 or lane[other] < 0:
        return across < 0.5
    if paths.flat:
        return lane[row] == lane[other]
    if lane[row] == lane[other] and paths.unwitnessed[link.reached] != paths.unwitnessed[row]:
        return True  # the follower is about to leave this lane, with no traffic there to show it
    keeps_lane = changes[link.reached] == changes[row]
    own = lane[link.reached] if keeps_lane else lane[row]
    its = lane[link.joined] if changes[link.joined] == changes[other] else lane[other]
    if own == its:
        return across < 0.8 + 0.005 * link.unseen
    return across < (0.3 if its == lane[link.reached] or (keeps_lane and link.unseen < _ABREAST_M) else 0.5)


@njit(cache=True)
def _is_parked(paths: Paths, frame_gap: int, other: int, link: Link, same_lane: bool) -> bool:
    """A vehicle that never moves is parked if the follower goes past it, or is never seen to come near."""
    track = paths.track[other]
    if paths.metre_starts[track + 1] - paths.metre_starts[track] > _STANDING_M:
        return False
    own = paths.track[link.reached]
    goes_past = (
        paths.points[paths.starts[own + 1] - 1, ALONG] > paths.points[link.reached, ALONG] + _ABREAST_M
    )
    still_there = other + frame_gap < paths.starts[track + 1]
    return not same_lane and ((goes_past and still_there) or link.unseen > _QUEUE_REACH_M)


@njit(cache=True)
def _search(paths: Paths, rows: np.ndarray, moments: np.ndarray, reach: float, width: float) -> np.ndarray:
    """At each moment, scan along x from each vehicle until nothing can be nearer than the best so far."""
    points, track, starts, metre_starts, row_at_metre = paths[0], paths[2], paths[1], paths[3], paths[4]
    leader = np.full(len(points), -1)
    for moment in range(len(moments) - 1):
        present = rows[moments[moment] : moments[moment + 1]]
        present = present[np.argsort(points[present, X])]
        xs, ys = points[present, X], points[present, Y]
        for index in range(len(present)):
            row, nearest = present[index], reach
            cos, sin = points[row, COS], points[row, SIN]
            facing = 1 if cos >= 0 else -1
            for step in (facing, -facing):
                scan = index + step
                while 0 <= scan < len(present) and abs(xs[scan] - xs[index]) < nearest + width:
                    other, dx, dy = present[scan], xs[scan] - xs[index], ys[scan] - ys[index]
                    scan += step
                    if dx * cos + dy * sin <= 0 or dx * dx + dy * dy > (nearest + width) ** 2:
                        continue
                    link = _link(points, track, starts, metre_starts, row_at_metre, row, other)
                    if not (0 < link.along < nearest and abs(link.across) < 1.5 * width):
                        continue
                    a, b = link.reached, link.joined
                    if (
                        points[a, COS] * points[b, COS] + points[a, SIN] * points[b, SIN] < _SAME_DIRECTION
                        or abs(points[a, Z] - points[b, Z]) > _SAME_LEVEL_M + _STEEPEST_GRADE * link.unseen
                    ):
                        continue
                    if _in_lane(paths, row, other, link, width) and not _is_parked(
                        paths, a - row, other, link, paths.flat
                    ):
                        leader[row], nearest = other, link.along
    return leader
