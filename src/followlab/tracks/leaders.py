"""Each vehicle's leader: the nearest vehicle ahead on the path that it would drive if it kept its lane."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.core.columns import codes
from followlab.tracks.cleaning import group_order
from followlab.tracks.kernels import borrowed, inlined, kernel
from followlab.tracks.lanes import Lanes
from followlab.tracks.paths import ACROSS, ALONG, COS, HALF_LENGTH, SIN, Paths, X, Y, Z
from followlab.tracks.schema import MOTOR_VEHICLES
from followlab.tracks.settings import TrackSettings

_SAME_DIRECTION = np.cos(np.radians(45))
_SAME_LEVEL_M, _STEEPEST_GRADE = 2.5, 0.06
_ABREAST_M = 4.0  # a path point this near along the road needs no further search
_STANDING_M = 2.0  # a vehicle that goes no further than this in its whole track may be parked
_QUEUE_REACH_M = 20.0
_WIDEST = 2.0  # lane widths aside at which a shared lane id still counts; video tracks can be that far off
_WANDER_M = 1.0  # movement across the road up to this may be an error in the road's direction


class Link(NamedTuple):
    """Where one vehicle is, seen from another's lane."""

    along: float  # centre to centre
    across: float
    reached: int  # the follower's row nearest to the other's place
    joined: int  # the other's row nearest to where the follower's path ends
    unseen: float  # metres between the two that neither path covers


def find_leaders(tracks: pd.DataFrame, paths: Paths, lanes: Lanes, settings: TrackSettings) -> np.ndarray:
    """The row of each row's leader, or -1. Only motor vehicles lead and follow."""
    rows = np.flatnonzero(tracks["kind"].isin(MOTOR_VEHICLES).to_numpy())
    leader = np.full(len(tracks), -1)
    if not len(rows):
        return leader
    scene, frame = codes(tracks["scene"])[rows].astype(np.int64), tracks["frame"].to_numpy()[rows]
    moment = pd.factorize((scene << 38) + frame - frame.min(), sort=True)[0]
    by_x = np.argsort(paths.points[rows, X])
    order, moments = group_order(moment[by_x])
    reach = settings.leader_range_m + float(tracks["length"].max())
    _search(paths, lanes, rows[by_x[order]], moments, reach, settings.lane_width_m, leader)
    return leader


@kernel
def measure_gaps(paths: Paths, leader: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gap, bumper to bumper along the follower's path, and how far the leader is left of that path."""
    gap, offset = np.full(len(leader), np.nan), np.zeros(len(leader))
    turned, swept = np.zeros(len(leader)), np.zeros(len(leader))
    paths = _borrowed_paths(paths)
    points = paths.points
    # A path that will move inward on a bend is shorter than the lane; running sums give by how much.
    for row in range(1, len(leader)):
        turn = points[row - 1, COS] * points[row, SIN] - points[row - 1, SIN] * points[row, COS]
        turned[row], swept[row] = turned[row - 1] + turn, swept[row - 1] + turn * points[row - 1, ACROSS]
    for row, other in enumerate(leader):
        if other >= 0:
            link = _link(paths, row, other)
            along = link.along
            for now, first, last in ((row, row, link.reached), (other, link.joined, other)):
                shorter = swept[last] - swept[first] - points[now, ACROSS] * (turned[last] - turned[first])
                crossed = abs(points[last, ACROSS] - points[first, ACROSS])
                along += shorter * min(max(crossed / _WANDER_M - 1, 0), 1)
            gap[row], offset[row] = along - points[row, HALF_LENGTH] - points[other, HALF_LENGTH], link.across
    return gap, offset


@inlined
def _borrowed_paths(paths: Paths) -> Paths:
    points, starts, track, metre_starts, rows = paths
    return Paths(borrowed(points), borrowed(starts), borrowed(track), borrowed(metre_starts), borrowed(rows))


@inlined
def _borrowed_lanes(lanes: Lanes) -> Lanes:
    return Lanes(
        borrowed(lanes.id),
        borrowed(lanes.neighbours),
        borrowed(lanes.neighbour_starts),
        borrowed(lanes.changes),
        borrowed(lanes.unsupported),
        borrowed(lanes.changing),
        lanes.flat,
    )


@inlined
def _ahead(points: np.ndarray, row: int, other: int) -> float:
    dx, dy = points[other, X] - points[row, X], points[other, Y] - points[row, Y]
    return dx * points[row, COS] + dy * points[row, SIN]


@inlined
def _walk(paths: Paths, row: int, target: int, first: int, last: int) -> int:
    """From `row` along its own path until abreast of `target`, staying within rows `first` to `last`."""
    track = paths.track[row]
    for _ in range(6):
        ahead = _ahead(paths.points, row, target)
        if abs(ahead) < _ABREAST_M:
            break
        metre = paths.metre_starts[track] + max(0, int(paths.points[row, ALONG] + ahead))
        moved = min(max(paths.row_at_metre[min(metre, paths.metre_starts[track + 1] - 1)], first), last)
        if moved == row:
            break
        row = moved
    return row


@inlined
def _link(paths: Paths, row: int, other: int) -> Link:
    """Go forward on the follower's path, back on the other's trail, and join what is left with an arc."""
    points, joined = paths.points, other
    reached = _walk(paths, row, other, row, paths.starts[paths.track[row] + 1] - 1)
    if _ahead(points, reached, other) > _ABREAST_M:
        joined = _walk(paths, other, reached, paths.starts[paths.track[other]], other)
    # An arc's chord points midway between the directions at its ends.
    cos, sin = points[reached, COS] + points[joined, COS], points[reached, SIN] + points[joined, SIN]
    scale = 1 / max(np.sqrt(cos * cos + sin * sin), 1e-9)
    dx, dy = points[joined, X] - points[reached, X], points[joined, Y] - points[reached, Y]
    unseen, aside = (dx * cos + dy * sin) * scale, (dy * cos - dx * sin) * scale
    unseen *= 1 + (4 - cos * cos - sin * sin) / 24  # from chord to arc
    along = points[reached, ALONG] - points[row, ALONG] + points[other, ALONG] - points[joined, ALONG]
    across = points[reached, ACROSS] - points[row, ACROSS] + points[other, ACROSS] - points[joined, ACROSS]
    return Link(along + unseen, across + aside, reached, joined, abs(unseen))


@inlined
def _side_by_side(lanes: Lanes, own: int, its: int) -> bool:
    if not 0 <= own != its:
        return False
    for place in range(lanes.neighbour_starts[own], lanes.neighbour_starts[own + 1]):  # noqa: SIM110
        if lanes.neighbours[place] == its:
            return True
    return False


@inlined
def _in_lane(lanes: Lanes, row: int, other: int, link: Link, width: float) -> bool:
    """Whether the other is in the follower's lane: by id where that settles it, else by distance aside."""
    lane, changes, across = lanes.id, lanes.changes, abs(link.across) / width
    if lane[row] < 0 or lane[other] < 0:
        return across < 0.5
    if lanes.flat:
        return lane[row] == lane[other]
    if lane[row] == lane[other] and lanes.unsupported[link.reached] != lanes.unsupported[row]:
        return True  # the follower may be about to leave this lane, with no traffic there to show it
    # The ids that the two lanes have where the paths meet.
    keeps_lane = changes[link.reached] == changes[row]
    own = lane[link.reached] if keeps_lane else lane[row]
    its = lane[link.joined] if changes[link.joined] == changes[other] else lane[other]
    if own == its:
        return True
    seen_apart = its == lane[link.reached] or (keeps_lane and link.unseen < _ABREAST_M)
    return across < (0.3 if seen_apart else 0.5)


@inlined
def _is_parked(paths: Paths, lanes: Lanes, row: int, other: int, link: Link, width: float) -> bool:
    """What never moves is parked if it is off the lane's middle, is passed, or is never seen to be neared."""
    track, points = paths.track[other], paths.points
    if lanes.flat or paths.metre_starts[track + 1] - paths.metre_starts[track] > _STANDING_M:
        return False
    passed = points[paths.starts[paths.track[row] + 1] - 1, ALONG] > points[link.reached, ALONG] + _ABREAST_M
    still_there = other + link.reached - row < paths.starts[track + 1]
    far = link.unseen > _QUEUE_REACH_M and not 0 <= lanes.id[row] == lanes.id[other]
    return abs(link.across) > width / 2 or (passed and still_there) or far


@inlined
def _can_lead(paths: Paths, lanes: Lanes, row: int, other: int, link: Link, width: float) -> bool:
    points, a, b = paths.points, link.reached, link.joined
    return (
        abs(link.across) < _WIDEST * width
        and points[a, COS] * points[b, COS] + points[a, SIN] * points[b, SIN] > _SAME_DIRECTION
        and _in_lane(lanes, row, other, link, width)
        and not abs(points[a, Z] - points[b, Z]) > _SAME_LEVEL_M + _STEEPEST_GRADE * link.unseen  # may be NaN
        and not _is_parked(paths, lanes, row, other, link, width)
    )


@kernel
def _search(
    paths: Paths,
    lanes: Lanes,
    rows: np.ndarray,
    moments: np.ndarray,
    reach: float,
    width: float,
    leader: np.ndarray,
) -> None:
    """From each vehicle, scan both ways until nothing can be nearer. A moment's `rows` ascend in x."""
    paths, lanes = _borrowed_paths(paths), _borrowed_lanes(lanes)
    points, moment = paths.points, 0
    for index, row in enumerate(rows):
        moment += index == moments[moment + 1]
        nearest, facing = reach, 1 if points[row, COS] >= 0 else -1
        # Against the way that it faces, only a sliver of x lies ahead of a vehicle.
        for step, share in ((facing, 1.0), (-facing, abs(points[row, SIN]))):
            for scan in range(index + step, moments[moment + 1] if step > 0 else moments[moment] - 1, step):
                other = rows[scan]
                dx, dy = points[other, X] - points[row, X], points[other, Y] - points[row, Y]
                within = nearest + width
                if abs(dx) > within * share:
                    break
                near = _ahead(points, row, other) > 0 and dx * dx + dy * dy < within * within
                if near and not _side_by_side(lanes, lanes.id[row], lanes.id[other]):
                    link = _link(paths, row, other)
                    if 0 < link.along < nearest and _can_lead(paths, lanes, row, other, link, width):
                        leader[row], nearest = other, link.along
